"""How far one case of a run has come."""

from collections.abc import Callable
from dataclasses import dataclass, field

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
    #: Analyses its trials.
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

    def wants_more(self) -> bool:
        return self.benchmark.stopping.wants_more(len(self.numbers), self.seconds, self._is_decided)

    def seconds_left(self, slowness: float) -> float:
        """`slowness` scales the estimate of a case that has not started."""
        each = self.seconds_per_repeat * (1 if self.trials else slowness)
        return max(0, self.benchmark.stopping.expected_repeats(each) - len(self.numbers)) * each

    def _is_decided(self) -> bool:
        budgets = judge_case(self.view(self.trials))
        verdicts = [budget.verdict for budget in budgets if not budget.advisory]
        return bool(verdicts) and "inconclusive" not in verdicts
