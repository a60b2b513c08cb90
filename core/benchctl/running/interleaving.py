"""Lets the timing engine drive arms that live in several workers."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

#: A process that has just been woken, perhaps on a cold core, makes up to so many untimed calls.
MOST_LEAD_IN = 1000


@dataclass(eq=False)
class RemoteArms:
    """Stands in for the `LocalArms` of one worker."""

    #: Has the worker call a method, given by its name and arguments, and returns the answer.
    ask: Callable[..., Any]
    #: Chooses the core on which every arm begins its turns.
    core: int

    def prepare(self) -> Any:
        return self.ask("prepare")

    def run_blocks(self, index: int, calls: int, blocks: int) -> None:
        self.ask("run_blocks", index, calls, blocks, min(calls, MOST_LEAD_IN), self.core)

    def round_trip(self) -> float:
        """The least seconds that a request takes."""
        times = []
        for _ in range(3):
            started = perf_counter()
            self.ask("round_trip")
            times.append(perf_counter() - started)
        return min(times)

    def take_turn(self, length: float, core: int) -> Any:
        return self.ask("take_turn", length, core)

    def finish(self) -> None:
        self.ask("finish")
