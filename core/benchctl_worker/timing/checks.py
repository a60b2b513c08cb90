"""Refuses operations whose timings would be recorded as something that they are not."""

from __future__ import annotations

from time import perf_counter

from benchctl_worker.timing.operation import Operation
from benchctl_worker.trial import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

RATES = ("B/s", "1/s")
LOOP_REMEDY = "loop(n) makes n calls, and returns the seconds that they took in all."


def operations_of(made: Any, metrics: Mapping[str, Sequence[str]]) -> list[Operation]:
    """What `operation(trial)` gave. `metrics` has each declared one's unit and direction."""
    several = isinstance(made, (list, tuple)) or type(made).__name__ == "generator"
    items = list(made) if several else [made]
    if not items or not all(isinstance(item, Operation) or callable(item) for item in items):
        raise Failure(
            f"operation(trial) returned {made!r:.60}",
            "Return the function to time, without calling it, or one or more Operations.",
        )
    operations = [item if isinstance(item, Operation) else Operation(item) for item in items]
    timed = [operation for operation in operations if not operation.sample]
    for operation in timed:
        if sum(other.metric == operation.metric for other in timed) > 1:
            raise Failure(
                f"two Operations record '{operation.metric}', so their timings would be mixed",
                "Give each its own `metric`, and declare it.",
            )
        if operation.metric in metrics:
            _check_metric(operation, *metrics[operation.metric])
    return operations


def _check_metric(operation: Operation, unit: str, better: str) -> None:
    declared = f"'{operation.metric}' is declared in {unit}, and {better} is better"
    if operation.amount is None and (unit, better) != ("s", "lower"):
        raise Failure(
            f"an Operation without `amount` records seconds, but {declared}",
            "For a rate, give it `amount`. For a time, declare the metric in s, and lower.",
        )
    if operation.amount is not None and (unit not in RATES or better != "higher"):
        raise Failure(
            f"an Operation with `amount` records a rate, but {declared}",
            "Name, in its `metric`, one that is declared in B/s or 1/s, and higher.",
        )


def first_loop(loop: Callable[[int], float]) -> float:
    """The seconds of one call, as far as the wall clock can bear them out."""
    seconds, wall = _clocked(loop, 1)
    if not hasattr(seconds, "__float__"):
        raise Failure(f"an Operation's loop returned {seconds!r:.60}", LOOP_REMEDY)
    if seconds > 100 * wall + 1e-4:
        raise Failure(
            f"an Operation's loop took {wall:.2g} s, but returned {seconds:g}", LOOP_REMEDY
        )
    return seconds


def check_growth(loop: Callable[[int], float], calls: int) -> None:
    """A loop that returns the seconds per call takes longer for more calls, and does not say so."""
    one, wall_of_one = map(min, zip(*(_clocked(loop, 1) for _ in range(3))))
    seconds, wall = _clocked(loop, calls)
    if seconds < 2 * one and wall > 4 * max(wall_of_one, seconds):
        raise Failure(
            f"an Operation's loop gave {one:.2g} s for one call, and {seconds:.2g} s for {calls}",
            LOOP_REMEDY,
        )


def _clocked(loop: Callable[[int], float], calls: int) -> tuple[float, float]:
    started = perf_counter()
    return loop(calls), perf_counter() - started
