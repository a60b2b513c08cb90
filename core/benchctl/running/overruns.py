"""Keeps trials that take far longer than planned within the time limit, and tells of them."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from benchctl.model.plan import PlannedBenchmark, PlannedCase
from benchctl.model.stopping import FEWEST_REPEATS
from benchctl.model.trials import TrialData
from benchctl.text import format_quantity, rough_duration

#: A case is not called slow, nor first cut short, within this multiple of its plan.
TOLERATED = 4
#: Seconds beyond the plan that are worth a word: of one trial, and of the whole case.
LATE_TRIAL, LATE_CASE = 5.0, 30.0


def allowance(
    benchmark: PlannedBenchmark, case: PlannedCase, earlier: Sequence[TrialData] = ()
) -> float | None:
    """The seconds that each arm's trial may work for, if the fewest repeats are to fit."""
    if benchmark.time_limit is None:
        return None
    repeat = max(benchmark.time_limit / FEWEST_REPEATS, TOLERATED * case.seconds)
    done = len({trial.header.repeat for trial in earlier})
    if _were_cut_short(earlier):
        # It is now known to be slow, and what it took beside its work is in the seconds spent.
        left = benchmark.time_limit - sum(trial.header.seconds for trial in earlier)
        to_come = FEWEST_REPEATS - done
        share = left / to_come if to_come > 0 else benchmark.time_limit / FEWEST_REPEATS
        repeat = min(repeat, max(share, case.seconds))
    # Short turns and the stretch after them get half each.
    return repeat / len(case.params) / (2 if case.turns else 1)


def _were_cut_short(trials: Sequence[TrialData]) -> bool:
    return any(caveat.code == "cut-short" for trial in trials for caveat in trial.header.caveats)


class OverrunWatch:
    """Says, once for a case, that its trials take far longer than the plan has them."""

    def __init__(
        self, benchmark: PlannedBenchmark, case: PlannedCase, tell: Callable[[str], None]
    ) -> None:
        self._benchmark, self._case, self._tell = benchmark, case, tell
        self._has_told = False

    @contextmanager
    def watching(self, arms: int, stretch: float | None) -> Iterator[None]:
        """Around the trials of so many arms, which are measured together."""
        share, planned = arms / len(self._case.params), self._planned(arms, stretch)
        patience, started = TOLERATED * planned + LATE_TRIAL, time.monotonic()
        timer = threading.Timer(patience, self._say, ("has already taken", patience, planned))
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
        taken = time.monotonic() - started
        repeats = self._benchmark.stopping.expected_repeats(taken / share)
        if (taken - TOLERATED * planned) / share * repeats > LATE_CASE:
            self._say("took", taken, planned)

    def review(self, trials: Sequence[TrialData], stretch: float | None) -> None:
        """Trials that were cut short may have ended too soon to look late."""
        if _were_cut_short(trials):
            taken = sum(trial.header.seconds for trial in trials)
            self._say("was cut short after", taken, self._planned(len(trials), stretch))

    def _planned(self, arms: int, stretch: float | None) -> float:
        return arms * (self._case.seconds / len(self._case.params) + (stretch or 0))

    def _say(self, verb: str, taken: float, planned: float) -> None:
        if self._has_told:
            return
        self._has_told = True
        place = " ".join(filter(None, (self._benchmark.name, self._case.label)))
        actual, expected = (format_quantity(seconds, "s", 2) for seconds in (taken, planned))
        if limit := self._benchmark.time_limit:
            outlook = (
                f"The case ends after its time limit of {rough_duration(limit)}, or after "
                f"{self._benchmark.stopping.min_repeats} repeats if they cannot be cut to fit."
            )
        else:
            outlook = f"It has a fixed {self._benchmark.repeats} repeats, and so no time limit."
        self._tell(f"{place}: a trial {verb} {actual}, where {expected} was planned. {outlook}")
