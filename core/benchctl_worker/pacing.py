"""Doing something at a steady rate."""

from __future__ import annotations

from time import perf_counter, sleep, thread_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

#: Sleeping overshoots, so the last stretch before a deadline is spent spinning.
SPIN_SECONDS = 0.0002
#: Where so many recent sleeps typically overshot by more, as on a Mac, it grows up to a limit.
RECENT_SLEEPS, LONGEST_SPIN = 15, 0.003


class Pacer:
    """Ticks on absolute deadlines, so that lateness never accumulates into a lower rate."""

    def __init__(self, rate: float) -> None:
        self._period = 1 / rate
        #: CPU seconds spent spinning, which are the harness's cost and not the subject's.
        self.spun = 0.0
        self._overshoots = [0.0]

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
            self._sleep_most_of(left)
        before = thread_time()
        while perf_counter() < deadline:
            pass
        self.spun += thread_time() - before

    def _sleep_most_of(self, seconds: float) -> None:
        typical = sorted(self._overshoots)[len(self._overshoots) // 2]
        # It always sleeps a little, or it would never learn that sleeps are punctual again.
        asked = seconds - max(SPIN_SECONDS, min(1.5 * typical, LONGEST_SPIN, 0.9 * seconds))
        wakes = perf_counter() + asked
        sleep(asked)
        self._overshoots = [*self._overshoots[1 - RECENT_SLEEPS :], perf_counter() - wakes]
