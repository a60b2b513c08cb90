"""What the timed scenarios share: varied inputs, and the noise floor."""

from __future__ import annotations

import hashlib
import itertools
import os
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from benchctl_worker import Operation, Trial

Input = TypeVar("Input")

FLOOR_BYTES = 1024
MOST_MESSAGE_BYTES = 32 * 2**20


def messages(trial: Trial) -> Callable[[], bytes]:
    """A different message for each call, unless they are too large to hold."""
    size, calls = trial.params["message_size"], trial.params["iterations"]
    count = max(2, min(calls + 16, 100_000, MOST_MESSAGE_BYTES // size))
    return itertools.cycle([os.urandom(size) for _ in range(count)]).__next__


def varied(make: Callable[[], Input]) -> Callable[[], Input]:
    """Goes round 64 inputs, or as many as a slow algorithm makes in half a second."""
    made, until = [make()], time.perf_counter() + 0.5
    while len(made) < 2 or (len(made) < 64 and time.perf_counter() < until):
        made.append(make())
    return itertools.cycle(made).__next__


def record_sizes(trial: Trial, sizes: Mapping[str, int]) -> None:
    for name, size in sizes.items():
        trial.record(f"{name}_size", size, exact=True)


def with_floor(trial: Trial, operation: Operation) -> list[Operation]:
    """The operation, and AES-256-GCM on 1 KiB for the engine to interleave with it."""
    data = os.urandom(FLOOR_BYTES)
    try:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM
    except ImportError:  # the user's own Python need not have it
        trial.note("floor", "SHA-256")
        return [operation, Operation(hashlib.sha256, args=[data], metric="floor")]
    encrypt = AESGCM(os.urandom(32)).encrypt
    return [operation, Operation(encrypt, args=[os.urandom(12), data, None], metric="floor")]
