"""Starts the workers of one trial, passes messages between them, and sees them to the end."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty
from typing import Any

from benchctl.errors import HostLost, MeasureError
from benchctl.hosts.host import WorkerHandle
from benchctl.running.collector import Collector, text
from benchctl.running.deadlines import Deadline
from benchctl.running.failures import Failures
from benchctl.running.interleaving import RemoteArms
from benchctl.running.residents import Residents
from benchctl.running.turns import TurnOrder
from benchctl.running.workers import TrialWorker, Wait, deadlock
from benchctl.text import last_lines
from benchctl_worker.timing import ABANDON, INTERLEAVER, engine
from benchctl_worker.turns import TURN_GIVER

#: How long overdue workers get to say where they are.
DUMP_SECONDS = 0.5
#: A role that still waits for another this long after it should have ended is reported.
WORRY_SECONDS = 5.0
#: How long the other workers of a suite get to give a failed benchmark up.
ABANDON_SECONDS = 10.0


class Supervisor:
    """Watches over the workers of one trial, until all have ended or one has failed."""

    def __init__(
        self,
        failures: Failures,
        collector: Collector,
        log: Callable[[str, str], None],
        residents: Residents | None = None,
    ) -> None:
        self._failures = failures
        self._collector = collector
        self._log = log
        self._residents = residents or Residents()
        self._workers: dict[WorkerHandle, TrialWorker] = {}
        self._alive: set[WorkerHandle] = set()
        self._turns: TurnOrder | None = None
        #: A worker has failed, and said so itself.
        self._is_orderly = False

    def run(self, workers: Sequence[TrialWorker], expected: float, deadline: Deadline) -> None:
        """Returns once every process has ended or is idle, so that none disturbs the next trial."""
        self._deadline, self._ends = deadline, time.monotonic() + deadline.seconds
        self._worry = min(self._ends, time.monotonic() + WORRY_SECONDS + 3 * expected)
        order = workers[0].order
        if order["turns"]:
            self._turns = TurnOrder(workers, order["seed"])
        try:
            for worker in workers:
                handle = self._residents.start(worker)
                self._workers[handle] = worker
                self._alive.add(handle)
            if order["task"] == "serve":
                arms = [RemoteArms(partial(self._ask, worker), order["seed"]) for worker in workers]
                engine.give_turns(arms, order["seed"], order["stretch"])
            while self._alive:
                self._attend()
        finally:
            self._stop_the_rest()

    def _attend(self) -> None:
        """Handles the next message, or the lack of one."""
        try:
            self._handle(*self._next(self._worry))
        except Empty:
            if self._worry == self._ends:
                raise self._failures.overdue(self._find_the_late(), self._deadline) from None
            self._worry = self._ends
            if blocked := [worker for worker in self._workers.values() if worker.is_blocked]:
                self._log("targets", self._failures.delay(blocked, self._deadline) + "\n")

    def _ask(self, worker: TrialWorker, *request: object) -> Any:
        self._send(worker, INTERLEAVER, request)
        while not worker.answers:
            self._attend()
        return worker.answers.pop()

    def _next(self, ends: float) -> tuple[WorkerHandle, dict[str, Any], bytes]:
        while (left := ends - time.monotonic()) > 0:
            handle, message, payload = self._residents.inbox.get(timeout=min(left, 1e6))
            if handle in self._alive:
                return handle, message, payload
            self._residents.note(handle, message)
        raise Empty

    def _handle(self, handle: WorkerHandle, message: dict[str, Any], payload: bytes) -> None:
        worker = self._workers[handle]
        match message.get("type"):
            case "send" if message.get("to") == INTERLEAVER:
                worker.answers.append(message.get("message"))
            case "send":
                self._forward(worker, message)
            case "wait":
                peer = self._peer(worker, message.get("peer"))
                worker.wait = Wait(peer.name, message.get("received"), text(message.get("place")))
                self._check_waits(worker)
            case "turn":
                enough = message.get("enough")
                worker.has_enough = None if enough is None else bool(enough)
                worker.awaits_turn = worker.takes_turns = True
                self._check_waits(worker)
                self._give_turn()
            case "log":
                self._take_log(worker, message)
            case "done":
                worker.done = True
                self._release(handle, message)
                arms = list(worker.order["arms"])
                self._collector.take_ending(worker.role, arms, message)
                self._check_waits(worker)
                if self._turns and not worker.takes_turns:
                    raise self._failures.took_no_turns(worker)
                self._give_turn()
            case "disturbed":
                self._collector.take_disturbance(worker.role, message)
            case "failed":
                self._release(handle, message)
                self._is_orderly = True
                self._log(worker.role, last_lines(str(message.get("details")), 200) + "\n")
                raise self._failures.raised(worker, message)
            case "lost":
                self._alive.remove(handle)
                raise HostLost(message["message"], message["remedy"])
            case "exit":
                self._alive.remove(handle)
                if not worker.done:
                    raise self._failures.died(worker, message["code"], message["error"])
            case _:
                self._collector.take(worker.role, message, payload)

    def _release(self, handle: WorkerHandle, ending: dict[str, Any]) -> None:
        """A worker that stays for another order has no more to do with this trial."""
        if ending.get("stays"):
            self._alive.remove(handle)
            self._residents.keep(self._workers[handle], handle)

    def _peers(self, worker: TrialWorker) -> dict[str, TrialWorker]:
        return {other.name: other for other in self._workers.values() if other.arm == worker.arm}

    def _peer(self, worker: TrialWorker, name: object) -> TrialWorker:
        if peer := self._peers(worker).get(str(name)):
            return peer
        raise MeasureError(f"the scenario {self._failures.scenario} has no role '{text(name)}'")

    def _forward(self, sender: TrialWorker, message: dict[str, Any]) -> None:
        peer = self._peer(sender, message.get("to"))
        peer.forwarded[sender.name] += 1
        self._send(peer, sender.name, message.get("message"))

    def _send(self, receiver: TrialWorker, sender: str, message: object) -> None:
        for handle in self._alive:
            if self._workers[handle] is receiver:
                handle.send({"sender": sender, "message": message})

    def _give_turn(self) -> None:
        if self._turns and (granted := self._turns.next_grant()):
            grant, workers = granted
            for worker in workers:
                worker.awaits_turn = False
                self._send(worker, TURN_GIVER, grant)

    def _check_waits(self, worker: TrialWorker) -> None:
        peers = self._peers(worker)
        if chain := deadlock(peers):
            raise self._failures.deadlocked(chain, peers)

    def _find_the_late(self) -> list[TrialWorker]:
        late = [worker for handle, worker in self._workers.items() if handle in self._alive]
        for handle in self._alive:
            handle.dump_stack()
        self._drain(DUMP_SECONDS)
        return late

    def _take_log(self, worker: TrialWorker, message: dict[str, Any]) -> None:
        if not message.get("source"):
            worker.output = (worker.output + message["text"])[-4000:]
        self._log(text(message.get("source") or worker.role), message["text"])

    def _stop_the_rest(self) -> None:
        if self._is_orderly and any(self._workers[h].order["suite"] for h in self._alive):
            # Their harnesses are dear to start, and have fixtures to tear down.
            for handle in self._alive:
                handle.send({"sender": INTERLEAVER, "message": [ABANDON]})
            self._drain(ABANDON_SECONDS)
        for handle in self._alive:
            handle.kill()
        self._drain(5)

    def _drain(self, seconds: float) -> None:
        """Keeps only what the workers print, until they have ended or the time is up."""
        ends = time.monotonic() + seconds
        with suppress(Empty):
            while self._alive:
                handle, message, _ = self._next(ends)
                if message.get("type") == "log":
                    self._take_log(self._workers[handle], message)
                elif message.get("type") in ("done", "failed"):
                    self._release(handle, message)
                elif message.get("type") in ("exit", "lost"):
                    self._alive.remove(handle)
