"""The workers of a suite, which stay from one of its cases to the next."""

from __future__ import annotations

from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from benchctl.hosts.host import Inbox, WorkerHandle
from benchctl.running.workers import TrialWorker

if TYPE_CHECKING:
    from benchctl_worker.messages import Upcoming


class Residents:
    """Starts a trial's workers, or hands its orders to those that the last trial left."""

    def __init__(self) -> None:
        self.inbox: Inbox = SimpleQueue()
        #: By arm, the benchmarks that its worker is still to run after the present one.
        self.ahead: dict[str, list[Upcoming]] = {}
        self._waiting: dict[str | None, WorkerHandle] = {}

    def start(self, worker: TrialWorker) -> WorkerHandle:
        if handle := self._waiting.pop(worker.only_arm, None):
            handle.send(worker.order)  # it was told what is ahead when it started
            return handle
        return worker.spawn(self.inbox, self.ahead.get(worker.only_arm or "", []))

    def keep(self, worker: TrialWorker, handle: WorkerHandle) -> None:
        self._waiting[worker.only_arm] = handle

    def note(self, handle: WorkerHandle, message: dict[str, Any]) -> None:
        """Takes a message from a worker that has no part in the present trial."""
        if message.get("type") in ("exit", "lost"):
            self._waiting = {arm: own for arm, own in self._waiting.items() if own is not handle}

    def close(self) -> None:
        for handle in self._waiting.values():
            handle.kill()
        self._waiting.clear()
