"""A worker's line to the controller, and through it to the other roles."""

from __future__ import annotations

import _thread

from benchctl_worker.frames import read_frame, write_frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from queue import SimpleQueue
    from typing import Any, BinaryIO

    from benchctl_worker.messages import Forwarded, FromWorker


class Channel:
    """Writes a worker's frames, and sorts the messages that it is sent by their sender."""

    def __init__(self, reader: BinaryIO, writer: BinaryIO) -> None:
        self._reader = reader
        self._writer = writer
        self._writing = _thread.allocate_lock()
        self._waiting: dict[str, list[Any]] = {}
        self._received: dict[str, int] = {}
        self._arrivals: SimpleQueue[Forwarded | None] | None = None

    def write(self, header: FromWorker, payload: bytes = b"") -> None:
        with self._writing:
            write_frame(self._writer, header, payload)

    def read(self) -> Any:
        frame = read_frame(self._reader)
        return None if frame is None else frame[0]

    def send(self, peer: str, message: Any) -> None:
        self.write({"type": "send", "to": peer, "message": message})

    def receive(self, peer: str) -> Any:
        while not self._waiting.get(peer):
            self._file(self.read() if self._arrivals is None else self._arrivals.get())
        return self._waiting[peer].pop(0)

    def next_order(self, sender: str) -> Any:
        """Waits for it, and drops what this sender still had to say of the last."""
        self._waiting.pop(sender, None)
        while (header := self.read()) is not None:
            if "sender" not in header:
                return header
        raise SystemExit("the controller has gone")

    def announce_wait(self, peer: str, place: str) -> None:
        """Lets the controller find a wait that cannot end. Another thread might yet end it."""
        others = _thread._count() - (self._arrivals is not None)
        if not (self._waiting.get(peer) or others):
            received = self._received.get(peer, 0)
            self.write({"type": "wait", "peer": peer, "received": received, "place": place})

    def poll(self, peer: str) -> Any:
        arrivals = self._arrivals or self._read_in_background()
        while not arrivals.empty():
            self._file(arrivals.get())
        return self._waiting[peer].pop(0) if self._waiting.get(peer) else None

    def _file(self, header: Forwarded | None) -> None:
        if header is None:
            raise SystemExit("the controller has gone")
        self._received[header["sender"]] = self._received.get(header["sender"], 0) + 1
        self._waiting.setdefault(header["sender"], []).append(header["message"])

    def _read_in_background(self) -> SimpleQueue[Forwarded | None]:
        """Windows cannot select on a pipe, so polling takes a thread."""
        import queue

        arrivals = self._arrivals = queue.SimpleQueue()

        def pump() -> None:
            while (header := self.read()) is not None:
                arrivals.put(header)
            arrivals.put(None)

        _thread.start_new_thread(pump, ())
        return arrivals
