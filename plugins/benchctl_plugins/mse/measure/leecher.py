"""Downloads from any BitTorrent client, by the peer wire protocol (BEP 3, 9 and 10)."""

from __future__ import annotations

import hashlib
import socket
import struct
from collections import deque
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import Any

from .keys import HandshakeError
from .stream import Stream
from .torrents import MALFORMED, Torrent, decode, encode
from .wire import BLOCK_BYTES, INTERESTED, LONGEST_MESSAGE

CHOKE, UNCHOKE, HAVE, BITFIELD, REQUEST, PIECE, EXTENDED = 0, 1, 4, 5, 6, 7, 20
#: Our number for the messages that carry a torrent's metadata, and their kinds.
METADATA, ASK, DATA = 1, 0, 1
#: The requests that are kept open: what BEP 10 calls usual, and the most if a client allows more.
USUAL_REQUESTS, MOST_REQUESTS = 250, 1000
#: Clients choose whom to serve every 10 s, and a newcomer every 30 s.
UNCHOKE_SECONDS = 35.0
#: Clients send in bursts, but no cipher takes this long over one block.
STALL_SECONDS = 0.05
MOST_METADATA = 2**26
_READ_BYTES = 2**20
_REQUEST, _BLOCK = struct.Struct(">IBIII"), struct.Struct(">II")


class NoMetadata(HandshakeError):
    """The client does not send a torrent's piece hashes."""


