"""The timing engine: arms take turns in random order, so that noise hits all alike.

A turn is a short block of calls, or part of a sustained stretch. Arms that share a process are
interleaved from within it. Otherwise the controller runs this module, so that no arm is favoured
by being the one that never waits.
"""

from __future__ import annotations

from time import perf_counter

from benchctl_worker.timing.samplers import BLOCK_SECONDS, SHORT_CALL, calls_per_block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Protocol, TypeVar

    class Arms(Protocol):
        """The arms of one process: `LocalArms`, which explains each method, or a stand-in."""

        def prepare(self) -> Any: ...
        def run_blocks(self, index: int, calls: int, blocks: int) -> None: ...
        def round_trip(self) -> float: ...
        def take_turn(self, length: float, core: int) -> Any: ...
        def finish(self) -> None: ...

    Item = TypeVar("Item")
    Processes = Sequence[Arms]

ROUNDS = 16
#: Between processes a block is noisier, and to wake an arm takes longer than a short block.
BLOCKS_APART = 2
#: Slow operations get fewer rounds: more processes say more than more blocks do.
SECONDS_PER_ARM = 0.05
#: A turn of a sustained stretch. Behind a slow link it is longer, as each is asked for.
TURN_SECONDS, LONGEST_TURN = 0.004, 0.05


def give_turns(processes: Processes, seed: int, stretch: float | None) -> None:
    """Takes one trial of every arm: a sustained stretch, or else short blocks."""
    (sustain if stretch else interleave)(processes, seed)


def interleave(processes: Processes, seed: int) -> None:
    """Gives every operation short blocks, a turn of each in every round."""
    slots: list[tuple[Arms, int, float | None, float, int | None]] = [
        (arms, index, cost, seconds, iterations)
        for arms in processes
        for index, (cost, seconds, iterations) in enumerate(arms.prepare())
    ]
    sizes = block_sizes([slot[2] for slot in slots], max(slot[3] for slot in slots))
    counted = [iterations for *_, iterations in slots if iterations]
    are_short = all(cost and max(cost, seconds) < SHORT_CALL for _, _, cost, seconds, _ in slots)
    rounds, blocks = ROUNDS, 1
    if counted:
        rounds = min(ROUNDS, *counted)
    elif len(processes) > 1 and are_short:
        blocks = BLOCKS_APART
    elif len(processes) > 1:
        rounds *= BLOCKS_APART
    shuffle = shuffler(seed)
    started = perf_counter()
    for number in range(rounds):
        for slot in shuffle(list(range(len(slots)))):
            arms, index, _, _, iterations = slots[slot]
            calls = sizes[slot]
            if iterations:
                calls = iterations // rounds + (number < iterations % rounds)
            arms.run_blocks(index, calls, blocks)
        if not counted and perf_counter() - started > SECONDS_PER_ARM * len(slots):
            break
    for arms in processes:
        arms.finish()


def sustain(processes: Processes, seed: int) -> None:
    """Gives turns to each arm's stretch until none wants more, keeping their times level."""
    for arms in processes:
        arms.prepare()
    length = min(LONGEST_TURN, max(TURN_SECONDS, processes[0].round_trip()))
    seconds = dict.fromkeys(processes, 0.0)
    wanting, shuffle = set(processes), shuffler(seed)
    while wanting:
        arms = min(shuffle(list(seconds)), key=seconds.__getitem__)
        seconds[arms], state = arms.take_turn(length, seed)
        if state == "wanting":
            wanting.add(arms)
        else:
            wanting.discard(arms)
        if state == "over":
            del seconds[arms]
            arms.finish()
    for arms in seconds:
        arms.finish()


def block_sizes(costs: list[float | None], seconds: float = BLOCK_SECONDS) -> list[int]:
    """Calls per block. Arms of similar cost get the same number, so that it cannot bias them."""
    sizes = []
    for cost in costs:
        if cost is None:
            sizes.append(1)
            continue
        typical = max(other for other in costs if other is not None and other <= 1.5 * cost)
        sizes.append(calls_per_block(typical, seconds))
    return sizes


def shuffler(seed: int) -> Callable[[list[Item]], list[Item]]:
    # The generator under `random`, which itself takes milliseconds to import.
    from _random import Random

    draw = Random(seed).random
    return lambda items: sorted(items, key=lambda _: draw())
