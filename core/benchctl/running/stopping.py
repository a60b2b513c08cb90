"""When a case has had enough repeats, and how long the rest of a run should take."""

from collections.abc import Callable
from dataclasses import dataclass, field

from benchctl.model.plan import FEWEST_REPEATS, PlannedBenchmark, PlannedCase
from benchctl.model.record import CaseKey
from benchctl.model.trials import TrialData


@dataclass
class CaseProgress:
    key: CaseKey
    benchmark: PlannedBenchmark
    case: PlannedCase
    #: Of whole repeats only.
    trials: list[TrialData] = field(default_factory=list)
    ended: bool = False

    @property
    def numbers(self) -> set[int]:
        return {trial.header.repeat for trial in self.trials}

    @property
    def seconds(self) -> float:
        return sum(trial.header.seconds for trial in self.trials)

    @property
    def seconds_per_repeat(self) -> float:
        return self.seconds / len(self.numbers) if self.trials else self.case.seconds

    def next_number(self) -> int:
        taken = self.numbers
        return next(number for number in range(len(taken) + 1) if number not in taken)

    def wants_more(self, is_decided: Callable[[], bool]) -> bool:
        done, limit = len(self.numbers), self.benchmark.time_limit
        if done >= self.benchmark.repeats:
            return False
        if limit is not None and done >= FEWEST_REPEATS and self.seconds >= limit:
            return False
        return not (done in self.benchmark.looks and is_decided())

    def seconds_left(self, slowness: float) -> float:
        """`slowness` scales the estimate of a case that has not started."""
        each = self.seconds_per_repeat * (1 if self.trials else slowness)
        return max(0, self.benchmark.expected_repeats(each) - len(self.numbers)) * each
