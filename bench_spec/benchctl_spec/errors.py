"""What is wrong with a spec, and where."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

MAX_PROBLEMS = 100
_WIDTH = 96


@dataclass(frozen=True)
class SpecProblem:
    """One fault in a spec, with its position."""

    #: The spec's path as it was given, or `--set`.
    path: str
    #: Counted from 1. Both are 0 where the file could not be read.
    line: int
    column: int
    message: str
    #: The text of that line.
    source: str = ""
    #: It names a scenario that no loaded plugin offers.
    unknown_scenario: bool = False

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}:{self.column}" if self.line else self.path
        message = self.message
        if len(message) > 600:
            message = f"{message[:200]} ... {message[-200:]}"
        head = f"{'--set' if self.path == '--set' else place}: {_printable(message)}"
        if not self.source.strip():
            return head
        start = max(0, self.column - _WIDTH + 20) if len(self.source) > _WIDTH else 0
        shown = _printable(self.source[start : start + _WIDTH])
        return f"{head}\n    {shown}\n    {' ' * (self.column - 1 - start)}^"


def _printable(text: str) -> str:
    spaced = re.sub(r"\s", " ", text)
    return "".join(c if c.isprintable() else "?" for c in spaced)


class SpecError(Exception):
    """Every problem found in a spec, in the order of its lines."""

    def __init__(self, problems: Iterable[SpecProblem]) -> None:
        self.problems = tuple(sorted(problems, key=lambda p: (p.path == "--set", p.line, p.column)))
        super().__init__(self.problems)

    def __str__(self) -> str:
        more = ["(and perhaps more)"] if len(self.problems) >= MAX_PROBLEMS else []
        return "\n".join([*map(str, self.problems), *more])


class Place(Protocol):
    def problem(self, message: str) -> SpecProblem: ...


class SpecProblems:
    """Collects problems, each once, so that they can all be shown together."""

    def __init__(self) -> None:
        self.found: dict[SpecProblem, None] = {}
        #: Counts repeats too, so that a caller can tell whether a step went wrong.
        self.reports = 0

    def add(self, place: Place, message: str) -> None:
        self.extend([place.problem(message)])

    def extend(self, problems: Iterable[SpecProblem]) -> None:
        for problem in problems:
            self.found[problem] = None
            self.reports += 1
        if len(self.found) >= MAX_PROBLEMS:
            self.check()

    def check(self) -> None:
        if self.found:
            raise SpecError(self.found)


def closest(word: str, choices: Iterable[str]) -> str | None:
    import difflib

    by_lower = {choice.lower(): choice for choice in choices}
    word = word.lower()[:80]
    matches = difflib.get_close_matches(word, by_lower, n=1, cutoff=0.65)
    matches = matches or [name for name in by_lower if len(word) > 2 and word in name]
    return by_lower[matches[0]] if len(matches) == 1 else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name: the likely one, or else all of them."""
    choices = list(choices)
    if match := closest(word, choices):
        return f"did you mean '{match}'?"
    if not choices:
        return "there are none"
    return f"expected one of {', '.join(choices[:30])}{', ...' if len(choices) > 30 else ''}"
