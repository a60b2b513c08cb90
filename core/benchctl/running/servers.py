"""The servers that a repeat's arms need. Each is kept by a worker of its own.

So arms in several processes can share one, and its work is never taken for theirs.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any

from benchctl.errors import HostLost
from benchctl.running.arms import Arm
from benchctl.running.collector import Collector, text
from benchctl.running.failures import Failures, TrialFailed
from benchctl.running.orders import server_workers
from benchctl.running.workers import TrialWorker

if TYPE_CHECKING:
    from benchctl.hosts.host import Inbox
    from benchctl_worker.messages import RepeatContext

#: A worker gives its server up after the user's timeout. This is for one that hangs itself.
PATIENCE = 3 * 3600.0


@contextmanager
def with_servers(
    arms: Sequence[Arm],
    context: RepeatContext,
    failures: Failures,
    collector: Collector,
    log: Callable[[str, str], None],
) -> Iterator[list[Arm]]:
    """The arms, while their servers are ready, and with the values that those have chosen."""
    keepers: list[_ServerKeeper] = []
    chosen: dict[str, dict[str, Any]] = {}
    errors: list[TrialFailed] = []
    try:
        for worker in server_workers(arms, context):
            keepers.append(_ServerKeeper(worker, failures, collector, log))
            chosen |= dict.fromkeys(worker.order["arms"], keepers[-1].wait_until_ready())
        yield [
            replace(arm, params=arm.params.model_copy(update=chosen[arm.name]))
            if arm.name in chosen
            else arm
            for arm in arms
        ]
    except TrialFailed as error:
        errors.append(error)
    finally:
        for keeper in reversed(keepers):
            try:
                keeper.stop()
            except TrialFailed as error:
                errors.insert(0, error)  # a server that has died is why its clients failed
    if errors[1:]:
        raise TrialFailed("\n".join(error.message for error in errors), errors[0].remedy)
    if errors:
        raise errors[0]


class _ServerKeeper:
    """The controller's side of a worker that keeps a server running."""

    def __init__(
        self,
        worker: TrialWorker,
        failures: Failures,
        collector: Collector,
        log: Callable[[str, str], None],
    ) -> None:
        self._worker, self._failures, self._collector, self._log = worker, failures, collector, log
        self._inbox: Inbox = SimpleQueue()
        self._is_alive = True
        self._handle = worker.spawn(self._inbox)

    def wait_until_ready(self) -> dict[str, int]:
        values = self._next_answer()
        given = values.items() if isinstance(values, dict) else ()
        return {text(name): value for name, value in given if isinstance(value, int)}

    def stop(self) -> None:
        """Returns once all its processes have gone."""
        self._handle.send({"sender": self._worker.name, "message": "stop"})
        with suppress(HostLost):  # they have gone with it, and what was measured stands
            while self._is_alive:
                self._next_answer()

    def _next_answer(self) -> object:
        """None once the worker has ended. Its failure is raised only then."""
        worker, failure, ends = self._worker, None, time.monotonic() + PATIENCE
        while self._is_alive:
            try:
                _, message, _ = self._inbox.get(timeout=max(1.0, ends - time.monotonic()))
            except Empty:
                self._handle.kill()
                continue
            match message.get("type"):
                case "send":
                    return message.get("message")
                case "log":
                    self._log(worker.name, message["text"])
                case "disturbed":
                    self._collector.take_disturbance(worker.role, message)
                case "done":
                    worker.done = True
                    self._collector.take_ending(worker.role, list(worker.order["arms"]), message)
                case "failed":
                    failure = self._failures.raised(worker, message)
                case "lost":
                    self._is_alive = False
                    raise HostLost(message["message"], message["remedy"])
                case "exit":
                    self._is_alive = False
                    if not worker.done:
                        raise failure or self._failures.died(
                            worker, message["code"], message["error"]
                        )
        return None
