"""A connected target. All that it sends is data to be checked."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from benchctl.api.target import Target
from benchctl.errors import HostLost, MeasureError
from benchctl.hosts import bootstrap
from benchctl.hosts.connection import Connection
from benchctl.hosts.deployment import Deployment
from benchctl.text import last_lines, printable
from benchctl_worker.frames import ProtocolError

if TYPE_CHECKING:
    from typing_extensions import TypeForm

    from benchctl_worker.messages import AgentFunction, Call, Forwarded, Order


T = TypeVar("T")
Header = dict[str, Any]
Inbox = SimpleQueue[tuple["WorkerHandle", Header, bytes]]


class WorkerHandle:
    """A fresh interpreter on a host.

    Its inbox gets its frames and `log` frames, and last of all one `exit` or `lost` frame.
    """

    def __init__(self, connection: Connection, number: int, inbox: Inbox) -> None:
        self._connection, self._number, self.inbox = connection, number, inbox

    def send(self, header: Order | Forwarded, payload: bytes = b"") -> None:
        self._connection.send({"type": "frame", "worker": self._number, "header": header}, payload)

    def dump_stack(self) -> None:
        """Makes it print where it is, except on Windows."""
        self._connection.send({"type": "dump", "worker": self._number})

    def kill(self) -> None:
        """Ends its whole process group. Harmless once it has ended."""
        self._connection.send({"type": "kill", "worker": self._number})


class Host(AbstractContextManager["Host"]):
    """A target's agent, connected on construction.

    Setting `cancelled` ends the wait, as for a Slurm node.
    `on_log` gets what the connection itself prints, and `on_progress` one line about each slow
    step of a deployment. Both may be called from other threads. Thread-safe.
    """

    def __init__(
        self,
        target: Target,
        on_log: Callable[[str], None],
        on_progress: Callable[[str], None] | None = None,
        cancelled: threading.Event | None = None,
    ) -> None:
        self.target = target
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._workers: dict[int, WorkerHandle] = {}
        self._replies: dict[int, SimpleQueue[Header | HostLost]] = {}
        self._loss: HostLost | None = None
        self.log = on_log
        self.progress = on_progress or (lambda line: on_log(line + "\n"))
        self.deployment = Deployment(self)
        self._connection = Connection(target, self._deliver, self._lose, on_log)
        try:
            self._connection.wait_until_started(self.progress, cancelled)
            self.facts = _plain_facts(self.call("facts.collect"))
        except BaseException:
            self.close()
            raise

    def call(self, function: AgentFunction, *args: Any, payload: bytes | None = None) -> Any:
        """Runs `MODULE.FUNCTION` of `benchctl_worker.agent`; a payload is its last argument."""
        number = next(self._numbers)
        replies: SimpleQueue[Header | HostLost] = SimpleQueue()
        with self._lock:
            self._replies[number] = replies
            if self._loss:
                replies.put(self._loss)
        request: Call = {
            "type": "call",
            "id": number,
            "function": function,
            "args": args,
            "payload": payload is not None,
        }
        try:
            self._connection.send(request, payload or b"")
            reply = _wait(replies)
        finally:
            with self._lock:
                del self._replies[number]
        if isinstance(reply, HostLost):
            raise HostLost(reply.message, reply.remedy)
        if reply["type"] == "refused":
            detail = last_lines(str(reply.get("error")))
            if reply.get("disk_full"):
                raise bootstrap.disk_full(self.target.url, detail)
            raise MeasureError(f"On {self.target.url}: {detail}")
        return reply.get("value")

    def ask(self, shape: TypeForm[T], function: AgentFunction, *args: Any) -> T:
        """As `call`, for an answer that must have this shape."""
        try:
            return TypeAdapter(shape).validate_python(self.call(function, *args))
        except ValidationError:
            raise MeasureError(
                f"{self.target.url} gave an answer that makes no sense.",
                "Delete ~/.cache/benchctl/host there, and try again.",
            ) from None

    def forget_packages(self) -> None:
        """Deletes the venvs made on the host, so that requirements are installed anew."""
        if not self.target.is_local:
            self.call("venvs.forget_all")

    def spawn(
        self,
        inbox: Inbox,
        python: str,
        env: Mapping[str, str],
        again: bool = False,
        run: str | None = None,
    ) -> WorkerHandle:
        """Starts a worker without waiting for it. `env` adds to the host's environment.

        `again` says that the next will probably be started alike, which the agent prepares for.
        Given a name for its `run`, the agent looks out for others on that machine.
        """
        number = next(self._numbers)
        worker = WorkerHandle(self._connection, number, inbox)
        with self._lock:
            if self._loss:
                inbox.put((worker, _lost(self._loss), b""))
                return worker
            self._workers[number] = worker
        self._connection.send(
            {
                "type": "spawn",
                "worker": number,
                "python": python,
                "env": {**env},
                "again": again,
                "run": run,
            }
        )
        return worker

    def close(self) -> None:
        self._connection.close()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _deliver(self, header: Header, payload: bytes) -> None:
        with self._lock:
            match header:
                case {"type": "frame", "worker": int(number), "header": dict(inner)}:
                    if inner.get("type") in ("exit", "lost"):
                        raise ProtocolError("a worker sent a message that is not its to send")
                    if inner.get("type") == "log":
                        inner["text"] = printable(str(inner.get("text", "")))
                    if worker := self._workers.get(number):
                        worker.inbox.put((worker, inner, payload))
                case {
                    "type": "exit",
                    "worker": int(number),
                    "code": int() | None as code,
                    "error": str() | None as error,
                }:
                    if worker := self._workers.pop(number, None):
                        error = error and last_lines(error)
                        ending = {"type": "exit", "code": code, "error": error}
                        worker.inbox.put((worker, ending, b""))
                case {"type": "reply" | "refused", "id": int(number)}:
                    if replies := self._replies.get(number):
                        replies.put(header)
                case {"type": "pong"}:
                    pass
                case _:
                    raise ProtocolError("it sent a message that makes no sense")

    def _lose(self, loss: HostLost) -> None:
        with self._lock:
            self._loss = loss
            for worker in self._workers.values():
                worker.inbox.put((worker, _lost(loss), b""))
            self._workers.clear()
            for replies in self._replies.values():
                replies.put(loss)


def _lost(loss: HostLost) -> Header:
    return {"type": "lost", "message": loss.message, "remedy": loss.remedy}


def _wait(replies: SimpleQueue[Header | HostLost]) -> Header | HostLost:
    # On Windows, Ctrl-C does not interrupt a wait without a timeout.
    while True:
        with suppress(Empty):
            return replies.get(timeout=1)


def _plain_facts(facts: object) -> dict[str, str | int | float | None]:
    """Short scalars that fit into strict JSON."""
    plain: dict[str, str | int | float | None] = {}
    for key, value in list(facts.items())[:200] if isinstance(facts, dict) else []:
        name = printable(key)[:100]
        if isinstance(value, str):
            plain[name] = printable(value)[:500]
        else:
            plain[name] = value if isinstance(value, int | float) and abs(value) < 1e300 else None
    return plain
