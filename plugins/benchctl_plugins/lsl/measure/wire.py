"""What both roles agree on: the samples, how they travel, and the key."""

from __future__ import annotations

import random
import struct
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, NamedTuple

from benchctl_worker import Trial, Turn

from .sealing import COUNTER_SIZE, TAG_SIZE, KeyExchange, Padding, Sealing

#: Each format's `struct` code, how many whole numbers from 0 up it holds exactly, and how many
#: channels a sequence number takes.
FORMATS = {
    "float32": ("f", 2**24, 2),
    "double64": ("d", 2**53, 1),
    "int8": ("b", 2**7, 4),
    "int16": ("h", 2**15, 2),
    "int32": ("i", 2**31, 1),
    "string": ("16s", 10**9, 1),
}
#: Seconds: the longest sustained stretch unless `sustain` is set, and what goes before it.
STRETCH, STRETCH_LEAD_IN = 5.0, 0.02
_MARKER = "marker "


class Burst(NamedTuple):
    """The samples of one turn, by their sequence numbers."""

    turn: Turn
    start: int
    first_counted: int
    end: int

    @property
    def counted(self) -> int:
        return self.end - self.first_counted


class Wire:
    """The shape of a trial's samples and frames, and how many there are."""

    def __init__(self, params: dict[str, Any]) -> None:
        self.channels: int = params["channels"]
        self.chunk: int = params["chunk"]
        self.rate: float = params["rate"]
        self._params = params
        #: How many samples the bursts so far hold, and how many of those count towards `duration`.
        self.total = self._in_turns = 0
        code, self._limit, digits = FORMATS[params["format"]]
        # The sequence number rides in the first channels, so a plain sample needs no extra one.
        self.digits = min(self.channels, digits)
        self._modulus: int = self._limit**self.digits
        self.is_text: bool = params["format"] == "string"
        self.is_irregular: bool = params.get("irregular", False)
        kind: Callable[[int], Any] = _marker if self.is_text else float if code in "fd" else int
        self._values = [kind(channel % 100) for channel in range(self.channels)]
        # Frames travel as int32, since float channels alter some bit patterns.
        sample = struct.Struct(
            f"<{code * self.channels}" if self.is_text else f"<{self.channels}{code}"
        )
        self._sample = struct.Struct(f"{sample.format}{-sample.size % 4}x")
        self.frame = struct.Struct(f"<{(COUNTER_SIZE + self._sample.size + TAG_SIZE) // 4}i")
        self.framed: bool = params["security"] != "none"
        self.stream_format = "int32" if self.framed else params["format"]
        self.stream_channels = self.frame.size // 4 if self.framed else self.channels

    def next_burst(self, turn: Turn) -> Burst:
        """The samples of a turn. Each role works this out alike."""
        warmup, duration = self._params["warmup"], self._params["duration"]
        if turn.is_short:
            lead_in = self._samples(turn.lead_in, 1)
            counted = self._samples(turn.seconds - turn.lead_in, 2)
            self._in_turns += lead_in + counted
            if not turn.number:
                lead_in = max(lead_in, self._samples(warmup, 0))
        elif turn.kind == "stretch":
            lead_in = self._samples(min(warmup, STRETCH_LEAD_IN), 1)
            counted = self._samples(self._params.get("sustain") or min(duration, STRETCH), 3)
        else:
            lead_in, counted = self._samples(warmup, 0), self._samples(duration, 3)
        start, self.total = self.total, self.total + lead_in + counted
        return Burst(turn, start, start + lead_in, self.total)

    def has_streamed_enough(self) -> bool:
        return self._in_turns >= self._samples(self._params["duration"], 3)

    def _samples(self, seconds: float, fewest_chunks: int) -> int:
        return max(fewest_chunks, round(seconds * self.rate / self.chunk)) * self.chunk

    def create(self, number: int) -> list[Any]:
        values = self._values.copy()
        if self.is_text:
            values[0] = _marker(number)
            return values
        for digit in range(self.digits):
            number, values[digit] = divmod(number, self._limit)
        return values

    def pack(self, values: list[Any]) -> bytes:
        return self._sample.pack(*(map(str.encode, values) if self.is_text else values))

    def unpack(self, sample: bytes) -> Sequence[Any]:
        values = self._sample.unpack(sample)
        return [value.decode() for value in values] if self.is_text else values

    def schedule(self, burst: Burst, seed: int) -> list[float]:
        """When each push of an irregular burst is due, in seconds from its start.

        The times are random, as a Poisson process's are. The first and the last that count are
        where a regular stream has them, so that the average rate is exact.
        """
        period, draw = self.chunk / self.rate, random.Random(seed + burst.start).uniform
        first, last = (burst.first_counted - burst.start, burst.end - burst.start - self.chunk)
        first, last = first // self.chunk, last // self.chunk
        lead_in = [draw(0, first) for _ in range(first)]
        counted = [draw(first, last) for _ in range(first + 1, last)]
        return [period * time for time in sorted([*lead_in, first, *counted, last])]

    def number_of(self, values: Any, expected: int) -> int:
        """The sequence number in a plain sample: where it wraps, the next one that fits."""
        if self.is_text:
            return int(values[0].removeprefix(_MARKER))
        number = 0
        for digit in reversed(range(self.digits)):
            number = number * self._limit + int(values[digit])
        if self._modulus < self.total:
            return expected + (number - expected) % self._modulus
        return number


def _marker(number: int) -> str:
    return f"{_MARKER}{number:09}"


def agree(trial: Trial, peer: str) -> Padding | Sealing | None:
    """How frames are made. For sealing, this is the key exchange."""
    if trial.params["security"] != "chacha20-poly1305":
        return Padding() if trial.params["security"] == "padded" else None
    exchange = KeyExchange(trial.role, trial.token)
    trial.send(peer, exchange.identity.hex())
    identity = bytes.fromhex(trial.receive(peer))
    # Only the work is timed: the messages go by way of the controller, not over the link.
    started = perf_counter()
    offer = exchange.offer()
    work = perf_counter() - started
    trial.send(peer, offer.hex())
    answer = bytes.fromhex(trial.receive(peer))
    started = perf_counter()
    key = exchange.accept(peer, identity, answer)
    work += perf_counter() - started
    if trial.role == "outlet":
        trial.send(peer, work)
    else:
        trial.record("handshake_time", work + trial.receive(peer))
    return Sealing(key)
