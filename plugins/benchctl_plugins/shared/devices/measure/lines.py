"""From the bytes of a serial port to lines, and between lines and checksummed records."""

from __future__ import annotations

import re
import zlib
from collections.abc import Mapping
from typing import NamedTuple

#: What the ports have as BENCH_BAUD: the most that a CP2102 adapter can.
FIRMWARE_BAUD = 921_600
#: The default of `baud`, at which the firmware is looked for at FIRMWARE_BAUD too.
FAST_BAUD = 2_000_000
LONGEST_LINE = 16384
DAMAGE = "\N{REPLACEMENT CHARACTER}"

TAG_SIZE = 16
# What stands around a sample's data, with ids and numbers as long as they come in practice.
_FRAME = len("$abcd12 sample n=1234567 push=12345 data=*12345678\n")
_SEAL_FIELD = len(" seal=1234567")
_SUM = len("sum=4294967295") - len("data=")

_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_RECORD = re.compile(r"\$([^$*\s]+ [^$*]+)\*([0-9a-f]{8})")


class LineRecord(NamedTuple):
    id: str
    kind: str
    fields: dict[str, str]


class LineSplitter:
    """Gives the same lines however the bytes were cut up on their way."""

    def __init__(self) -> None:
        self._pending = b""

    def feed(self, data: bytes) -> list[str]:
        lines = []
        pending, start = self._pending + data, 0
        while True:
            end = pending.find(b"\n", start, start + LONGEST_LINE)
            if end >= 0:
                lines.append(_text(pending[start:end]))
                start = end + 1
            elif len(pending) - start >= LONGEST_LINE:
                lines.append(_text(pending[start : start + LONGEST_LINE]) + DAMAGE)
                pending, start = DAMAGE.encode() + pending[start + LONGEST_LINE :], 0
            else:
                self._pending = pending[start:]
                return lines

    @property
    def unfinished(self) -> str:
        return _text(self._pending)


def _text(line: bytes) -> str:
    return line.decode("utf-8", "replace").strip("\r")


def printable(line: str) -> str:
    """Safe to show on a terminal."""
    text = _COLOURS.sub("", line).replace("\t", " ")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else DAMAGE for c in text)


def encode(identifier: str, kind: str, fields: Mapping[str, object]) -> bytes:
    words = [identifier, kind, *(f"{name}={value}" for name, value in fields.items())]
    body = " ".join(words).encode()
    return b"$%s*%08x\n" % (body, zlib.crc32(body))


def decode(line: str) -> list[LineRecord]:
    """The records in a line whose checksums hold, whatever stands around them."""
    records = []
    for body, checksum in _RECORD.findall(_COLOURS.sub("", line)):
        if zlib.crc32(body.encode()) == int(checksum, 16):
            identifier, kind, *words = body.split(" ")
            pairs = (word.partition("=") for word in words)
            records.append(LineRecord(identifier, kind, {name: value for name, _, value in pairs}))
    return records


def baud_needed(channels: int, rate: float, sealed: bool, sums: bool = False) -> float:
    """For a stream from benchctl's firmware. With `sums`, a checksum stands for each sample."""
    size = 4 * channels + (TAG_SIZE if sealed else 0)
    data = 4 * ((size + 2) // 3)
    line = _FRAME + (_SEAL_FIELD if sealed else 0) + (min(data, _SUM) if sums else data)
    return 10 * line * rate  # a start bit, eight data bits and a stop bit
