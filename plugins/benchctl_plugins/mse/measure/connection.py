"""Drives the handshakes over TCP."""

from __future__ import annotations

import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from .keys import HandshakeError, KeyPair
from .protocol import Handshake, Initiator, Receiver
from .stream import Stream
from .wire import GREETING_BYTES, check_greeting, greeting, offers_extensions

_READ_BYTES = 4096


class Address(NamedTuple):
    """Resolved beforehand, so that no name lookup is timed."""

    family: socket.AddressFamily
    location: Any


def resolve(host: str, port: int) -> Address:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    # IPv4 first: `localhost` often yields ::1 as well, where fewer clients listen.
    family, _, _, _, location = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return Address(family, location)


def listen(host: str) -> socket.socket:
    address = resolve(host, 0)
    return socket.create_server(address.location, family=address.family)


class _QuickAckSocket(socket.socket):
    """Acknowledges before it waits, which frees a peer that Nagle's algorithm holds back."""

    def recv(self, limit: int, flags: int = 0, /) -> bytes:
        if sys.platform == "linux":
            # The kernel forgets this option as soon as the traffic looks like a dialogue.
            self.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        return super().recv(limit, flags)


class Endpoint(NamedTuple):
    """How one end sets up its connections. The cipher `none` is BitTorrent without MSE."""

    info_hash: bytes
    cipher: str = "rc4"
    bits: int = 768
    key_pair: KeyPair | None = None  # made afresh for each connection unless given
    timeout: float = 5.0
    quick_ack: bool = False
    extensions: bool = False

    def dial(self, address: Address) -> Stream:
        """Connects, and returns once the peer's BitTorrent handshake has arrived."""
        deadline = time.monotonic() + self.timeout
        with self._setting_up(socket.socket(address.family, socket.SOCK_STREAM)) as sock:
            started = time.perf_counter()
            sock.connect(address.location)
            round_trip = time.perf_counter() - started
            if self.cipher == "none":
                stream = Stream(sock)
                stream.write(greeting(self.info_hash, self.extensions))
            else:
                handshake = Initiator(
                    self.info_hash, [self.cipher], bits=self.bits, key_pair=self.key_pair
                )
                handshake.first_payload = greeting(self.info_hash, self.extensions)
                stream = _negotiate(sock, handshake, deadline)
            theirs = stream.read_exactly(deadline, GREETING_BYTES)
            check_greeting(theirs, self.info_hash)
        stream.round_trip, stream.peer_has_extensions = round_trip, offers_extensions(theirs)
        return stream

    def answer(self, accepted: socket.socket) -> Stream:
        """Takes an accepted socket, and returns once our BitTorrent handshake is sent."""
        deadline = time.monotonic() + self.timeout
        with self._setting_up(accepted) as sock:
            if self.cipher == "none":
                stream = Stream(sock)
            else:
                handshake = Receiver(
                    self.info_hash, [self.cipher], bits=self.bits, key_pair=self.key_pair
                )
                stream = _negotiate(sock, handshake, deadline)
            check_greeting(stream.read_exactly(deadline, GREETING_BYTES), self.info_hash)
            stream.write(greeting(self.info_hash))
        return stream

    @contextmanager
    def _setting_up(self, sock: socket.socket) -> Iterator[socket.socket]:
        if self.quick_ack:
            sock = _QuickAckSocket(fileno=sock.detach())
        try:
            with socket_errors(self.timeout):
                # Otherwise Nagle's algorithm and delayed ACKs stall small writes by 40 ms.
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                sock.settimeout(self.timeout)
                yield sock
        except BaseException:
            sock.close()
            raise


@contextmanager
def socket_errors(timeout: float) -> Iterator[None]:
    """Turns whatever a socket raises into a `HandshakeError`."""
    try:
        yield
    except socket.timeout:
        raise HandshakeError(f"the peer stalled beyond the timeout of {timeout:g} s") from None
    except (ConnectionResetError, BrokenPipeError):
        raise HandshakeError("the peer closed the connection") from None
    except OSError as error:
        raise HandshakeError(f"the connection failed ({error.strerror or error})") from None


def hang_up(stream: Stream, patience: float) -> None:
    """Waits for the peer to close too, so that its tidying is not timed as the next handshake."""
    deadline = time.monotonic() + patience
    with stream.socket, suppress(OSError, HandshakeError):
        stream.socket.shutdown(socket.SHUT_WR)
        while True:
            stream.read_before(deadline, _READ_BYTES)


def time_to_attend(address: Address, patience: float) -> float | None:
    """How long a peer takes to close a connection that says nothing, which is no work at all."""
    with socket.socket(address.family, socket.SOCK_STREAM) as sock:
        sock.settimeout(patience)
        try:
            sock.connect(address.location)
            started = time.perf_counter()
            sock.shutdown(socket.SHUT_WR)
            with suppress(ConnectionResetError):
                sock.recv(1)
        except OSError:
            return None
        return time.perf_counter() - started


def _negotiate(sock: socket.socket, handshake: Handshake, deadline: float) -> Stream:
    raw = Stream(sock)
    received = b""
    while True:
        if reply := handshake.feed(received):
            raw.write(reply)
        if agreed := handshake.agreement:
            return Stream(sock, agreed.encrypt, agreed.decrypt, agreed.payload)
        received = b"" if reply else raw.read_before(deadline, _READ_BYTES)
