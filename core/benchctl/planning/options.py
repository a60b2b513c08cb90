"""What the command line adds to a spec."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchctl.errors import UsageError
from benchctl_spec import units
from benchctl_spec.benchmarks import LONGEST_TURN, SHORTEST_TURN, TURN_RANGE


@dataclass(frozen=True)
class Options:
    """What the command line adds to a spec."""

    quick: bool = False
    #: `[ROLE=]URL`
    targets: Sequence[str] = ()
    #: `[BENCHMARK.]NAME=VALUE`
    overrides: Sequence[str] = ()
    #: Globs on benchmark names.
    only: Sequence[str] = ()
    repeats: int | None = None
    seed: int | None = None
    #: As typed (`1%`, `5 min`), or a share and seconds.
    precision: str | float | None = None
    time_limit: str | float | None = None
    #: A turn's length likewise, or `off`.
    turns: str | float | None = None
    #: The revision to compare with, and the one to measure in place of the working tree.
    against: str | None = None
    revision: str | None = None
    #: A `max_overhead` budget on each main metric: as typed (`5%`), or a share.
    threshold: str | float | None = None

    def __post_init__(self) -> None:
        """A lone string, or a mapping of names to values, is taken for what it means."""
        for name in ("targets", "overrides", "only"):
            given: object = getattr(self, name)
            if isinstance(given, str):
                object.__setattr__(self, name, (given,))
            elif isinstance(given, Mapping):
                object.__setattr__(self, name, tuple(f"{k}={v}" for k, v in given.items()))
        if self.share is not None and not 0 < self.share < 1:
            raise UsageError("--precision must be above 0% and below 100%", "Try --precision 1%.")
        if self.seconds is not None and not self.seconds > 0:
            raise UsageError("--time-limit must be more than 0 s", "Try --time-limit 5min.")
        if self.turn_seconds is not None and not SHORTEST_TURN <= self.turn_seconds <= LONGEST_TURN:
            raise UsageError(f"--turns: {TURN_RANGE}", "Try --turns 50ms, or --turns off.")
        for flag, revision in (("--against", self.against), ("--revision", self.revision)):
            if revision is not None and not revision.strip():
                raise UsageError(f"{flag} is empty", f"Name a commit or branch, as in {flag} main.")
        if self.overhead is not None and self.overhead < 0:
            raise UsageError("--threshold cannot be negative", "Try --threshold 5%.")
        if self.repeats and (self.share or self.seconds):
            raise UsageError(
                "--repeats fixes the count that --precision and --time-limit leave open",
                "Keep one or the other.",
            )

    @property
    def share(self) -> float | None:
        """The precision."""
        return _quantity("--precision", self.precision, "ratio")

    @property
    def seconds(self) -> float | None:
        """The time limit."""
        return _quantity("--time-limit", self.time_limit, "s")

    @property
    def turn_seconds(self) -> float | None:
        return None if self.turns == "off" else _quantity("--turns", self.turns, "s")

    @property
    def overhead(self) -> float | None:
        """The threshold."""
        return _quantity("--threshold", self.threshold, "ratio")

    def arguments(self) -> list[str]:
        words = ["--quick"] if self.quick else []
        words += flagged("--target", *self.targets)
        words += flagged("--set", *self.overrides)
        words += flagged("--only", *self.only)
        words += flagged("--against", self.against)
        words += flagged("--revision", self.revision)
        words += flagged("--repeats", self.repeats)
        words += flagged("--seed", self.seed)
        if self.overhead is not None:
            words += ["--threshold", f"{100 * self.overhead:.12g}%"]
        if self.turns is not None:
            words += ["--turns", f"{self.turn_seconds:.12g}s" if self.turn_seconds else "off"]
        if self.share:
            words += ["--precision", f"{100 * self.share:.12g}%"]
        if self.seconds:
            words += ["--time-limit", f"{self.seconds:.12g}s"]
        return words


def flagged(flag: str, *values: str | int | None) -> list[str]:
    """The flag before each value that is given."""
    return [word for value in values if value is not None for word in (flag, str(value))]


def _quantity(flag: str, given: str | float | None, unit: str) -> float | None:
    try:
        return units.parse_quantity(given, unit) if isinstance(given, str) else given
    except units.UnitError as error:
        raise UsageError(f"{flag}: {error}") from None


def split_target(text: str) -> tuple[str | None, str]:
    """`ROLE=URL` or `URL`; a URL may itself hold `=`, but only after its scheme's colon."""
    role, equals, url = text.partition("=")
    return (role, url) if equals and ":" not in role else (None, text)
