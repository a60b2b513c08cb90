"""The few BitTorrent messages that the scenarios exchange."""

from __future__ import annotations

import os
import struct

from .keys import HandshakeError

# BitTorrent's own handshake is called the greeting here, to tell it from that of MSE.
GREETING_PREFIX = b"\x13BitTorrent protocol"
GREETING_BYTES = 68
INTERESTED = struct.pack(">IB", 1, 2)
BLOCK_BYTES = 16 * 1024
PIECE_BYTES = 16 * BLOCK_BYTES
LONGEST_MESSAGE = 2**20
#: The reserved bytes of a greeting that offers the extension protocol (BEP 10).
_EXTENSIONS = bytes([0, 0, 0, 0, 0, 0x10, 0, 0])

_PIECE_HEADER = struct.Struct(">IBII")
_PIECE_ID = 7
PIECE_HEADER_BYTES = _PIECE_HEADER.size


def greeting(info_hash: bytes, extensions: bool = False) -> bytes:
    reserved = _EXTENSIONS if extensions else bytes(8)
    return GREETING_PREFIX + reserved + info_hash + b"-bc0001-" + os.urandom(12)


def offers_extensions(received: bytes) -> bool:
    return bool(received[len(GREETING_PREFIX) + 5] & _EXTENSIONS[5])


def check_greeting(received: bytes, info_hash: bytes) -> None:
    if not received.startswith(GREETING_PREFIX):
        raise HandshakeError("the peer sent no BitTorrent handshake")
    if received[28:48] != info_hash:
        raise HandshakeError("the peer named another info hash")


def piece_header(piece: int, offset: int) -> bytes:
    """What precedes one block in a piece message."""
    return _PIECE_HEADER.pack(PIECE_HEADER_BYTES - 4 + BLOCK_BYTES, _PIECE_ID, piece, offset)
