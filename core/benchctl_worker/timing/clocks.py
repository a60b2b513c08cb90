"""Tells the time that an arm spent from the time that other processes took from it."""

from __future__ import annotations

import os
import sys
from time import perf_counter, process_time, thread_time

#: Only the oldest are read, since each read may have to wait for a busy one.
MOST_THREADS = 16
#: The seconds by which CPU time moves. Windows charges each tick of its clock to whoever runs.
CPU_STEP = 1 / 64 if sys.platform == "win32" else 0.0


def switches() -> tuple[int, int]:
    """How often this thread gave up its core, and had it taken. Only Linux says."""
    if sys.platform != "linux":
        return 0, 0
    import resource

    usage = resource.getrusage(resource.RUSAGE_THREAD)
    return usage.ru_nvcsw, usage.ru_nivcsw


def queued() -> float:
    """The seconds for which this process's threads were ready to run, but had no core."""
    total = 0
    try:
        for thread in os.listdir("/proc/self/task")[:MOST_THREADS]:
            with open(f"/proc/self/task/{thread}/schedstat", "rb", buffering=0) as file:
                total += int(file.read().split()[1])
    except OSError:
        pass  # a thread has just ended, or the system does not say
    return total / 1e9


def cpu_time() -> float:
    """Of this process, and of the children that it has waited for."""
    if sys.platform == "win32":
        return process_time()
    import resource

    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return process_time() + children.ru_utime + children.ru_stime


def others_cpu_time() -> float:
    """Of this process's other threads."""
    return process_time() - thread_time()


class Stopwatch:
    """Times a span of work, and how much of it was lost to other processes.

    Working, sleeping, and waiting for I/O, a lock or a child are the arm's own time.
    """

    def __init__(self) -> None:
        self._queued = queued()
        self._switches, self._cpu, self._started = switches(), cpu_time(), perf_counter()

    def stop(self) -> tuple[float, float]:
        """The seconds that have passed, and those of them that were lost."""
        wall, cpu = perf_counter() - self._started, cpu_time() - self._cpu
        not_working = max(0.0, wall - cpu)
        if sys.platform == "linux" and switches()[0] == self._switches[0]:
            return wall, not_working  # it never waited of its own accord
        return wall, min(not_working, max(0.0, queued() - self._queued))
