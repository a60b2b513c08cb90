"""Ends the agent's children if the agent is killed outright, and so cannot. Not on Windows.

The process that the controller starts stays behind as the keeper, and its child is the agent.
Each tidies up when the other goes. If both go at once, Linux itself kills the process groups.
"""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress

from benchctl_worker.agent.daemons import Orphans

assert sys.platform != "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


class Keeper:
    """The agent's line to its keeper. Making one forks, so it must come before any thread."""

    def __init__(self) -> None:
        orphans = Orphans.adopt()
        heard, self._told = os.pipe()
        self._gone, alive = os.pipe()
        if agent := os.fork():
            os.close(self._told)
            _keep(agent, heard, orphans)
        os.close(heard)
        os.close(alive)

    def watch(self, group: int) -> None:
        self._tell(group)

    def forget(self, group: int) -> None:
        self._tell(-group)

    def wait_until_gone(self) -> None:
        os.read(self._gone, 1)

    def _tell(self, number: int) -> None:
        with suppress(OSError):
            os.write(self._told, b"%d\n" % number)


class Lifeline:
    """A pipe to a child. When its other end closes, Linux kills the child's process group."""

    def __init__(self) -> None:
        self.inherited, self._held = os.pipe()

    def tie(self, group: int) -> None:
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):
                fcntl.fcntl(self.inherited, fcntl.F_SETOWN, -group)
                fcntl.fcntl(self.inherited, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(self.inherited, fcntl.F_SETFL, os.O_ASYNC)

    def cut(self) -> None:
        os.close(self._held)
        os.close(self.inherited)


def _keep(agent: int, heard: int, orphans: Orphans | None) -> NoReturn:
    # The controller must see the end of the agent's output.
    os.close(0)
    os.close(1)
    passed_on = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
    for number in passed_on:
        signal.signal(number, lambda number, _: os.kill(agent, number))
    groups = set()
    with open(heard, "rb") as lines:
        for group in map(int, lines):
            if group > 0:
                groups.add(group)
            else:
                groups.discard(-group)
    for number in passed_on:
        signal.signal(number, signal.SIG_IGN)
    for group in groups:
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(agent, 0)[1])
    if orphans:
        orphans.end((), groups)
    if code < 0:
        os.write(2, f"its agent was killed by {signal.Signals(-code).name}\n".encode())
    os._exit(code if code >= 0 else 128 - code)
