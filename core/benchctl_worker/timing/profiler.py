"""Samples the stack of a sustained stretch. Tracing would inflate every small call."""

from __future__ import annotations

import os
import signal
import sys
from time import perf_counter, thread_time

from benchctl_worker.timing.clocks import switches
from benchctl_worker.timing.loops import LOOP_FILE, run_awaitable
from benchctl_worker.trial import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

#: Not a round number, so that samples do not keep in step with a timer of the user's.
INTERVAL = 0.000_47
#: These are part of the function that they stand in.
INLINE = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")
#: Up to this offset, a function has not begun its own work.
PROLOGUE = 2
MOST_DEPTH, MOST_STACKS = 100, 2000
NATIVE, WAITING = "(the call itself, and native code)", "(the event loop)"


class Profiler:
    """Between `start` and `stop`, adds up the time that the timed calls spend in each stack."""

    def __init__(self) -> None:
        self._seconds: dict[tuple[CodeType | str, ...], float] = {}
        self._last = 0.0, 0.0, 0
        if sys.platform == "win32":
            raise Failure("Windows has no timer signal to profile by", "Use Linux, macOS or WSL.")
        signal.signal(signal.SIGALRM, self._sample)
        signal.siginterrupt(signal.SIGALRM, False)

    def start(self) -> None:
        self._mark()
        _signal_every(INTERVAL)

    def stop(self) -> None:
        _signal_every(0)

    def findings(self, seconds_per_call: float) -> dict[str, Any]:
        """Its functions, and the stacks of them that share a call's seconds."""
        heaviest = sorted(self._seconds.items(), key=lambda item: -item[1])
        total = sum(self._seconds.values())
        # The lightest stacks keep only their own function, so that no time is lost.
        stacks = [(s if at < MOST_STACKS else s[-1:], t) for at, (s, t) in enumerate(heaviest)]
        positions: dict[CodeType | str, int] = {}
        shares: dict[tuple[int, ...], float] = {}
        for stack, seconds in stacks if total else ():
            key = tuple(positions.setdefault(code, len(positions)) for code in stack)
            shares[key] = shares.get(key, 0.0) + seconds / total * seconds_per_call
        return {"functions": list(map(_describe, positions)), "stacks": list(shares.items())}

    def _mark(self) -> None:
        self._last = perf_counter(), thread_time(), switches()[0]

    def _sample(self, _: int, frame: FrameType | None) -> None:
        """Python runs this only between its steps, so a sample counts for all since the last."""
        wall, cpu, waits = self._last
        only_worked = sys.platform == "linux" and switches()[0] == waits
        seconds = thread_time() - cpu if only_worked else perf_counter() - wall
        if stack := _timed_stack(frame):
            self._seconds[stack] = self._seconds.get(stack, 0.0) + seconds
        self._mark()


def _timed_stack(frame: FrameType | None) -> tuple[CodeType | str, ...]:
    """The functions within the timing loop, the outermost first. Empty outside that loop."""
    if frame and frame.f_lasti <= PROLOGUE and frame.f_code.co_filename != LOOP_FILE:
        frame = frame.f_back
    stack: list[CodeType | str] = []
    while frame:
        code = frame.f_code
        if code is Profiler._sample.__code__:
            return ()
        if code.co_filename == LOOP_FILE:
            return tuple(reversed(stack[:MOST_DEPTH])) or (NATIVE,)
        if code is run_awaitable.__code__:
            return (WAITING,)
        if code.co_name not in INLINE:
            stack.append(code)
        frame = frame.f_back
    return ()


def _describe(code: CodeType | str) -> dict[str, Any]:
    if isinstance(code, str):
        return {"name": code, "file": "", "line": 0}
    path = code.co_filename
    folders = [os.path.join(at, "") for at in sys.path if at]
    folder = max((at for at in folders if path.startswith(at)), key=len, default=None)
    return {
        "name": getattr(code, "co_qualname", code.co_name),
        "file": path[len(folder) :].replace("\\", "/") if folder else os.path.basename(path),
        "line": code.co_firstlineno,
    }


def _signal_every(seconds: float) -> None:
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds, seconds)
