"""A sustained stretch: one operation, called on and on as a user's program would call it."""

from __future__ import annotations

import _thread
import gc
from math import log
from time import perf_counter, process_time

from benchctl_worker.timing.clocks import Stopwatch, others_cpu_time
from benchctl_worker.timing.leftovers import Leftovers
from benchctl_worker.timing.samplers import Sampler

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

#: A slow operation goes on for so many calls, unless that takes so many times the stretch.
ENOUGH_CALLS, LONGEST = 100, 4
#: A very slow one goes on for so many, unless that takes so many seconds.
FEWEST_CALLS, PATIENCE = 3, 5.0
#: A block that costs this many typical ones holds a rare cost.
BURST = 3.0
#: While one block is over this share of the total, the total depends on where the stretch ends.
LARGEST_SHARE, BURST_SECONDS = 0.1, 1.5
#: A rare cost's share is held lower, as the mean may be too high by all of it.
LARGEST_BURST_SHARE = 0.04
#: A cost comes by the clock if this share of bursts, each of so many seconds, follow a wait.
AFTER_WAITS, LEAST_BURST = 0.3, 0.001
#: After a burst of so many seconds, an arm would wait as long for the others to catch up.
LONG_BURST = 0.1
#: Other threads that work for this share of the time are busy.
BUSY = 0.05
MOST_SAMPLES, MOST_THREADS = 200_000, 300


class Stretch:
    """Takes one operation's turns. The garbage collector is as the user's code left it."""

    def __init__(self, sampler: Sampler, seconds: float) -> None:
        self._sampler, self._wanted = sampler, seconds
        #: The arm's own time in each block, and in all its turns.
        self._blocks: list[float] = []
        self.seconds = 0.0
        self._timed = self._collecting = self._collector_clock = 0.0
        self._started, self._others = perf_counter(), others_cpu_time()
        self._busy = 0.0

        self._leftovers = Leftovers() if sampler.operation.call else None
        #: The seconds of each rare cost, and how many of them came straight after a wait.
        self._bursts: list[float] = []
        self._after_waits = 0

    @property
    def must_not_wait(self) -> bool:
        """While it waits, its busy threads would disturb others, and its timers would run out."""
        goes_by_the_clock = self._after_waits >= max(3, AFTER_WAITS * len(self._bursts))
        return self._busy > BUSY or goes_by_the_clock or max(self._bursts, default=0) > LONG_BURST

    def wants_more(self) -> bool:
        calls, longest = self._sampler.calls, LONGEST * self._wanted
        if self.is_full():
            return False
        if self.seconds < self._wanted or (calls < FEWEST_CALLS and self.seconds < PATIENCE):
            return True
        if self.seconds < longest and (calls < ENOUGH_CALLS or _thread._count()):
            return True
        return self.seconds < max(longest, BURST_SECONDS) and self._is_lumpy()

    def _is_lumpy(self) -> bool:
        largest, total = max(self._blocks), sum(self._blocks)
        return largest > LARGEST_SHARE * total or (
            largest > LARGEST_BURST_SHARE * total and largest > BURST * _quantile(self._blocks, 0.5)
        )

    def is_full(self) -> bool:
        return self._sampler.samples >= MOST_SAMPLES or _thread._count() >= MOST_THREADS

    def run_to_its_end(self) -> None:
        """Without a break, and for long enough to outweigh the turns so far."""
        self._wanted = max(self._wanted, min(4 * self.seconds, BURST_SECONDS))
        while self.wants_more():
            self.take_turn(self._wanted)

    def take_turn(self, length: float) -> None:
        gc.callbacks.append(self._on_collection)
        stopwatch, ends = Stopwatch(), perf_counter() + length
        blocks = [self._block()]
        while perf_counter() < ends:
            blocks.append(self._block())
        wall, lost = stopwatch.stop()
        gc.callbacks.remove(self._on_collection)
        self.seconds += wall - lost
        # The system tells the loss only for the whole turn. It is where the process did no work.
        idle = sum(gap for _, _, gap in blocks)
        share = min(1.0, lost / idle) if idle else 0.0
        for times, elapsed, gap in blocks:
            usual = min(self._blocks[-3:], default=0.0)
            self._blocks.append(self._sampler.keep(_without(times, share * gap, elapsed, usual)))
        self._note_bursts(len(blocks))
        others = others_cpu_time() - self._others
        self._busy = max(self._busy, others / (perf_counter() - self._started))

    def findings(self) -> dict[str, Any]:
        """What short blocks would have missed."""
        typical, total = _quantile(self._blocks, 0.5), sum(self._blocks)
        bursts = sum(block - typical for block in self._blocks if block > BURST * typical)
        return {
            "rare": bursts / total if total else 0.0,
            "collecting": self._collecting / self._timed,
            "growth": growth(self._blocks),
            "threads": _thread._count(),
            "busy_threads": self._busy,
            "unfinished": self._leftovers and self._leftovers.kind(),
        }

    def _note_bursts(self, count: int) -> None:
        """Among the `count` blocks of the last turn."""
        typical = _quantile(self._blocks[-100:], 0.5)
        for at, block in enumerate(self._blocks[-count:]):
            if block > max(BURST * typical, LEAST_BURST):
                self._bursts.append(block)
                # Where a turn holds few blocks, chance alone puts many bursts first.
                self._after_waits += at == 0 and typical < LEAST_BURST / 2

    def _block(self) -> tuple[list[float], float, float]:
        """Its timings, the seconds that it took, and those in which the process did no work.

        Nothing here lets go of the interpreter, which would hand other threads untimed work.
        """
        run = self._sampler.next_block()
        collected, cpu, started = self._collector_clock, process_time(), perf_counter()
        times = run()
        elapsed = perf_counter() - started
        gap = max(0.0, elapsed - (process_time() - cpu))
        self._timed += elapsed
        self._collecting += self._collector_clock - collected
        return times, elapsed, gap

    def _on_collection(self, phase: str, _: object) -> None:
        self._collector_clock += perf_counter() if phase == "stop" else -perf_counter()


def growth(blocks: Sequence[float]) -> float:
    """The log of how much dearer the last third is than the first, if it grew all the way.

    A machine that changes speed does so in a step, and so in only one of the two halves.
    """
    size = len(blocks) // 3
    if size < 3:
        return 0.0
    first, middle, last = (_quantile(blocks[at * size :][:size], 0.25) for at in range(3))
    if min(first, middle, last) <= 0:
        return 0.0
    return 2 * min(log(middle / first), log(last / middle))


def _without(times: list[float], lost: float, elapsed: float, usual: float) -> list[float]:
    """A block's timings, less the part of the lost time that fell into them, and not beside."""
    if not times or lost <= 0:
        return times
    timed, slowest = sum(times), max(times)
    if timed < lost <= elapsed - timed:
        return times
    if lost < slowest and (elapsed - timed < lost or timed - lost < BURST * usual):
        times[times.index(slowest)] -= lost
        return times
    return [time * (1 - lost / elapsed) for time in times]


def _quantile(values: Sequence[float], share: float) -> float:
    return sorted(values)[int(len(values) * share)]
