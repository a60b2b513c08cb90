"""The wire format between controller, agent and worker.

A frame is a magic number, two lengths, a checksum, a JSON header and a binary payload. Every
worker imports this module as it starts, so it imports as little as it can.
"""

from __future__ import annotations

import json
import os
import struct
import sys
from binascii import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, BinaryIO

    Frame = tuple[Any, bytes]

# Neither is valid UTF-8, so no banner or log line can contain one.
START = b"\xffbenchctl frames 1\xfe"
MAGIC = b"\xfeBC\xff"
MAX_HEADER = 16 << 20
MAX_PAYLOAD = 512 << 20
MAX_STRAY = 1 << 20
_SIZES = struct.Struct("!III")


class ProtocolError(Exception):
    """What was read, or was about to be written, is not a valid frame."""


def encode_frame(header: Mapping[str, Any], payload: bytes = b"") -> bytes:
    text = json.dumps(header, separators=(",", ":")).encode()
    _check_sizes(len(text), len(payload))
    sizes = _SIZES.pack(len(text), len(payload), crc32(payload, crc32(text)))
    return b"".join((MAGIC, sizes, text, payload))


def write_frame(stream: BinaryIO, header: Mapping[str, Any], payload: bytes = b"") -> None:
    """One write to a buffered stream, so threads may share it."""
    stream.write(encode_frame(header, payload))
    stream.flush()


def read_frame(stream: BinaryIO, on_stray: Callable[[bytes], None] | None = None) -> Frame | None:
    """The next frame of a buffered stream, or None if the input ends, even within a frame.

    Bytes between frames are an error, unless `on_stray` takes them.
    """
    if not _skip_to(stream, MAGIC, on_stray):
        return None
    sizes = stream.read(_SIZES.size)
    if len(sizes) < _SIZES.size:
        return None
    header_size, payload_size, checksum = _SIZES.unpack(sizes)
    _check_sizes(header_size, payload_size)
    text, payload = stream.read(header_size), stream.read(payload_size)
    if len(text) < header_size or len(payload) < payload_size:
        return None
    if crc32(payload, crc32(text)) != checksum:
        raise ProtocolError("a message was damaged on its way")
    try:
        header = json.loads(text)
    except (ValueError, RecursionError):
        raise ProtocolError("a message is not JSON") from None
    if not isinstance(header, dict):
        raise ProtocolError("a message is not a JSON object")
    return header, payload


def skip_to_start(stream: BinaryIO, on_stray: Callable[[bytes], None] = lambda _: None) -> bool:
    """Reads past what was printed before `claim_stdio`. False if the input ended first."""
    return _skip_to(stream, START, on_stray)


def claim_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Takes stdin and stdout for frames. Whatever prints from now on, even C, goes to stderr."""
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null = os.open(os.devnull, os.O_RDONLY)
    os.dup2(null, 0)
    os.close(null)
    os.dup2(2, 1)
    if sys.platform == "win32":
        import msvcrt

        for stream in (reader, writer):
            msvcrt.setmode(stream.fileno(), os.O_BINARY)
    for text in (sys.stdout, sys.stderr):
        if hasattr(text, "reconfigure"):  # it is read as UTF-8, whatever the system's code page
            text.reconfigure(encoding="utf-8", errors="backslashreplace")
    writer.write(START)
    writer.flush()
    return reader, writer


def _check_sizes(header: int, payload: int) -> None:
    for size, limit in ((header, MAX_HEADER), (payload, MAX_PAYLOAD)):
        if size > limit:
            raise ProtocolError(f"a message of {size} bytes is over the limit of {limit >> 20} MiB")


def _skip_to(stream: BinaryIO, marker: bytes, on_stray: Callable[[bytes], None] | None) -> bool:
    seen = bytearray(stream.read(len(marker)))
    if seen == marker:
        return True
    if on_stray is None:
        if marker.startswith(seen):
            return False
        raise ProtocolError(f"expected a message, and got {bytes(seen)!r}")
    while not seen.endswith(marker):
        byte = stream.read(1)
        if not byte:
            if seen:
                on_stray(bytes(seen))
            return False
        seen += byte
        if len(seen) > MAX_STRAY:
            raise ProtocolError(f"over {MAX_STRAY >> 20} MiB of output came instead of a message")
    on_stray(bytes(seen[: -len(marker)]))
    return True
