"""How far one case of a run has come."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from benchctl.analysis.budgets import judge_case
from benchctl.analysis.case import CaseView
from benchctl.model.plan import PlannedBenchmark, PlannedCase
from benchctl.model.record import CaseKey
from benchctl.model.trials import TrialData


@dataclass
class CaseProgress:
    """A case with the repeats that it has had so far."""

    key: CaseKey
    benchmark: PlannedBenchmark
    case: PlannedCase
    #: Analyses trials of it.
    view: Callable[[list[TrialData]], CaseView]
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

    def count(self, *, sustained: bool) -> int:
        """Its repeats of one kind."""
        return len({t.header.repeat for t in self.trials if t.header.sustained == sustained})

    def wants_more(self) -> bool:
        return self.next_kind() is not None

    def next_kind(self) -> Literal["short", "sustained"] | None:
        """Short repeats come first. Sustained ones check them, and go on if they overrule them."""
        if self._lacks([trial for trial in self.trials if not trial.header.sustained]):
            return "short"
        outcome = self.view(self.trials).check_outcome if self.case.stretch else None
        if outcome == "open" or (outcome == "overruled" and self._lacks(self.trials, True)):
            return "sustained"
        return None

    def seconds_left(self, slowness: float) -> float:
        """`slowness` scales the estimate of a case that has not started."""
        each = self.seconds_per_repeat * (1 if self.trials else slowness)
        return max(0, self.benchmark.stopping.expected_repeats(each) - len(self.numbers)) * each

    def _lacks(self, trials: list[TrialData], sustained: bool = False) -> bool:
        """Whether the stopping rule wants more repeats of one kind."""

        def is_decided() -> bool:
            budgets = [b for b in judge_case(self.view(trials)) if not b.advisory]
            # More repeats would not lift a doubt.
            return bool(budgets) and all(b.verdict != "inconclusive" or b.doubt for b in budgets)

        seconds = sum(t.header.seconds for t in trials if t.header.sustained == sustained)
        return self.benchmark.stopping.wants_more(
            self.count(sustained=sustained), seconds, is_decided
        )
