"""The peak memory of one call. It takes calls of its own, since tracing slows them."""

from __future__ import annotations

import gc
import re
import tracemalloc
from contextlib import suppress

from benchctl_worker import Operation, Trial

#: Resident memory exceeds the traced by rounding and by whole pages. Beyond this, it holds more.
ROUNDING, PAGES = 1.5, 512 << 10


def record_peak(trial: Trial, operation: Operation) -> None:
    """Python's own count is exact, but blind to native libraries, which the kernel's is not."""
    resident, traced = _ResidentPeak(), _TracedPeak()
    if not trial.sustained:
        gc.enable()  # as in a program; short blocks turn it off
    operation.call_once(resident)
    operation.call_once(traced)
    peak = traced.size
    if resident.size is None:
        trial.caveat(
            "python-memory-only",
            "Peak memory holds only what Python's allocator gave out, as this system cannot tell "
            "a call's resident memory.",
            "If the call uses native libraries, measure it on Linux.",
        )
    elif resident.size > ROUNDING * peak + PAGES:
        peak = resident.size
        trial.caveat(
            "native-memory",
            "The call takes memory that Python does not trace, so its peak is the growth in "
            "resident memory.",
            "Read differences of under 1 MB as noise.",
        )
    trial.record("peak_memory", peak, exact=True)  # which holds only if all repeats agree


class _TracedPeak:
    """A context that finds the most bytes that Python, and numpy, had given out within it."""

    size = 0

    def __enter__(self) -> None:
        gc.collect()  # it also empties the free lists, whose objects would go uncounted
        self._was_tracing = tracemalloc.is_tracing()
        tracemalloc.start()
        self._before = tracemalloc.get_traced_memory()[0]
        tracemalloc.reset_peak()

    def __exit__(self, *_: object) -> None:
        self.size = max(0, tracemalloc.get_traced_memory()[1] - self._before)
        if not self._was_tracing:
            tracemalloc.stop()


class _ResidentPeak:
    """A context that finds by how much resident memory grew within it. Only Linux says."""

    size: int | None = None
    _before: int | None = None

    def __enter__(self) -> None:
        gc.collect()
        # What earlier calls freed would be used again without any growth. Only glibc has this.
        with suppress(ImportError, OSError, AttributeError, TypeError):
            import ctypes

            ctypes.CDLL(None).malloc_trim(0)
        with suppress(OSError):
            with open("/proc/self/clear_refs", "wb") as file:
                file.write(b"5")  # resets the high-water mark
            self._before = _high_water_mark()

    def __exit__(self, *_: object) -> None:
        if self._before is not None:
            self.size = _high_water_mark() - self._before


def _high_water_mark() -> int:
    with open("/proc/self/status", "rb") as file:
        return 1024 * int(re.findall(rb"VmHWM:\s*(\d+)", file.read())[0])
