"""The sampler for a loop that is dear to enter, such as another harness's own."""

from __future__ import annotations

from functools import partial

from benchctl_worker.timing.samplers import Timed, calls_per_block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from benchctl_worker.timing.operation import Operation
    from benchctl_worker.trial import Trial

#: A block is this many times as long as what the loop times once, whatever its length,
OVER_FIXED_COST = 30
#: but no longer than this many seconds, which is what harnesses usually take.
LONGEST = 1.0
#: While a call's cost falls below this share of its last, a fixed cost is still much of it.
STEADY = 0.8
MOST_CALLS = 10**9


class LongBlocks(Timed):
    """An operation with `block_seconds`. It has no lead-in, and its blocks are not taken again."""

    def __init__(self, trial: Trial, operation: Operation, seconds: float) -> None:
        super().__init__(trial, operation)
        self.block_seconds = seconds

    def _warm_up(self, outcome: Any) -> float:
        """Takes ever longer blocks, until the cost of a call no longer falls."""
        assert self.operation.block_seconds
        calls, seconds = 1, self._first_cost
        while True:
            fewer, dearer = calls, seconds / calls
            least = 4 if seconds < LONGEST / 10 else 2
            calls *= max(
                least, min(100, int(self.operation.block_seconds / 2 / max(seconds, 1e-9)))
            )
            seconds = self._loop(calls)
            self._cost = seconds / calls
            is_steady = (
                seconds >= self.operation.block_seconds / 4 and self._cost >= STEADY * dearer
            )
            if is_steady or seconds >= LONGEST or calls >= MOST_CALLS:
                break
        fixed = (dearer - self._cost) / (1 / fewer - 1 / calls)
        self.block_seconds = max(self.block_seconds, min(LONGEST, OVER_FIXED_COST * fixed))
        return self._cost

    def run_block(self, calls: int, lead_in: int) -> None:
        self._add([self._loop(calls)], calls)

    def next_block(self) -> Callable[[], list[float]]:
        self._own_block_size = calls_per_block(self._cost, self.block_seconds)
        return partial(self._loops[False], self._own_block_size)
