"""Gives turns to arms that have roles: rounds of short ones, then a sustained stretch each."""

import random
from collections.abc import Iterator, Sequence
from typing import Literal

from benchctl.running.workers import TrialWorker

Grant = Literal["short", "stretch", "end"]
#: The rounds of a trial in which no role says when it has had enough.
ROUNDS = 20


class TurnOrder:
    """Says whose turn is next, once every role has asked. So a turn ends when it has drained."""

    def __init__(self, workers: Sequence[TrialWorker], seed: int) -> None:
        self._workers = workers
        self._chance = random.Random(seed)
        self._grants = self._schedule()

    def next_grant(self) -> tuple[Grant, list[TrialWorker]] | None:
        """What to grant now, and to whom; None while some role is still at work."""
        if not all(worker.awaits_turn or worker.done for worker in self._workers):
            return None
        for grant, arms in self._grants:
            if waiting := [w for w in self._workers if w.arm in arms and w.awaits_turn]:
                return grant, waiting
        return None

    def _schedule(self) -> Iterator[tuple[Grant, list[str | None]]]:
        arms, rounds = list(dict.fromkeys(worker.arm for worker in self._workers)), 0
        while not (rounds and self._have_enough(rounds)):
            yield from (("short", [arm]) for arm in self._chance.sample(arms, len(arms)))
            rounds += 1
        yield from (("stretch", [arm]) for arm in self._chance.sample(arms, len(arms)))
        yield "end", arms

    def _have_enough(self, rounds: int) -> bool:
        """An arm that has enough goes on with the others, so that every turn has its pair."""
        said = [w.has_enough for w in self._workers if w.has_enough is not None and not w.done]
        return all(said) if said else rounds >= ROUNDS
