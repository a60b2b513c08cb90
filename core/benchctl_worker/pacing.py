"""Doing something at a steady rate."""

from __future__ import annotations

from time import perf_counter, sleep, thread_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

#: Sleeping overshoots, so the last stretch before a deadline is spent spinning.
SPIN_SECONDS = 0.0002


class Pacer:
    """Ticks on absolute deadlines, so that lateness never accumulates into a lower rate."""

    def __init__(self, rate: float) -> None:
        self._period = 1 / rate
        #: CPU seconds spent spinning, which are the harness's cost and not the subject's.
        self.spun = 0.0

    def ticks(self, count: int) -> Iterator[int]:
        start = perf_counter()
        for index in range(count):
            self.wait_until(start + index * self._period)
            yield index

    def wait_until(self, deadline: float) -> None:
        """Returns when `time.perf_counter()` reaches the deadline."""
        left = deadline - perf_counter()
        if left <= 0:
            return
        if left > SPIN_SECONDS:
            sleep(left - SPIN_SECONDS)
        before = thread_time()
        while perf_counter() < deadline:
            pass
        self.spun += thread_time() - before
