"""The CPU and memory that a role's process uses while it is measured."""

from __future__ import annotations

import os
import sys
from time import perf_counter, process_time

from benchctl_worker.timing import clocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from benchctl_worker.pacing import Pacer
    from benchctl_worker.trial import Trial

WINDOW_SECONDS = 0.25
#: With fewer steps of the CPU clock than this, one more or less would be over 5%.
ENOUGH_STEPS = 20


class Usage:
    """Call `tick()` from the measuring loop, outside any timed region, and `record()` after it.

    There is no sampling thread, since one would contend for the interpreter with the loop.
    """

    def __init__(self, pacer: Pacer | None = None) -> None:
        self._pacer = pacer
        self._shares: list[float] = []
        self._windows: list[float] = []
        self._memory: list[float] = []
        self._since = perf_counter()
        self._cpu = self._cpu_seconds()

    def tick(self) -> None:
        if perf_counter() - self._since >= WINDOW_SECONDS:
            self._close_window()

    def record(self, trial: Trial) -> None:
        """Records the metrics that `benchctl.usage_metrics(role)` declares."""
        if not self._windows:
            self._close_window()
        role, span = trial.role, sum(self._windows)
        used = sum(share * seconds for share, seconds in zip(self._shares, self._windows))
        doubt = cpu_uncertainty(trial, used, per=span)
        trial.record(
            f"{role}_cpu", self._shares, weights=self._windows, span=span, uncertainty=doubt
        )
        peak_doubt = clocks.CPU_STEP / min(self._windows) or None
        trial.record(f"{role}_cpu_peak", max(self._shares), uncertainty=peak_doubt)
        if self._memory:
            trial.record(f"{role}_memory", self._memory, span=span)
            trial.record(f"{role}_memory_peak", max(self._memory))

    def _close_window(self) -> None:
        now, cpu = perf_counter(), self._cpu_seconds()
        self._windows.append(now - self._since)
        self._shares.append(max(0.0, cpu - self._cpu) / (now - self._since))
        self._since, self._cpu = now, cpu
        memory = resident_memory()
        if memory is not None:
            self._memory.append(memory)

    def _cpu_seconds(self) -> float:
        return process_time() - (self._pacer.spun if self._pacer else 0.0)


def cpu_uncertainty(trial: Trial, seconds: float, per: float, clocks_read: int = 1) -> float | None:
    """How far `seconds / per` of CPU time may be off, or None where the clock is fine enough.

    `seconds` is a sum over `clocks_read` threads. If it is only a few steps, that is a caveat.
    """
    step = clocks.CPU_STEP * clocks_read
    if not step:
        return None
    if seconds < ENOUGH_STEPS * step:
        trial.caveat(
            "coarse-cpu-clock",
            f"This system counts CPU time in steps of {clocks.CPU_STEP * 1000:.1f} ms, and a trial "
            "used only a few. Its CPU figures are rough, and may read zero.",
            "Give each trial more work or more time, or take CPU figures on Linux or macOS.",
        )
    return step / per


def resident_memory() -> int | None:
    """Bytes of this process in RAM. macOS gives the peak so far."""
    if sys.platform == "win32":
        import ctypes

        # PROCESS_MEMORY_COUNTERS: two 32-bit fields, then the peak and present working sets.
        counters = (ctypes.c_size_t * 10)()
        query = ctypes.windll.kernel32.K32GetProcessMemoryInfo
        found = query(ctypes.c_void_p(-1), counters, ctypes.sizeof(counters))
        return int(counters[8 // ctypes.sizeof(ctypes.c_size_t) + 1]) if found else None
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    try:
        with open("/proc/self/statm", "rb") as file:
            return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return None
