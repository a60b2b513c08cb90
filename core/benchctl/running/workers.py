"""The worker processes of a trial, as the controller sees them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from benchctl.api.scenario import Process
from benchctl.hosts.host import Host, Inbox, WorkerHandle

if TYPE_CHECKING:
    from benchctl_worker.messages import Order, Upcoming


class Wait(NamedTuple):
    """A worker is in `trial.receive`, and has no other thread."""

    peer: str
    #: How many of the peer's messages had reached it by then.
    received: object
    place: str


@dataclass
class TrialWorker:
    """One worker process of a trial."""

    #: What the others call it in their messages.
    name: str
    role: str
    host: Host
    process: Process
    order: Order
    #: The arm whose role it plays, if it does. Messages stay within an arm.
    arm: str | None = None
    #: The next repeat needs one worker just like it.
    again: bool = False
    output: str = ""
    done: bool = False
    wait: Wait | None = None
    #: It waits for a turn; it has ever asked for one; it said that it needs no more.
    awaits_turn: bool = False
    takes_turns: bool = False
    has_enough: bool | None = None
    #: To the timing engine's last request.
    answers: list[object] = field(default_factory=list)
    #: By sender, the messages that were passed on to it.
    forwarded: Counter[str] = field(default_factory=Counter)

    def spawn(self, inbox: Inbox, ahead: Sequence[Upcoming] = ()) -> WorkerHandle:
        """Starts its process and gives it its order. `ahead` is the rest of its suite."""
        python, session = str(self.process.python), self.order["session"]
        handle = self.host.spawn(inbox, python, self.process.env, self.again, session)
        handle.send({**self.order, "ahead": list(ahead)})
        return handle

    @property
    def only_arm(self) -> str | None:
        """The arm that it measures, if it has just one."""
        arms = list(self.order["arms"])
        return arms[0] if len(arms) == 1 else None

    @property
    def is_blocked(self) -> bool:
        wait = self.wait
        return not self.done and wait is not None and wait.received == self.forwarded[wait.peer]


def deadlock(workers: Mapping[str, TrialWorker]) -> list[TrialWorker]:
    """A chain of workers that wait in vain: on one another, or on one that will not send.

    One that waits for a turn gets none until these have asked for it too.
    """
    for worker in workers.values():
        chain: dict[str, TrialWorker] = {}
        while worker.is_blocked and worker.name not in chain and worker.wait:
            chain[worker.name] = worker
            worker = workers[worker.wait.peer]
        if chain and (worker.done or worker.awaits_turn or worker.name in chain):
            return list(chain.values())
    return []
