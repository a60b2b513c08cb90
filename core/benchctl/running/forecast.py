"""How long the rest of a run should take."""

from collections.abc import Sequence

from benchctl.running.progress import CaseProgress


class Forecast:
    """The time left, without going through every case before every trial."""

    def __init__(self, cases: Sequence[CaseProgress], jobs: int) -> None:
        self._jobs = jobs
        self._waiting: dict[int, float] = {}
        self._started: list[CaseProgress] = []
        for case in cases:
            self._waiting[case.key[0]] = self._waiting.get(case.key[0], 0) + case.seconds_left(1)
        self._slowness: dict[int, float] = {}
        #: By case, its number of trials, and the seconds that it then had left.
        self._left: dict[CaseProgress, tuple[int, float]] = {}

    def start(self, case: CaseProgress) -> None:
        self._waiting[case.key[0]] -= case.seconds_left(1)
        self._started = [other for other in self._started if not other.ended] + [case]

    def replace(self, templates: Sequence[CaseProgress], listed: Sequence[CaseProgress]) -> None:
        """Puts the cases that a suite was found to have in place of the spec's."""
        self._started = [case for case in self._started if case not in templates] + list(listed)

    def seconds_left(self) -> float:
        running = [case for case in self._started if not case.ended]
        own = sum(map(self._seconds_left, running))
        waiting = sum(left * self._slowness.get(at, 1) for at, left in self._waiting.items())
        return max(0.0, waiting + own) / max(1, min(self._jobs, len(running)))

    def _seconds_left(self, case: CaseProgress) -> float:
        """A suite's cases all run at once, so only one that has moved is worked out anew."""
        if not case.trials:
            return case.seconds_left(self._slowness.get(case.key[0], 1))
        if case not in self._left or self._left[case][0] != len(case.trials):
            self._left[case] = len(case.trials), case.seconds_left(1)
            if case.case.seconds:
                each, expected = case.seconds_per_repeat, case.benchmark.stopping.expected_repeats
                planned = case.case.seconds * expected(case.case.seconds)
                self._slowness[case.key[0]] = each * expected(each) / planned
        return self._left[case][1]
