"""The one long-lived process on a host: it starts workers, relays their frames and ends them.

Every thread blocks while a worker measures. However the agent ends, its workers end first.
"""

from __future__ import annotations

import errno
import os
import signal
import sys
import threading
from contextlib import suppress
from importlib import import_module

from benchctl_worker import frames
from benchctl_worker.agent import processes
from benchctl_worker.agent.other_runs import Presence
from benchctl_worker.agent.processes import WorkerProcess
from benchctl_worker.agent.spares import Spares

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, BinaryIO, NoReturn

    from benchctl_worker.messages import Call, FromAgent, Spawn, ToAgent

#: The host's private folder, for the functions that the controller calls.
cache = ""
#: Tidying that is done once the workers are dead.
at_end: list[Callable[[], None]] = []


class Refusal(Exception):
    """Raised by a called function, with a message that is fit for the user."""


def serve(cache_folder: str, spares: int, ahead: str) -> NoReturn:
    global cache
    cache = cache_folder
    processes.stand_guard(lambda: end(1))
    for name in ("SIGTERM", "SIGHUP", "SIGINT"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: end(128 + number))
    reader, writer = frames.claim_stdio()
    agent = Agent(writer)
    processes.in_thread(agent.spares.start_ahead, sys.executable, spares)
    if ahead:
        processes.in_thread(_call_ahead, ahead)
    try:
        while frame := frames.read_frame(reader):
            agent.handle(*frame)
    except Exception as error:
        os.write(2, f"The agent failed: {error!r}\n".encode())
        end(1)
    end(0)


def end(code: int) -> NoReturn:
    try:
        processes.kill_all()
        for tidy in at_end:
            tidy()
    finally:
        # Other threads may be stuck writing to a dead connection.
        os._exit(code)


def _function(dotted: str) -> Any:
    module, _, name = dotted.rpartition(".")
    return getattr(import_module(f"benchctl_worker.agent.{module}"), name)


def _call_ahead(dotted: str) -> None:
    with suppress(Exception):  # it will fail again once it is asked for, and then be told
        _function(dotted)()


class Agent:
    """Carries out the controller's frames, and relays those of its workers."""

    def __init__(self, writer: BinaryIO) -> None:
        self._writer = writer
        self._workers: dict[int, WorkerProcess] = {}
        self.spares = Spares()
        self._heard = True
        #: By worker.
        self._presences: dict[int, Presence] = {}
        at_end.append(self._leave)

    def handle(self, header: ToAgent, payload: bytes) -> None:
        self._heard = True
        if header["type"] == "watch":
            processes.in_thread(self._watch, header["interval"], header["misses"])
        elif header["type"] == "call":
            processes.in_thread(self._call, header, payload)
        elif header["type"] == "spawn":
            self._spawn(header)
        elif header["type"] == "ping":
            self.send({"type": "pong"})
        elif worker := self._workers.get(header["worker"]):
            if header["type"] == "frame":
                worker.send(header["header"], payload)
            elif header["type"] == "kill":
                worker.kill()
            else:
                worker.dump_stack()

    def send(self, header: FromAgent, payload: bytes = b"") -> None:
        try:
            frames.write_frame(self._writer, header, payload)
        except OSError:
            end(0)

    def _spawn(self, request: Spawn) -> None:
        number, python = request["worker"], request["python"]

        def relay(header: dict[str, Any], payload: bytes = b"") -> None:
            self.send({"type": "frame", "worker": number, "header": header}, payload)

        def ended(code: int | None, error: str | None) -> None:
            self._workers.pop(number, None)
            presence = self._presences.pop(number, None)
            shared, daemons = bool(presence and presence.leave()), processes.take_daemons()
            if shared or daemons:
                relay({"type": "disturbed", "other_run": shared, "daemons": daemons})
            self.send({"type": "exit", "worker": number, "code": code, "error": error})

        if not self._workers:
            processes.take_daemons()  # those of a build are none of this trial's
        if request["run"]:
            self._presences[number] = Presence(request["run"])
        try:
            worker, starts = self.spares.take(python, request["env"], request["again"])
            worker.engage()
            self._workers[number] = worker
        except (OSError, ValueError) as error:
            ended(None, f"cannot start {python}: {getattr(error, 'strerror', None) or error}")
        else:
            processes.in_thread(worker.attend, relay, ended, starts)

    def _leave(self) -> None:
        with suppress(KeyError):
            while True:
                self._presences.popitem()[1].leave()

    def _call(self, request: Call, payload: bytes) -> None:
        try:
            function = _function(request["function"])
            arguments = [*request["args"], payload] if request["payload"] else request["args"]
            self.send({"type": "reply", "id": request["id"], "value": function(*arguments)})
        except Exception as error:
            full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            text = str(error) if isinstance(error, (Refusal, OSError)) else repr(error)
            self.send({"type": "refused", "id": request["id"], "error": text, "disk_full": full})

    def _watch(self, interval: float, misses: int) -> None:
        """A pulled cable gives no end of input, only silence."""
        never, missed = threading.Event(), 0
        while missed < misses:
            self._heard = False
            never.wait(interval)
            missed = 0 if self._heard else missed + 1
        end(1)
