"""A link of limited rate, emulated at the sender."""

from __future__ import annotations

import select
import socket
import threading
import time
from contextlib import suppress

from .connection import Address, listen
from .wire import BLOCK_BYTES


class PeerLink:
    """Emulates a link's rate with a token bucket, which starts empty.

    The bucket stands for the send buffer, which keeps a real link busy while the sender
    encrypts or oversleeps. Idle time beyond that is lost, as on a real link.
    """

    BUFFER_SECONDS = 0.02

    def __init__(self, bytes_per_second: float) -> None:
        self._rate = bytes_per_second
        self._free_at = time.perf_counter()

    def carry(self, count: int) -> None:
        now = time.perf_counter()
        self._free_at = max(self._free_at, now - self.BUFFER_SECONDS) + count / self._rate
        if self._free_at > now:
            time.sleep(self._free_at - now)


class Relay:
    """Puts a `PeerLink` in front of a sender that is not ours, for one connection.

    libtorrent's own rate limit is no stand-in for a link: it idles for a second, then bursts.
    """

    def __init__(self, host: str, destination: Address, bytes_per_second: float) -> None:
        self.cpu_seconds = 0.0
        self._listener = listen(host)
        self.port: int = self._listener.getsockname()[1]
        threading.Thread(
            target=self._run, args=(destination, bytes_per_second), daemon=True
        ).start()

    def _run(self, destination: Address, bytes_per_second: float) -> None:
        # An error closes both sides, and the two ends then report it.
        with suppress(OSError), self._listener, socket.socket(destination.family) as far:
            near, _ = self._listener.accept()
            with near:
                far.connect(destination.location)
                self._forward(near, far, PeerLink(bytes_per_second))

    def _forward(self, near: socket.socket, far: socket.socket, link: PeerLink) -> None:
        for sock in (near, far):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while True:
            for source in select.select([near, far], [], [])[0]:
                data = source.recv(BLOCK_BYTES)
                if not data:
                    return
                if source is near:
                    link.carry(len(data))
                (far if source is near else near).sendall(data)
            self.cpu_seconds = time.thread_time()
