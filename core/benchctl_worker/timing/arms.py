"""The arms of one process, as the engine drives them from within it or from another."""

from __future__ import annotations

import gc
import os
import sys

from benchctl_worker import sources
from benchctl_worker.timing import ABANDON, INTERLEAVER, engine
from benchctl_worker.timing.checks import operations_of
from benchctl_worker.timing.samplers import Sampler, SelfMeasured, Timed
from benchctl_worker.trial import Failure, Trial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Literal

    from benchctl_worker.channel import Channel
    from benchctl_worker.messages import Order
    from benchctl_worker.timing.operation import Operation
    from benchctl_worker.timing.profiler import Profiler
    from benchctl_worker.timing.stretch import Stretch

    #: A stretch needs more turns; or has enough, but keeps the others company; or must end.
    StretchState = Literal["wanting", "willing", "over"]

GARBAGE_LIMIT = 100_000


class LocalArms:
    """The operations of the arms that live in this process."""

    def __init__(
        self,
        trials: list[Trial],
        make: Callable[[Trial], Any],
        metrics: dict[str, tuple[str, str]],
        stretch: float | None = None,
        profile: bool = False,
    ) -> None:
        """Given a `stretch` in seconds, there is one arm, and it is run as a program would."""
        self._trials, self._make, self._metrics = trials, make, metrics
        self._stretch_seconds, self._profile = stretch, profile
        self._profiler: Profiler | None = None
        self._samplers: list[Sampler] = []
        self._stretches: dict[Sampler, Stretch] = {}
        #: Whose code is running, so that a failure can name it.
        self.arm: str | None = None

    @classmethod
    def of(cls, order: Order, trials: list[Trial], make: Callable[[Trial], Any]) -> LocalArms:
        return cls(trials, make, order["metrics"], order["stretch"], order["profile"])

    def take_trial(self, channel: Channel, order: Order) -> None:
        """By itself if it has all the arms; else by the requests of the controller's stand-in."""
        if order["task"] == "time":
            return engine.give_turns([self], order["seed"], order["stretch"])
        method = None
        while method != "finish":
            method, *arguments = channel.receive(INTERLEAVER)
            if method == ABANDON:
                raise Failure("another arm failed")
            channel.send(INTERLEAVER, getattr(self, method)(*arguments))

    def prepare(self) -> list[tuple[float | None, float, int | None]]:
        """Sets up and warms up. Returns each operation's cost, block seconds and `iterations`."""
        _pin(self._trials[0].params.get("pin"))
        for trial in self._trials:
            self.arm = trial.arm
            for operation in operations_of(self._make(trial), self._metrics):
                self._samplers.append(_sampler(trial, operation, self._stretch_seconds))
        sources.note_modules()
        costs = []
        for sampler in map(self._enter, self._samplers):
            warm_up = sampler.warm_up_for_stretch if self._stretch_seconds else sampler.warm_up
            costs.append((warm_up(), sampler.block_seconds, sampler.trial.params.get("iterations")))
        if self._stretch_seconds:
            from benchctl_worker.timing.stretch import Stretch

            # Imports leave a full collection due, which would fall into only some arms' stretches.
            gc.collect()
            self._stretches = {s: Stretch(s, self._stretch_seconds) for s in self._samplers}
        if self._profile:
            self._profiler = self._make_profiler()
        return costs

    def run_blocks(
        self, index: int, calls: int, blocks: int, lead_in: int = 1, core: int | None = None
    ) -> None:
        """Takes one operation's turn. Its `lead_in` is that many untimed calls."""
        if core is not None:
            _move_to(core)
        if gc.get_count()[0] > GARBAGE_LIMIT:
            gc.collect()
        sampler = self._enter(self._samplers[index])
        for block in range(blocks):
            sampler.run_block(calls, 1 if block else lead_in)

    def round_trip(self) -> float:
        return 0.0

    def take_turn(self, length: float, core: int) -> tuple[float, StretchState]:
        """Goes on with each operation's stretch. Returns the arm's seconds so far."""
        _move_to(core)
        stretches = self._stretches.values()
        if self._profiler:
            self._profiler.start()
        for stretch in stretches:
            stretch.take_turn(length)
        unbroken = any(stretch.must_not_wait for stretch in stretches)
        for stretch in stretches if unbroken else ():
            stretch.run_to_its_end()
        if self._profiler:
            self._profiler.stop()
        seconds = sum(stretch.seconds for stretch in stretches)
        if unbroken or any(stretch.is_full() for stretch in stretches):
            return seconds, "over"
        return seconds, "wanting" if any(s.wants_more() for s in stretches) else "willing"

    def finish(self) -> None:
        for sampler in self._samplers:
            stretch = self._stretches.get(sampler)
            self._enter(sampler).record(stretch.findings() if stretch else None)
            if sampler.operation.finish:
                sampler.operation.finish(sampler.times(), sampler.blocks)
        if self._profiler:
            every = [sampler.times() for sampler in self._samplers]
            seconds = sum(sum(times) / len(times) for times in every)
            self._trials[0].note("profile", self._profiler.findings(seconds))

    def _make_profiler(self) -> Profiler | None:
        """None unless the operations are Python calls. Several count as one call of each."""
        if not all(sampler.operation.call for sampler in self._samplers):
            return None
        if os.name != "posix":
            self._trials[0].note("profile", "this system has no timer signal to sample by")
            return None
        from benchctl_worker.timing.profiler import Profiler

        return Profiler()

    def _enter(self, sampler: Sampler) -> Sampler:
        self.arm = sampler.trial.arm
        if not self._stretch_seconds:
            (gc.enable if sampler.trial.params.get("gc") else gc.disable)()
        return sampler


def _sampler(trial: Trial, operation: Operation, stretch: float | None) -> Sampler:
    if operation.block_seconds:
        from benchctl_worker.timing.long_blocks import LongBlocks

        return LongBlocks(trial, operation, max(operation.block_seconds, stretch or 0))
    return (SelfMeasured if operation.sample else Timed)(trial, operation)


def _move_to(core: int) -> None:
    """Cores differ in speed, so all arms start their turns on the same one. They may leave it."""
    if sys.platform == "linux":
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {sorted(allowed)[core % len(allowed)]})
        os.sched_setaffinity(0, allowed)


def _pin(core: int | None) -> None:
    if core is None:
        return
    if sys.platform != "linux":
        raise Failure("this system cannot pin a process to a core", "Leave `pin` out.")
    allowed = os.sched_getaffinity(0)
    if core not in allowed:
        cores = ", ".join(map(str, sorted(allowed)))
        raise Failure(f"cannot pin to core {core}", f"Set `pin` to one of: {cores}.")
    os.sched_setaffinity(0, {core})
