"""The stopping rule: how many repeats a case takes, and what that means for its intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

#: The share of intervals that may miss the truth, and of tests that may raise a false alarm.
ERROR_RATE = 0.05
CONFIDENCE = 1 - ERROR_RATE
#: Without `repeats`, budgets are looked at after these many, and the last is the most taken.
LOOKS = (5, 10, 20)
FEWEST_REPEATS = 3
TIME_LIMIT = 60.0
QUICK_TIME_LIMIT = 5.0


@dataclass(frozen=True)
class StoppingRule:
    """When a case has had enough repeats. A stored run keeps the rule that it was planned with."""

    #: The most repeats that are taken, and without a `time_limit` the exact number.
    repeats: int
    time_limit: float | None = None
    #: The repeat counts at which a case stops if its budgets are decided.
    looks: Sequence[int] = ()

    @classmethod
    def choose(
        cls, repeats: int | None, time_limit: float | None, *, quick: bool, judged: bool
    ) -> "StoppingRule":
        """The rule for what a spec asks. `judged` says that it has a budget that counts."""
        if repeats is not None:
            return cls(repeats)
        looks = LOOKS[:1] if quick else LOOKS
        limit = time_limit or (QUICK_TIME_LIMIT if quick else TIME_LIMIT)
        return cls(looks[-1], limit, looks if judged else ())

    @property
    def confidence(self) -> float:
        """Each look gets an equal share of the error rate, so stopping early cannot raise it."""
        return 1 - ERROR_RATE / max(1, len(self.looks))

    def wants_more(self, done: int, seconds: float, is_decided: Callable[[], bool]) -> bool:
        """Whether to go on, after `done` repeats that took `seconds` in all."""
        if done >= self.repeats:
            return False
        if self.time_limit is not None and done >= FEWEST_REPEATS and seconds >= self.time_limit:
            return False
        return not (done in self.looks and is_decided())

    def expected_repeats(self, seconds_each: float) -> int:
        if self.time_limit is None or seconds_each <= 0:
            return self.repeats
        return min(self.repeats, max(FEWEST_REPEATS, int(self.time_limit / seconds_each) + 1))
