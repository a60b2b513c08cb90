"""The host's side of the firmware's line protocol."""

from __future__ import annotations

import base64
import contextlib
import itertools
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from benchctl_worker import Failure

from .lines import LineRecord, decode, encode
from .monitor import Monitor

PROTOCOL = "1"
LONGEST_COMMAND = 320


class Batch(NamedTuple):
    calls: int
    cost: int  # instructions or cycles, without those of an empty batch
    result: int
    seconds: float  # as the host saw it, with the time on the line
    checked: bool  # the firmware is new enough to say which arguments were read


class FirmwareClient:
    """The host's end of the line protocol of benchctl's firmware."""

    def __init__(
        self, monitor: Monitor, timeout: float, retune: Callable[[], None] = lambda: None
    ) -> None:
        """`retune` is called whenever a greeting goes unanswered, to try another speed."""
        self.monitor = monitor
        self.timeout = timeout
        # A board may still be answering an earlier process, whose ids must not look like ours.
        prefix = os.urandom(2).hex()
        self._ids = (f"{prefix}{number:x}" for number in itertools.count())
        self.hello = self._greet(retune)
        monitor.running = True
        self.emulated = "ticks_per_instruction" in self.hello
        self._ticks_per_count = float(self.hello.get("ticks_per_instruction", 1))

    def count(self, ticks: str) -> int:
        """Cycles on a board, and instructions in QEMU."""
        return round(int(ticks) / self._ticks_per_count)

    def keystream(self, rounds: int, key: bytes, nonce: bytes) -> bytes:
        fields = {"rounds": rounds, "key": key.hex(), "nonce": nonce.hex()}
        return base64.b64decode(self.ask("keystream", fields)["data"])

    def run(self, kernel: str, calls: int, arguments: Mapping[str, object]) -> Batch:
        start = time.monotonic()
        answer = self.ask("run", {"kernel": kernel, "calls": calls, **arguments})
        if calls and answer.get("unread"):
            raise _unread(kernel, arguments, answer)
        cost = self.count(answer["ticks"]) - self.count(answer["empty"])
        seconds = time.monotonic() - start
        return Batch(calls, cost, int(answer["result"]), seconds, "unread" in answer)

    def ask(self, command: str, fields: Mapping[str, object]) -> dict[str, str]:
        answer = self._try(command, fields, resend_after=self.timeout / 3)
        if answer is None:
            raise self.monitor.failure(
                f"The device did not answer `{command}` within {self.timeout:g} s.",
                "If the work takes that long, raise `timeout`. Otherwise check the cable.",
            )
        return answer

    def send(self, command: str, fields: Mapping[str, object], identifier: str = "") -> str:
        identifier = identifier or next(self._ids)
        line = encode(identifier, command, fields)
        if any(re.search(r"[^!-~]|[$*]", f"{name}{value}") for name, value in fields.items()):
            raise Failure(
                f"An argument of `{command}` has a character that the protocol cannot carry.",
                "Use ASCII without spaces, `$` and `*`.",
            )
        if len(line) > LONGEST_COMMAND:
            raise Failure(
                f"The command `{command}` has {len(line)} bytes; the firmware takes "
                f"{LONGEST_COMMAND}.",
                "Pass fewer or shorter arguments.",
            )
        self.monitor.write(line)
        return identifier

    def answers(
        self, identifier: str, deadline: float
    ) -> Iterator[tuple[LineRecord | None, float]]:
        """The records that answer a command, with their arrival; None for a damaged one."""
        while (line := self.monitor.next_line(deadline)) is not None:
            records = decode(line.text)
            if not records and f"${identifier} " in line.text:
                yield None, line.arrival
            for record in records:
                if record.id == identifier and record.kind == "error":
                    raise self._refusal(record.fields["reason"].replace("_", " "))
                if record.id == identifier:
                    yield record, line.arrival

    def _refusal(self, reason: str) -> Failure:
        remedy = "Change the benchmark's parameters, or rebuild the firmware to suit them."
        if reason == "no such kernel":
            with contextlib.suppress(Failure):  # older firmware cannot list them
                names = self.ask("kernels", {})["names"].replace(",", ", ")
                remedy = f"Set `kernel` to one of {names}, or build yours in from `sources`."
        return Failure(f"The firmware refused: {reason}.", remedy)

    def _try(
        self,
        command: str,
        fields: Mapping[str, object],
        resend_after: float,
        before_resending: Callable[[], None] = lambda: None,
    ) -> dict[str, str] | None:
        identifier, deadline = next(self._ids), time.monotonic() + self.timeout
        while (now := time.monotonic()) < deadline:
            self.send(command, fields, identifier)
            for record, _ in self.answers(identifier, min(deadline, now + resend_after)):
                if record is None:
                    break
                # A port that echoes sends the command back, with a checksum that holds.
                if record.kind == command and record.fields.keys() - fields.keys():
                    return record.fields
            before_resending()
        return None

    def _greet(self, retune: Callable[[], None]) -> dict[str, str]:
        hello = self._try("hello", {}, resend_after=0.25, before_resending=retune)
        if hello is None:
            raise self.monitor.failure(
                f"No benchctl firmware answered on {self.monitor.port.url} "
                f"within {self.timeout:g} s.",
                "Flash it (see `benchctl firmware --help`), and set `baud` to the firmware's. "
                "A CP2102 adapter goes no faster than 921600.",
            )
        if hello.get("protocol") != PROTOCOL:
            raise Failure(
                f"The firmware speaks protocol {hello.get('protocol')}, not {PROTOCOL}.",
                "Write it out again with `benchctl firmware`, and flash it.",
            )
        return hello


def _unread(kernel: str, arguments: Mapping[str, object], answer: Mapping[str, str]) -> Failure:
    name = answer["unread"].split(",")[0]
    lacked = [wanted for wanted in dict.fromkeys(answer["lacked"].split(",")) if wanted]
    if name in lacked:
        return Failure(
            f"The kernel {kernel} cannot read '{arguments[name]}' as its argument `{name}`.",
            "bench_number takes decimal digits, up to 4294967295, and no unit. "
            "bench_hex takes pairs of 0-9 and a-f, as many as fit its buffer.",
        )
    remedy = "Take it out of `args`, or read it in the kernel's setup."
    if lacked:
        remedy = f"Correct it in `args`. The kernel looked in vain for: {', '.join(lacked)}."
    return Failure(f"The kernel {kernel} never read its argument `{name}`.", remedy)
