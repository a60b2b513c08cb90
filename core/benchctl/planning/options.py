"""What the command line adds to a spec."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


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

    def __post_init__(self) -> None:
        """A lone string, or a mapping of names to values, is taken for what it means."""
        for name in ("targets", "overrides", "only"):
            given: object = getattr(self, name)
            if isinstance(given, str):
                object.__setattr__(self, name, (given,))
            elif isinstance(given, Mapping):
                object.__setattr__(self, name, tuple(f"{k}={v}" for k, v in given.items()))

    def arguments(self) -> list[str]:
        words = ["--quick"] if self.quick else []
        lists = {"--target": self.targets, "--set": self.overrides, "--only": self.only}
        for flag, values in lists.items():
            for value in values:
                words += [flag, value]
        for flag, number in {"--repeats": self.repeats, "--seed": self.seed}.items():
            if number is not None:
                words += [flag, str(number)]
        return words


def split_target(text: str) -> tuple[str | None, str]:
    """`ROLE=URL` or `URL`; a URL may itself hold `=`, but only after its scheme's colon."""
    role, equals, url = text.partition("=")
    return (role, url) if equals and ":" not in role else (None, text)
