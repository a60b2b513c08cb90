"""The stopping rule: how many repeats a case takes, and what that means for its intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from benchctl.text import format_quantity, rough_duration

#: The share of intervals that may miss the truth, and of tests that may raise a false alarm.
ERROR_RATE = 0.05
CONFIDENCE = 1 - ERROR_RATE
#: The confidence sequence is unbounded before this many repeats.
FIRST_LOOK = 5
FEWEST_REPEATS, QUICK_REPEATS, USUAL_REPEATS = 3, 5, 20
#: These keep a fast case that cannot be decided from filling the disk.
MOST_REPEATS, MOST_EXTENDED_REPEATS = 500, 5000
#: Between revisions, or the arms of a suite, a change of this share is to be ruled in or out.
#: The sequence needs about so many repeats to be as narrow as t is after the usual number.
RESOLUTION, SCREENING_REPEATS = 0.02, 50
#: Most of a suite is unchanged, and to rule out the resolution takes three times as long as this.
SUITE_LEEWAY = 0.04
TIME_LIMIT = 60.0
QUICK_TIME_LIMIT = 5.0
#: If the first look comes after this share of the time limit, stopping early would save little,
#: and the sequence would be two or three times wider than a t interval.
LATEST_FIRST_LOOK = 2 / 3


@dataclass(frozen=True)
class StoppingRule:
    """When a case has had enough repeats. A stored run keeps the rule that it was planned with."""

    #: The most repeats that are taken, and without a `time_limit` the exact number.
    repeats: int
    time_limit: float | None = None
    #: Repeat counts, fixed in advance, at which a case stops if its budgets are decided.
    looks: Sequence[int] = ()
    #: A case stops as soon as its budgets are decided,
    until_decided: bool = False
    #: or its main figures are known to this share.
    precision: float | None = None
    #: Someone who could see its figures chose to carry it on.
    extended: bool = False
    #: A case stops once each main comparison is clearly a change this large, or clearly none.
    resolution: float | None = None
    #: Or once a comparison is clearly no larger than this.
    leeway: float | None = None
    #: The time limit ends no case that has had fewer.
    min_repeats: int = FEWEST_REPEATS

    @classmethod
    def choose(
        cls,
        repeats: int | None,
        time_limit: float | None,
        precision: float | None = None,
        *,
        quick: bool,
        judged: bool,
    ) -> "StoppingRule":
        """The rule for what a spec asks. `judged` says that budgets may end a case."""
        if repeats is not None:
            return cls(repeats)
        limit = time_limit or (QUICK_TIME_LIMIT if quick else TIME_LIMIT)
        if precision is None and (quick or not judged):
            return cls(QUICK_REPEATS if quick else USUAL_REPEATS, limit)
        return cls(MOST_REPEATS, limit, until_decided=judged, precision=precision)

    def screening(self, *, is_suite: bool) -> "StoppingRule":
        """The rule where the question is whether anything changed, unless the spec has its own."""
        if self.time_limit is None or self.sequential:
            return self
        leeway = SUITE_LEEWAY if is_suite else None
        return StoppingRule(
            SCREENING_REPEATS, self.time_limit, resolution=RESOLUTION, leeway=leeway
        )

    def carried_on(
        self, time_limit: float | None, precision: float | None, spent: float
    ) -> "StoppingRule":
        """The rule with more time or a new precision, after up to `spent` seconds on a case."""
        rule = self
        if precision is not None:
            # A limit that `min_repeats` had to make up for is too short to be granted again.
            is_short = self.min_repeats > FEWEST_REPEATS and (self.time_limit or 0) < TIME_LIMIT
            limit = time_limit or spent + (
                TIME_LIMIT if is_short else self.time_limit or TIME_LIMIT
            )
            rule = StoppingRule(self.repeats, limit, precision=precision)
        elif time_limit and self.time_limit:
            rule = replace(self, time_limit=max(time_limit, self.time_limit))
        if rule is self or not rule.sequential:
            return rule
        return replace(rule, repeats=max(self.repeats, MOST_EXTENDED_REPEATS), extended=True)

    @property
    def sequential(self) -> bool:
        """Whether a case may stop after any repeat, because of what it has measured."""
        return self.until_decided or self.precision is not None or self.resolution is not None

    @property
    def confidence(self) -> float:
        """Fixed looks share the error rate equally, so stopping at one cannot raise it."""
        return 1 - ERROR_RATE / max(1, len(self.looks))

    def watches(self, seconds: Sequence[float]) -> bool:
        """Whether the figures had a say in the number of repeats, each of which took `seconds`.

        Only then do intervals need the confidence sequence: a count that the clock fixed does not.
        """
        if not self.sequential or len(seconds) < FIRST_LOOK:
            return False
        if self.extended or self.time_limit is None:
            return True
        return sum(seconds[:FIRST_LOOK]) < LATEST_FIRST_LOOK * self.time_limit

    def is_spent(self, done: int, seconds: float) -> bool:
        """Whether `done` repeats that took `seconds` in all leave room for no other."""
        late = self.time_limit is not None and seconds >= self.time_limit
        return done >= self.repeats or (late and done >= self.min_repeats)

    def wants_more(
        self, done: int, seconds: float, is_answered: Callable[[], bool], watched: bool = True
    ) -> bool:
        """Whether to go on, after `done` repeats. `watched` is what `watches` says of them."""
        if self.is_spent(done, seconds):
            return False
        is_look = watched and _is_due(done) if self.sequential else done in self.looks
        return not (is_look and is_answered())

    def expected_repeats(self, seconds_each: float) -> int:
        """The repeats of a case that does not stop early."""
        if self.time_limit is None or seconds_each <= 0:
            return self.repeats
        return min(self.repeats, max(self.min_repeats, int(self.time_limit / seconds_each) + 1))

    def __str__(self) -> str:
        """`until the budgets are decided; at most 60 s and 500 repeats a case`"""
        if self.time_limit is None:
            return str(self.repeats)
        limit = rough_duration(self.time_limit)
        if not self.sequential:
            early = " or ".join(map(str, self.looks[:-1]))
            least = f"; at least {self.min_repeats}" if self.min_repeats != FEWEST_REPEATS else ""
            stop = f"; {early} if that decides the budgets" if early else ""
            return f"{self.repeats}, within {limit} a case{stop}{least}"
        goals = ["the budgets are decided"] if self.until_decided else []
        if self.precision is not None:
            goals.append(f"the precision is ±{format_quantity(self.precision, 'ratio')}")
        if self.resolution is not None:
            out = (
                f", or one of {format_quantity(self.leeway, 'ratio')} is" if self.leeway else " or"
            )
            goals.append(f"a change of {format_quantity(self.resolution, 'ratio')} is in{out} out")
        return f"until {' or '.join(goals)}; at most {limit} and {self.repeats} repeats a case"


def _is_due(done: int) -> bool:
    """A look analyses every repeat so far, so there are only eight each time the count doubles."""
    return done >= FIRST_LOOK and done % (1 << max(0, done.bit_length() - 4)) == 0
