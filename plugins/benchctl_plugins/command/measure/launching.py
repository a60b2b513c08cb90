"""Starts one program and measures it."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from functools import cache
from time import perf_counter
from typing import IO, Any, NamedTuple

from benchctl_worker.windows.cmd import command_line

#: How much of the end of a program's output is read.
OUTPUT_LIMIT = 16 << 20
PR_SET_CHILD_SUBREAPER = 36

# Linux counts the memory that a process had before `exec` into its peak, so a child of this Python
# could never read under 10 MB. A small shell forks the child instead, and exits. The child says
# that it is ready on descriptor 3, and waits there for the clock to start. Its input is $0.
SMALL_PARENT = 'exec 3<&0; { echo >&3; read -r _ <&3; exec "$@" 3<&-; } <"$0" & echo $! >&3'


class Outcome(NamedTuple):
    #: None if it ran out of time.
    code: int | None
    metrics: dict[str, float]
    stdout: str
    stderr: str


def launch(
    argv: list[str], cwd: str, env: dict[str, str], timeout: float, keep_output: bool, stdin: str
) -> Outcome:
    """`stdin` is the path of its input."""
    # Files, not pipes: the program must never wait for a reader.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err, open(stdin, "rb") as in_:
        options: dict[str, Any] = {"cwd": cwd, "env": env, "stdin": in_, "stderr": err}
        options["stdout"] = out if keep_output else subprocess.DEVNULL
        if sys.platform == "win32":
            code, metrics = _run_on_windows(argv, options, timeout)
        elif _adopts_orphans() and all(name.isidentifier() for name in env):  # sh drops the others
            code, metrics = _run_under_small_parent(argv, options, timeout)
        else:
            started = perf_counter()
            child = subprocess.Popen(argv, **options)
            code, metrics = _wait(child.pid, started, timeout)
            child.returncode = code
            if sys.platform == "linux" and metrics["max_rss"] < 1.1 * _own_peak():
                del metrics["max_rss"]  # that is this process's size, not the child's
        return Outcome(code, metrics, _end_of(out), _end_of(err))


@cache
def _adopts_orphans() -> bool:
    if sys.platform != "linux" or not os.path.exists("/bin/sh"):
        return False
    try:
        import ctypes
    except ImportError:
        return False
    return bool(ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)


def _run_under_small_parent(
    argv: list[str], options: dict[str, Any], timeout: float
) -> tuple[int | None, dict[str, float]]:
    import socket

    ours, theirs = socket.socketpair()
    with ours, ours.makefile("rb") as lines:
        with theirs:
            shell = ["/bin/sh", "-c", SMALL_PARENT, options["stdin"].name, *argv]
            subprocess.call(shell, **{**options, "stdin": theirs.fileno()})
        child = int(lines.readline() + lines.readline())  # its pid and a blank line, in any order
        started = perf_counter()
        ours.send(b"\n")
        return _wait(child, started, timeout)


def _wait(pid: int, started: float, timeout: float) -> tuple[int | None, dict[str, float]]:
    if sys.platform == "win32":
        raise NotImplementedError("see _run_on_windows")
    signal.signal(signal.SIGALRM, lambda *_: os.kill(pid, signal.SIGKILL))
    signal.setitimer(signal.ITIMER_REAL, timeout)
    _, status, usage = os.wait4(pid, 0)
    seconds = perf_counter() - started
    in_time = signal.setitimer(signal.ITIMER_REAL, 0)[0] > 0
    return os.waitstatus_to_exitcode(status) if in_time else None, {
        "time": seconds,
        "cpu_time": usage.ru_utime + usage.ru_stime,
        "max_rss": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
    }


def _own_peak() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def _run_on_windows(
    argv: list[str], options: dict[str, Any], timeout: float
) -> tuple[int | None, dict[str, float]]:
    """What it starts is in the worker's Job Object, and so ends with the trial."""
    line = command_line(argv)
    started = perf_counter()
    try:
        code = subprocess.call(line, timeout=timeout, **options)
    except subprocess.TimeoutExpired:
        return None, {}
    return code, {"time": perf_counter() - started}


def _end_of(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - OUTPUT_LIMIT))
    return file.read().decode(errors="replace").replace("\r\n", "\n")
