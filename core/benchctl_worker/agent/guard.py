"""Sees to it that nothing which the agent has started outlives its purpose. Not on Windows."""

from __future__ import annotations

import os
import signal
import subprocess
import sys

from benchctl_worker.agent.daemons import MarkedProcesses, Orphans

assert sys.platform != "win32"

from benchctl_worker.agent.keeper import Keeper, Lifeline  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from typing import Any, NoReturn

    from benchctl_worker.messages import SeenDaemon


class Guard:
    """Made before any thread. Its user holds one lock around every call that does not wait."""

    def __init__(self) -> None:
        self.keeper = Keeper()
        self._orphans = Orphans.adopt()
        self._marked = None if self._orphans else MarkedProcesses()
        #: By the process group of each child.
        self._lifelines: dict[int, Lifeline] = {}
        self._killed: set[int] = set()
        self._signalled, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def start(self, argv: list[str], **options: Any) -> subprocess.Popen[bytes]:
        lifeline = Lifeline()
        try:
            process = subprocess.Popen(argv, pass_fds=[lifeline.inherited], **options)
        except BaseException:
            lifeline.cut()
            raise
        lifeline.tie(process.pid)
        self.keeper.watch(process.pid)
        self._lifelines[process.pid] = lifeline
        return process

    def release(self, group: int) -> None:
        """Its leader has ended, and the rest have been killed."""
        self._lifelines.pop(group).cut()
        self.keeper.forget(group)
        self._killed.add(group)

    def end_daemons(self) -> list[SeenDaemon]:
        """Ends what has left the groups, or where the system does not allow that, finds it."""
        groups, self._killed = {*self._killed, *self._lifelines}, set()
        if self._orphans:
            return self._orphans.end(self._lifelines, groups)
        return self._marked.name(groups) if self._marked else []

    def reap_for_ever(self, lock: AbstractContextManager[Any]) -> NoReturn:
        """As init would: to whoever waits for a daemon to stop, its zombie seems alive."""
        while True:
            os.read(self._signalled, 4096)
            with lock:
                if self._orphans:
                    self._orphans.reap(self._lifelines)