class Leecher:
    """One connection to a seed, after the handshakes. `patience` is for each of its answers."""

    def __init__(self, stream: Stream, patience: float) -> None:
        self._stream, self._patience = stream, patience
        self._buffer, self._at = memoryview(b""), 0
        self._is_choked = True
        self._bitfield, self._announced = b"", set[int]()
        self._extensions: dict[bytes, Any] | None = None
        #: The seconds that passed in long waits for a block that had been asked for.
        self.stalled = 0.0
        if stream.peer_has_extensions:
            self._send_extended(0, {b"m": {b"ut_metadata": METADATA}})
        stream.write(INTERESTED)

    def fetch_torrent(self, info_hash: bytes) -> Torrent:
        """Asks the client for the torrent's piece hashes, as a magnet link does."""
        deadline = monotonic() + self._patience
        while self._stream.peer_has_extensions and self._extensions is None:
            self._next(deadline)
        try:
            offer: Any = self._extensions
            number, size, info = offer[b"m"][b"ut_metadata"], offer[b"metadata_size"], b""
            while number and len(info) < size <= MOST_METADATA:
                info += self._metadata_block(number, len(info) // BLOCK_BYTES)
            if (torrent := Torrent.of(info)).info_hash == info_hash:
                return torrent
        except MALFORMED:
            pass
        raise NoMetadata("the client did not send that torrent's piece hashes")

    def _metadata_block(self, number: int, index: int) -> bytes:
        self._send_extended(number, {b"msg_type": ASK, b"piece": index})
        deadline = monotonic() + self._patience
        while True:
            kind, body = self._next(deadline)
            if kind == EXTENDED and body[0] == METADATA:
                header, end = decode(bytes(body), 1)
                if header[b"msg_type"] != DATA or end == len(body):
                    raise ValueError("it refused")
                return bytes(body[end:])

    def wait_to_be_served(self) -> None:
        seconds = max(self._patience, UNCHOKE_SECONDS)
        deadline = monotonic() + seconds
        try:
            while self._is_choked:
                self._next(deadline)
        except socket.timeout:
            raise HandshakeError(f"the peer kept us choked for {seconds:g} s") from None

    def has(self, piece: int) -> bool:
        byte = self._bitfield[piece // 8 : piece // 8 + 1] or b"\0"
        return bool(byte[0] & (0x80 >> piece % 8)) or piece in self._announced

    def download(self, torrent: Torrent, pieces: Sequence[int]) -> Iterator[int]:
        """Yields the bytes of each piece once it has passed its hash check."""
        blocks = (
            (piece, offset, min(BLOCK_BYTES, torrent.size(piece) - offset))
            for piece in pieces
            for offset in range(0, torrent.size(piece), BLOCK_BYTES)
        )
        wanted, asked = deque(blocks), dict[tuple[int, int], int]()
        arrived: dict[int, dict[int, memoryview]] = {}
        deadline, latest = monotonic() + self._patience, monotonic()
        while wanted or asked:
            self._ask(wanted, asked)
            kind, body = self._next(deadline)
            if kind == CHOKE:  # which drops what was asked for
                wanted.extendleft((*block, size) for block, size in reversed(asked.items()))
                asked.clear()
                self.wait_to_be_served()
                deadline = monotonic() + self._patience
            if kind != PIECE or len(body) < _BLOCK.size:
                continue
            piece, offset = _BLOCK.unpack_from(body)
            if asked.pop((piece, offset), None) is None:
                continue
            gap, latest = monotonic() - latest, monotonic()
            deadline = latest + self._patience
            self.stalled += gap if gap > STALL_SECONDS else 0.0
            own = arrived.setdefault(piece, {})
            own[offset] = body[_BLOCK.size :]
            if len(own) * BLOCK_BYTES >= torrent.size(piece):
                digest = hashlib.sha1()
                for at in sorted(arrived.pop(piece)):
                    digest.update(own[at])
                if digest.digest() != torrent.hash(piece):
                    raise HandshakeError(f"piece {piece} failed its hash check")
                yield torrent.size(piece)

    def _ask(self, wanted: deque[tuple[int, int, int]], asked: dict[tuple[int, int], int]) -> None:
        """Tops the open requests up, many in one write."""
        allowed = (self._extensions or {}).get(b"reqq")
        most = min(allowed, MOST_REQUESTS) if isinstance(allowed, int) else USUAL_REQUESTS
        most = max(1, most - 1)  # some drop the request that fills their queue
        if wanted and len(asked) <= most * 7 // 8:
            batch = [wanted.popleft() for _ in range(min(len(wanted), most - len(asked)))]
            asked.update(((piece, offset), size) for piece, offset, size in batch)
            self._stream.write(b"".join(_REQUEST.pack(13, REQUEST, *block) for block in batch))

    def _next(self, deadline: float) -> tuple[int | None, memoryview]:
        """The next message's kind and body. What it says of the client's state is kept."""
        length = int.from_bytes(self._take(4, deadline), "big")
        if length > LONGEST_MESSAGE:
            raise HandshakeError("the peer's messages are garbled, as by a wrong cipher")
        message = self._take(length, deadline)
        kind, body = message[0] if length else None, message[1:]
        if kind in (CHOKE, UNCHOKE):
            self._is_choked = kind == CHOKE
        elif kind == BITFIELD:
            self._bitfield = bytes(body)
        elif kind == HAVE:
            self._announced.add(int.from_bytes(body, "big"))
        elif kind == EXTENDED and len(body) and body[0] == 0:
            try:
                self._extensions = dict(decode(bytes(body), 1)[0].items())
            except MALFORMED:
                raise HandshakeError("the peer's extension handshake is garbled") from None
        return kind, body

    def _take(self, count: int, deadline: float) -> memoryview:
        while len(self._buffer) - self._at < count:
            rest = self._buffer[self._at :]
            # Only the message that two reads share is copied.
            limit = count - len(rest) if len(rest) else _READ_BYTES
            more = self._stream.read_before(deadline, limit)
            self._buffer, self._at = memoryview(bytes(rest) + more if len(rest) else more), 0
        self._at += count
        return self._buffer[self._at - count : self._at]

    def _send_extended(self, number: int, fields: dict[bytes, Any]) -> None:
        message = bytes([EXTENDED, number]) + encode(fields)
        self._stream.write(len(message).to_bytes(4, "big") + message)
