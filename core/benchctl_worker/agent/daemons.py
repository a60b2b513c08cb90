"""Processes that have left their worker's process group, and so would outlive it.

Linux hands an orphan to the ancestor that has asked for it, so only this process's own children
are ever signalled. Other systems cannot say whose an orphan is, and there it is only named.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from benchctl_worker.messages import SeenDaemon

PR_SET_CHILD_SUBREAPER = 36
#: A daemon has so many seconds to end by itself, and is given up after so many.
GRACE, PATIENCE = 0.5, 3.0
#: Listing all processes takes as long as a short trial, so it is done this rarely.
SECONDS_BETWEEN_LISTS = 1.0
MARK = "BENCHCTL_AGENT"
#: The contract suite sets this, to see what a scenario would leave behind on other systems.
SPARE_DAEMONS = "BENCHCTL_SPARE_DAEMONS"


class Orphans:
    """The descendants that this process has adopted, as their parents have ended."""

    def __init__(self) -> None:
        # A launcher may have started something before it became this process.
        self._spared = set(_children())

    @classmethod
    def adopt(cls) -> Orphans | None:
        """From now on. None where the system cannot."""
        if SPARE_DAEMONS in os.environ:
            return None
        if sys.platform == "linux" and os.path.exists(f"/proc/self/task/{os.getpid()}/children"):
            with suppress(ImportError, OSError):
                import ctypes

                if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0:
                    return cls()
        return None

    def reap(self, started: Container[int]) -> list[int]:
        """Clears away those that have ended, and returns the rest. `started` are no orphans."""
        alive: list[int] = []
        if sys.platform != "win32":
            for pid in _children():
                with suppress(OSError):
                    if pid in started or os.getsid(pid) == os.getsid(0):
                        continue
                    if os.waitpid(pid, os.WNOHANG)[0]:
                        self._spared.discard(pid)
                    elif pid not in self._spared:
                        alive.append(pid)
        return alive

    def end(self, started: Container[int], killed_groups: Container[int]) -> list[SeenDaemon]:
        """Ends all of them, and their descendants. Returns those that were in no killed group."""
        if sys.platform == "win32":
            return []
        found: dict[int, SeenDaemon] = {}
        seen: set[int] = set()
        began = time.monotonic()
        # One that ends hands its children on, which a second look finds.
        while alive := self.reap(started) or self.reap(started):
            waited = time.monotonic() - began
            for pid in alive:
                with suppress(OSError):
                    if pid not in seen and os.getpgid(pid) not in killed_groups:
                        found[pid] = {"name": _name(pid), "pid": pid, "ended": True}
                if waited > PATIENCE or not _ask_to_end(pid, pid not in seen, waited > GRACE):
                    self._spared.add(pid)
                    found[pid] = {"name": _name(pid), "pid": pid, "ended": False}
            seen.update(alive)
            time.sleep(0.002)
        return list(found.values())


class MarkedProcesses:
    """The descendants of this process, known by a variable that they inherit."""

    def __init__(self) -> None:
        os.environ[MARK] = os.urandom(8).hex()
        self._mark = f"{MARK}={os.environ[MARK]}"
        self._named: set[int] = set()
        self._next_list = 0.0

    def name(self, groups: Container[int]) -> list[SeenDaemon]:
        """Those outside these process groups that have not been named before."""
        found: list[SeenDaemon] = []
        if sys.platform == "win32" or time.monotonic() < self._next_list:
            return found
        with suppress(OSError, subprocess.SubprocessError):
            argv = ["ps", "axeww", "-o", "pid=", "-o", "pgid=", "-o", "command="]
            listed = subprocess.run(argv, capture_output=True, timeout=10).stdout
            for line in listed.decode(errors="replace").splitlines():
                words = line.split()
                if self._mark in words[2:] and words[0].isdigit() and words[1].isdigit():
                    pid, group = int(words[0]), int(words[1])
                    if group not in groups and group != os.getpgrp() and pid not in self._named:
                        self._named.add(pid)
                        name = os.path.basename(words[2])
                        found.append({"name": name, "pid": pid, "ended": False})
        self._next_list = time.monotonic() + SECONDS_BETWEEN_LISTS
        return found


def _ask_to_end(pid: int, is_new: bool, force: bool) -> bool:
    """False if it is another user's, as after sudo."""
    try:
        if sys.platform != "win32" and (force or is_new):
            os.kill(pid, signal.SIGKILL if force else signal.SIGTERM)
    except PermissionError:
        return False
    return True


def _children() -> list[int]:
    found: list[int] = []
    for thread in os.listdir("/proc/self/task"):
        with suppress(OSError), open(f"/proc/self/task/{thread}/children", "rb") as file:
            found += map(int, file.read().split())
    return found


def _name(pid: int) -> str:
    """Without its arguments, which may hold a password."""
    with suppress(OSError), open(f"/proc/{pid}/comm", "rb") as file:
        return file.read().decode(errors="replace").strip()
    return "a process"
