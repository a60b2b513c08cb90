"""The last message of an order: that it is done, or why it failed."""

from __future__ import annotations

from benchctl_worker import sources, tracebacks
from benchctl_worker.trial import Failure, Skipped, Trial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from benchctl_worker.messages import Done, Order, Raised


def clean_ups(trials: list[Trial]) -> Iterator[tuple[Trial, Callable[[], object]]]:
    """Takes what is still to be done at the end, in the reverse order of setting up."""
    for trial in reversed(trials):
        while trial._endings:
            yield trial, trial._endings.pop()


def done(order: Order, stays: bool = False) -> Done:
    if order["checkout"]:
        sources.note_children()
    return {
        "type": "done",
        "stays": stays,
        "libraries": sources.versions(),
        "packages": sources.packages(),
        "checksums": sources.checksums(order["folder"]),
    }


def failed(order: Order, error: BaseException, arm: str | None, stays: bool = False) -> Raised:
    import traceback

    if order["checkout"]:
        sources.note_children()
    return {
        "type": "failed",
        "stays": stays,
        "arm": arm,
        "message": describe(error),
        "remedy": error.remedy or "" if isinstance(error, Failure) else None,
        "skipped": isinstance(error, Skipped),
        "missing": error.name if isinstance(error, ModuleNotFoundError) else None,
        "details": "".join(traceback.format_exception(type(error), error, error.__traceback__)),
    }


def describe(error: BaseException) -> str:
    """`KeyError: 'a' (at bench.py:3, in main)`, or a `Failure`'s own message."""
    if isinstance(error, Failure):
        return error.message
    return f"{type(error).__name__}: {error}"[:2000] + tracebacks.innermost(error.__traceback__)
