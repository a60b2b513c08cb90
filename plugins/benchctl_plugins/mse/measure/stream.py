"""A socket that encrypts what is written to it and decrypts what is read."""

from __future__ import annotations

import socket
import time

from .ciphers import Transform
from .keys import HandshakeError


class Stream:
    """A socket that encrypts what it sends and decrypts what it receives."""

    def __init__(
        self,
        sock: socket.socket,
        encrypt: Transform | None = None,
        decrypt: Transform | None = None,
        unread: bytes = b"",
    ) -> None:
        self.socket = sock
        self._encrypt = encrypt
        self._decrypt = decrypt
        self._unread = unread
        #: Of a connection that this end dialled: the seconds of TCP's own handshake, and what
        #: the peer's greeting offered.
        self.round_trip = 0.0
        self.peer_has_extensions = False

    def write(self, data: bytes) -> None:
        self.socket.sendall(self._encrypt(data) if self._encrypt else data)

    def read(self, limit: int) -> bytes:
        """Between one byte and `limit`."""
        if self._unread:
            data, self._unread = self._unread[:limit], self._unread[limit:]
            return data
        data = self.socket.recv(limit)
        if not data:
            raise HandshakeError("the peer closed the connection")
        return self._decrypt(data) if self._decrypt else data

    def read_before(self, deadline: float, limit: int) -> bytes:
        """`deadline` is on `time.monotonic`, so a peer cannot put it off by trickling bytes."""
        if not self._unread:
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                raise socket.timeout
            self.socket.settimeout(remaining)
        return self.read(limit)

    def read_exactly(self, deadline: float, count: int) -> bytes:
        data = b""
        while len(data) < count:
            data += self.read_before(deadline, count - len(data))
        return data

    def close(self) -> None:
        self.socket.close()
