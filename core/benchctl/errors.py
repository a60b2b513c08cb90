"""Errors that users see: a cause, a remedy and an exit code, never a traceback."""

from collections.abc import Sequence

from benchctl_spec.errors import SpecProblem


class BenchctlError(Exception):
    """An error with a cause and a remedy, which is shown without a traceback."""

    exit_code = 3

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message, remedy)
        self.message = message
        self.remedy = remedy

    def reword(self, message: str, remedy: str) -> None:
        self.args = self.message, self.remedy = message, remedy

    def __str__(self) -> str:
        return f"{self.message}\n{self.remedy}" if self.remedy else self.message


class UsageError(BenchctlError):
    """Bad usage, spec or input file."""

    exit_code = 2

    def __init__(self, message: str, remedy: str = "", problems: Sequence[SpecProblem] = ()):
        super().__init__(message, remedy)
        #: The faults of a spec that the message tells of, each with its position.
        self.problems = problems


class UnknownTarget(UsageError):
    """No loaded plugin offers the scheme of a URL."""


class MeasureError(BenchctlError):
    """Something could not be measured. The other benchmarks of the run go on."""


class HostLost(MeasureError):
    """The connection to a target went. The run stops, and can be resumed."""


class StoreError(BenchctlError):
    """The store cannot be written."""


def did_you_mean(name: str, known: list[str], most_listed: int = 1000) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, known, n=1)
    if close:
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(known)}." if 0 < len(known) <= most_listed else ""
