"""The worker processes of a trial, as the controller sees them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from benchctl.hosts import Host


class Wait(NamedTuple):
    """A player is in `trial.receive`, and has no other thread."""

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
    python: str
    env: Mapping[str, str]
    order: dict[str, Any]
    output: str = ""
    done: bool = False
    wait: Wait | None = None
    #: By sender, the messages that were passed on to it.
    forwarded: Counter[str] = field(default_factory=Counter)

    @property
    def is_blocked(self) -> bool:
        wait = self.wait
        return not self.done and wait is not None and wait.received == self.forwarded[wait.peer]


def deadlock(players: Mapping[str, TrialWorker]) -> list[TrialWorker]:
    """A chain of players that wait in vain: on one that has finished, or on one another."""
    for player in players.values():
        chain: dict[str, TrialWorker] = {}
        while player.is_blocked and player.name not in chain and player.wait:
            chain[player.name] = player
            player = players[player.wait.peer]
        if chain and (player.done or player.name in chain):
            return list(chain.values())
    return []
