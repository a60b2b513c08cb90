"""How far one case of a run has come."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from benchctl.analysis.case import CaseView
from benchctl.analysis.goals import is_answered
from benchctl.model.plan import PlannedBenchmark, PlannedCase
from benchctl.model.record import CaseKey
from benchctl.model.stopping import USUAL_REPEATS
from benchctl.model.trials import TrialData


@dataclass(eq=False)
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
    #: The cases that take its trials, and are not measured themselves.
    sharers: list["CaseProgress"] = field(default_factory=list)
    #: Remembered, so that the case is not analysed again before every stretch.
    _overruled: bool | None = field(default=None, init=False)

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
        """What it or any of its sharers still wants."""
        return next(filter(None, (case._own_kind() for case in (self, *self.sharers))), None)

    def _own_kind(self) -> Literal["short", "sustained"] | None:
        """Short repeats come first. Sustained ones check them, and go on if they overrule them."""
        if self.case.skipped:
            return None
        sequential = self.benchmark.stopping.sequential
        if self._overruled is None:
            self._overruled = sequential and bool(self.trials) and self._check() == "overruled"
        if self._overruled and self._lacks(sustained=True):
            return "sustained"
        if not (sequential and self._overruled) and self._lacks(sustained=False):
            # A long case is checked on the way, so that it wastes no time on misleading blocks.
            is_due = sequential and self.count(sustained=False) == USUAL_REPEATS
            if not is_due or self._check() in (None, "agreed"):
                return "short"
        outcome = self._check()
        if outcome == "open" or (outcome == "overruled" and self._lacks(sustained=True)):
            return "sustained"
        return None

    def seconds_left(self, slowness: float) -> float:
        """If it does not stop early. `slowness` scales the estimate of a case yet to start."""
        taken = self._seconds_each(sustained=bool(self._overruled))
        each = sum(taken) / len(taken) if taken else self.case.seconds * slowness
        return max(0, self.benchmark.stopping.expected_repeats(each) - len(taken)) * each

    def _check(self) -> str | None:
        """The outcome of the sustained check, if the case has one."""
        outcome = self.view(self.trials).check_outcome if self.case.stretch else None
        self._overruled = outcome == "overruled"
        return outcome

    def _seconds_each(self, *, sustained: bool) -> list[float]:
        """What its repeats of one kind took, in order."""
        seconds: dict[int, float] = defaultdict(float)
        for header in (t.header for t in self.trials if t.header.sustained == sustained):
            seconds[header.repeat] += header.seconds
        return [seconds[number] for number in sorted(seconds)]

    def _lacks(self, *, sustained: bool) -> bool:
        """Whether the stopping rule wants more repeats of one kind."""
        rule, seconds = self.benchmark.stopping, self._seconds_each(sustained=sustained)

        def has_answer() -> bool:
            trials = [trial for trial in self.trials if sustained or not trial.header.sustained]
            return is_answered(self.view(trials))

        return rule.wants_more(len(seconds), sum(seconds), has_answer, rule.watches(seconds))
