"""Measures `mse.transfer`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from time import monotonic, perf_counter, process_time

from benchctl_worker import Failure, Trial, Turn

from . import client_transfer
from .connection import socket_errors
from .link import Relay
from .pieces import Content, receive_pieces, send_pieces
from .roles import ask, endpoint_for, failing_cleanly, find, invite, is_users_client, open_listener
from .stream import Stream
from .throughput import record_cpu, time_pieces
from .wire import INTERESTED, PIECE_BYTES


def initiator(trial: Trial) -> None:
    if is_users_client(trial):
        return client_transfer.seed(trial)
    content = Content(trial.params["size"])
    upload = _upload_with_libtorrent if trial.params["peer"] == "libtorrent" else _upload
    with failing_cleanly():
        upload(trial, content)


def receiver(trial: Trial) -> None:
    if is_users_client(trial):
        return client_transfer.download(trial)
    content = Content(trial.params["size"])
    download = _download_with_libtorrent if trial.params["peer"] == "libtorrent" else _download
    with failing_cleanly():
        download(trial, content)


def _upload(trial: Trial, content: Content) -> None:
    address = find(trial.addresses["receiver"], ask(trial, "receiver", "ready"))
    patience = _patience(trial)
    with socket_errors(patience), closing(endpoint_for(trial).dial(address)) as stream:
        for turn in trial.turns():
            count = trial.receive("receiver")
            trial.send("receiver", "ready")
            stream.read_exactly(monotonic() + patience, len(INTERESTED))
            stream.socket.settimeout(patience)
            started = process_time()
            must_stop = bool if turn.is_short else trial.is_overdue
            count = send_pieces(stream, content, trial.params["bandwidth"], count, must_stop)
            cpu_seconds = process_time() - started
            trial.receive("receiver")  # it has checked the last piece
            if not turn.is_short:
                record_cpu(trial, count * PIECE_BYTES, cpu_seconds)


def _download(trial: Trial, content: Content) -> None:
    patience = _patience(trial)
    with socket_errors(patience), open_listener(trial) as listener:
        invite(trial, listener.getsockname()[1])
        listener.settimeout(patience)
        with closing(endpoint_for(trial).answer(listener.accept()[0])) as stream:
            stream.socket.settimeout(patience)
            Download(trial, content, stream).run()


class Download:
    """The receiver's side of a transfer between two of benchctl's own ends."""

    def __init__(self, trial: Trial, content: Content, stream: Stream) -> None:
        self._trial, self._content, self._stream = trial, content, stream
        #: The pieces that turns have brought, and the last turn's bytes a second.
        self._pieces, self._rate = 0, 0.0

    def run(self) -> None:
        trial, content = self._trial, self._content
        for turn in trial.turns(until=lambda: self._pieces >= content.pieces):
            if turn.is_short:
                self._take_turn(turn)
            else:
                ask(trial, "initiator", content.pieces)
                # It is for the sender to cut this short.
                time_pieces(trial, (PIECE_BYTES for _ in self._receive(range(content.pieces))))
            trial.send("initiator", "checked")

    def _take_turn(self, turn: Turn) -> None:
        """As many pieces as the last turn's rate would bring."""
        lead_in = max(1, round(turn.lead_in * self._rate / PIECE_BYTES))
        count = max(lead_in + 2, round(turn.seconds * self._rate / PIECE_BYTES))
        ask(self._trial, "initiator", count)
        list(self._receive(range(lead_in)))
        started = perf_counter()
        checked = list(self._receive(range(lead_in, count)))
        seconds = perf_counter() - started
        self._rate = len(checked) * PIECE_BYTES / seconds
        if turn.number:  # the first only finds the rate
            self._pieces += count
            self._trial.record("throughput", self._rate, weights=seconds, span=seconds)

    def _receive(self, pieces: range) -> Iterator[int]:
        if not pieces.start:
            self._stream.write(INTERESTED)
        yield from receive_pieces(self._stream, self._content, pieces)


def _upload_with_libtorrent(trial: Trial, content: Content) -> None:
    from .client import running

    with running(trial.address, trial.params["cipher"], content, seed=True) as client:
        host, port, relay = trial.addresses["receiver"], ask(trial, "receiver", "ready"), None
        if trial.params["bandwidth"]:
            relay = Relay(trial.address, find(host, port), trial.params["bandwidth"])
            host, port = trial.address, relay.port
        client.connect(host, port)
        started = process_time()
        size = trial.receive("receiver")
        record_cpu(trial, size, process_time() - started - (relay.cpu_seconds if relay else 0))


def _download_with_libtorrent(trial: Trial, content: Content) -> None:
    from .client import running

    cipher, patience = trial.params["cipher"], _patience(trial)
    with running(trial.address, cipher, content, seed=False) as client:
        invite(trial, client.port)
        client.wait_for_peer(patience)
        for _ in trial.turns():  # a whole trial, whose allowance starts here
            size = time_pieces(trial, client.checked_pieces(patience), content.pieces * PIECE_BYTES)
        used = client.ciphers_in_use()
        if used != [cipher]:
            raise Failure(
                f"libtorrent was asked for the cipher {cipher}, but its connections have {used}",
                "Try libtorrent 2.1.",
            )
        trial.send("initiator", size)


def _patience(trial: Trial) -> float:
    """On a slow link, the next piece is long in coming although nothing has stalled."""
    bandwidth = trial.params["bandwidth"]
    return float(trial.params["timeout"] + (PIECE_BYTES / bandwidth if bandwidth else 0))
