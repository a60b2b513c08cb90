"""The timing engine: short blocks of every arm, in random order, so that noise hits all alike.

Arms that share a process are interleaved from within it. Otherwise a process of its own does that,
so that no arm is favoured by being the one that never waits.
"""

from __future__ import annotations

import gc
import os
from time import perf_counter

from benchctl_worker.timing import INTERLEAVER
from benchctl_worker.timing.checks import operations_of
from benchctl_worker.timing.samplers import Sampler, calls_per_block, sampler_for
from benchctl_worker.trial import Failure, Trial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from benchctl_worker.channel import Channel

    Item = TypeVar("Item")

ROUNDS = 16
#: Slow operations get fewer rounds: more processes say more than more blocks do.
SECONDS_PER_ARM = 0.05
GARBAGE_LIMIT = 100_000


class LocalArms:
    """The operations of the arms that live in this process."""

    def __init__(
        self, trials: list[Trial], make: Callable[[Trial], Any], metrics: dict[str, tuple[str, str]]
    ) -> None:
        self._metrics = metrics
        self._trials = trials
        self._make = make
        self._samplers: list[Sampler] = []
        #: Whose code is running, so that a failure can name it.
        self.arm: str | None = None

    def prepare(self) -> list[tuple[float | None, int | None]]:
        """Sets up and warms up. Returns each operation's cost and its `iterations`."""
        _pin(self._trials[0].params.get("pin"))
        for trial in self._trials:
            self.arm = trial.arm
            for operation in operations_of(self._make(trial), self._metrics):
                self._samplers.append(sampler_for(trial, operation))
        gc.disable()
        return [
            (self._enter(sampler).warm_up(), sampler.trial.params.get("iterations"))
            for sampler in self._samplers
        ]

    def run_block(self, index: int, calls: int, lead_in: int) -> None:
        if gc.get_count()[0] > GARBAGE_LIMIT:
            gc.collect()
        self._enter(self._samplers[index]).run_block(calls, lead_in)

    def finish(self) -> None:
        for sampler in self._samplers:
            self._enter(sampler).record()
            if sampler.operation.finish:
                sampler.operation.finish(sampler.times(), sampler.blocks)

    def _enter(self, sampler: Sampler) -> Sampler:
        self.arm = sampler.trial.arm
        (gc.enable if sampler.trial.params.get("gc") else gc.disable)()
        return sampler


class RemoteArms:
    """The arms of another process, as the interleaver sees them."""

    def __init__(self, channel: Channel, peer: str) -> None:
        self._channel = channel
        self._peer = peer

    def prepare(self) -> Any:
        return self._ask("prepare")

    def run_block(self, index: int, calls: int, lead_in: int) -> None:
        # That process has just been woken, perhaps on a cold core.
        self._ask("run_block", index, calls, max(lead_in, min(calls, 1000)))

    def finish(self) -> None:
        self._ask("finish")

    def _ask(self, *request: Any) -> Any:
        self._channel.send(self._peer, request)
        return self._channel.receive(self._peer)


def serve_blocks(channel: Channel, arms: LocalArms) -> None:
    method = None
    while method != "finish":
        method, *arguments = channel.receive(INTERLEAVER)
        channel.send(INTERLEAVER, getattr(arms, method)(*arguments))


def interleave(processes: list[LocalArms] | list[RemoteArms], seed: int) -> None:
    slots = [
        (arms, index, cost, iterations)
        for arms in processes
        for index, (cost, iterations) in enumerate(arms.prepare())
    ]
    sizes = block_sizes([cost for _, _, cost, _ in slots])
    counted = [iterations for *_, iterations in slots if iterations]
    rounds = min([ROUNDS, *counted])
    shuffle = shuffler(seed)
    started = perf_counter()
    for number in range(rounds):
        for slot in shuffle(list(range(len(slots)))):
            arms, index, _, iterations = slots[slot]
            calls = sizes[slot]
            if iterations:
                calls = iterations // rounds + (number < iterations % rounds)
            arms.run_block(index, calls, 1)
        if not counted and perf_counter() - started > SECONDS_PER_ARM * len(slots):
            break
    for arms in processes:
        arms.finish()


def block_sizes(costs: list[float | None]) -> list[int]:
    """Calls per block. Arms of similar cost get the same number, so that it cannot bias them."""
    sizes = []
    for cost in costs:
        if cost is None:
            sizes.append(1)
            continue
        typical = max(other for other in costs if other is not None and other <= 1.5 * cost)
        sizes.append(calls_per_block(typical))
    return sizes


def shuffler(seed: int) -> Callable[[list[Item]], list[Item]]:
    # The generator under `random`, which itself takes milliseconds to import.
    from _random import Random

    draw = Random(seed).random
    return lambda items: sorted(items, key=lambda _: draw())


def _pin(core: int | None) -> None:
    if core is None:
        return
    if not hasattr(os, "sched_setaffinity"):
        raise Failure("this system cannot pin a process to a core", "Leave `pin` out.")
    allowed = os.sched_getaffinity(0)
    if core not in allowed:
        cores = ", ".join(map(str, sorted(allowed)))
        raise Failure(f"cannot pin to core {core}", f"Set `pin` to one of: {cores}.")
    os.sched_setaffinity(0, {core})
