"""Sends piece messages down a stream, and checks them at the other end."""

from __future__ import annotations

import hashlib
import math
import random
from collections.abc import Callable, Iterator

from .keys import HandshakeError, sha1
from .link import PeerLink
from .stream import Stream
from .wire import BLOCK_BYTES, PIECE_BYTES, PIECE_HEADER_BYTES, piece_header

DISTINCT_PIECES = 7
_MESSAGE_BYTES = PIECE_HEADER_BYTES + BLOCK_BYTES
_MESSAGES_PER_READ = 48
_OFFSETS = range(0, PIECE_BYTES, BLOCK_BYTES)
#: In place of a piece, from a sender that has run out of time.
_NO_MORE = piece_header(2**32 - 1, 0)


class Content:
    """A torrent's data, which both ends can make: a few random pieces, over and over."""

    def __init__(self, size: int) -> None:
        self.pieces = math.ceil(size / PIECE_BYTES)
        generator = random.Random(0)
        self._distinct = [generator.randbytes(PIECE_BYTES) for _ in range(DISTINCT_PIECES)]
        self._hashes = [sha1(piece) for piece in self._distinct]

    def piece(self, index: int) -> bytes:
        return self._distinct[index % DISTINCT_PIECES]

    def hash(self, index: int) -> bytes:
        return self._hashes[index % DISTINCT_PIECES]


def send_pieces(
    stream: Stream,
    content: Content,
    bandwidth: float | None = None,
    count: int | None = None,
    must_stop: Callable[[], bool] = bool,
) -> int:
    """One write per piece message, for the first `count` pieces or else all. Returns how many."""
    link, count = PeerLink(bandwidth) if bandwidth else None, count or content.pieces
    for index in range(count):
        if index and must_stop():
            stream.write(_NO_MORE + bytes(BLOCK_BYTES))
            return index
        piece = memoryview(content.piece(index))
        for offset in _OFFSETS:
            if link:
                link.carry(_MESSAGE_BYTES)
            stream.write(piece_header(index, offset) + piece[offset : offset + BLOCK_BYTES])
    return count


def receive_pieces(stream: Stream, content: Content, pieces: range | None = None) -> Iterator[int]:
    """Yields the index of each piece once it has passed its hash check. Reads nothing beyond."""
    pieces = pieces or range(content.pieces)
    messages = _messages(stream, len(pieces) * len(_OFFSETS))
    for index in pieces:
        digest = hashlib.sha1()
        for offset in _OFFSETS:
            message = next(messages)
            if message[:PIECE_HEADER_BYTES] != piece_header(index, offset):
                if not offset and message[:PIECE_HEADER_BYTES] == _NO_MORE:
                    return
                raise HandshakeError(f"piece {index} has a damaged message header")
            digest.update(message[PIECE_HEADER_BYTES:])
        if digest.digest() != content.hash(index):
            raise HandshakeError(f"piece {index} failed its hash check")
        yield index


def _messages(stream: Stream, count: int) -> Iterator[memoryview]:
    partial = b""
    while count:
        # Asking for whole messages means that a read seldom leaves a part to be copied.
        wanted = min(count, _MESSAGES_PER_READ) * _MESSAGE_BYTES
        data = memoryview(partial + stream.read(wanted - len(partial)))
        whole = len(data) - len(data) % _MESSAGE_BYTES
        count -= whole // _MESSAGE_BYTES
        for start in range(0, whole, _MESSAGE_BYTES):
            yield data[start : start + _MESSAGE_BYTES]
        partial = bytes(data[whole:])
