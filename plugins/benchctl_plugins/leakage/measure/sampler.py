"""Times one call on two classes of input, so that nothing but the input's value tells them apart.

Each precaution here removes a known source of false alarms: the classes come in random order,
every input is an object of its own, and all are made before the clock starts.
"""

from __future__ import annotations

import gc
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

#: The calls of each class in a turn, and the seconds that they should not outlast.
BATCH, BATCH_SECONDS = 500, 0.25
WARMUP = 20


@dataclass(frozen=True)
class Subject:
    """A call under test, and the makers of its two classes of input."""

    call: Callable[[Any], object]
    fixed: Callable[[], bytes]
    random: Callable[[], bytes]
    #: Turns an input into the call's argument, such as a key object. It is not timed.
    load: Callable[[bytes], Any] = bytes

    def null(self) -> Subject:
        """The same call with two classes that do not differ."""
        return Subject(self.call, self.random, self.random, self.load)


def sample(
    subjects: Sequence[Subject],
    count: int,
    order: random.Random,
    must_stop: Callable[[], bool] = bool,
    batch: int = BATCH,
) -> list[tuple[list[int], list[int]]]:
    """For each subject, `count` times in ns of either class. The subjects take turns."""
    times: list[tuple[list[int], list[int]]] = [([], []) for _ in subjects]
    for done in range(0, count, batch):
        if done and must_stop():
            break
        for subject, classes in zip(subjects, times):
            labels = [0, 1] * min(batch, count - done)
            order.shuffle(labels)
            # The first calls after the preparation run cold, and are thrown away.
            lead = [order.getrandbits(1) for _ in range(WARMUP)]
            measured = _time_each(subject.call, _arguments(subject, lead + labels))
            for label, elapsed in zip(labels, measured[WARMUP:]):
                classes[label].append(elapsed)
    return times


def batch_size(subject: Subject) -> int:
    """Slow calls come in smaller batches, so that a trial can end in time."""
    cost = min(_time_each(subject.call, _arguments(subject, [0, 1, 0]))) / 1e9
    return max(WARMUP, min(BATCH, int(BATCH_SECONDS / max(cost, 1e-9))))


def _arguments(subject: Subject, labels: Sequence[int]) -> list[Any]:
    makers = subject.fixed, subject.random
    made = [makers[label]() for label in labels]
    # Copied in one pass, so that where an input lies in memory owes nothing to how it was made.
    copies = [bytes(memoryview(each)) for each in made]
    return [subject.load(each) for each in copies]


def _time_each(call: Callable[[Any], object], arguments: Sequence[Any]) -> list[int]:
    clock = time.perf_counter_ns
    times = [0] * len(arguments)
    collecting = gc.isenabled()
    gc.disable()
    try:
        for index, argument in enumerate(arguments):
            start = clock()
            call(argument)
            times[index] = clock() - start
    finally:
        if collecting:
            gc.enable()
    return times


def clock_step() -> int:
    """The least time in ns that two readings differ by, which the clock's tick cannot exceed."""
    clock, steps = time.perf_counter_ns, []
    for _ in range(200):
        first = second = clock()
        while second == first:
            second = clock()
        steps.append(second - first)
    return min(steps)
