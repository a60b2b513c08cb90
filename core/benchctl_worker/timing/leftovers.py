"""Finds work that calls have started and not waited for, and that no timing therefore holds."""

from __future__ import annotations

import _thread
import os
import sys
from time import sleep

from benchctl_worker.timing.clocks import CPU_STEP, others_cpu_time
from benchctl_worker.timing.loops import event_loop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

#: After the last call, threads and children are watched for so many looks of so many seconds.
LOOKS, LOOK_SECONDS = 5, max(0.004, 2 * CPU_STEP)
#: One thread or timer more may be a library's own. So many more come from the calls.
SEVERAL = 3
#: A pool grows to this many threads, and is no sign of unfinished work.
LARGEST_POOL = 64


class Leftovers:
    """Made after the warm-up, and asked after the last call."""

    def __init__(self) -> None:
        self._threads, self._tasks, self._timers = _thread._count(), _tasks(), _timers()

    def kind(self) -> str | None:
        """What is still to do: in `coroutines`, `tasks`, `threads` or `processes`."""
        if _dropped_a_coroutine():
            return "coroutines"
        if _tasks() - self._tasks or _timers() >= self._timers + SEVERAL:
            return "tasks"
        if _thread._count() > self._threads + LARGEST_POOL:
            return "threads"
        if not (_thread._count() or any(_descendants("self"))):
            return None
        threads = processes = 0
        for _ in range(LOOKS):
            before = others_cpu_time()
            sleep(LOOK_SECONDS)
            threads += bool(_thread._count()) and others_cpu_time() - before > LOOK_SECONDS / 10
            processes += any(map(_is_running, _descendants("self")))
        if processes > LOOKS / 2:
            return "processes"
        return "threads" if threads > LOOKS / 2 else None


def _tasks() -> set[Any]:
    if not event_loop.cache_info().currsize:
        return set()
    return set(sys.modules["asyncio"].all_tasks(event_loop()))


def _timers() -> int:
    if not event_loop.cache_info().currsize:
        return 0
    return sum(not timer.cancelled() for timer in getattr(event_loop(), "_scheduled", ()))


def _dropped_a_coroutine() -> bool:
    """Python warns of that, and keeps its warnings in the module that they came from."""
    modules = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
    warnings = (key for module in modules for key in module.get("__warningregistry__", ()))
    return any("was never awaited" in str(warning) for warning in warnings)


def _descendants(process: str) -> Iterator[str]:
    """Only Linux says."""
    try:
        for thread in os.listdir(f"/proc/{process}/task"):
            with open(f"/proc/{process}/task/{thread}/children", "rb") as file:
                children = file.read().decode().split()
            for child in children:
                yield child
                yield from _descendants(child)
    except OSError:
        return


def _is_running(process: str) -> bool:
    try:
        with open(f"/proc/{process}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].split()[0] == b"R"
    except (OSError, IndexError):
        return False
