"""Measures `mse.handshake`."""

from __future__ import annotations

import socket
import threading
import time
from collections import Counter
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Callable

from benchctl_worker import Failure, Trial, Turn

from .connection import Address, Endpoint, hang_up, socket_errors
from .keys import HandshakeError
from .pieces import Content
from .protocol import Initiator, Receiver
from .roles import BETWEEN_ROLES, INFO_HASH, endpoint_for, failing_cleanly, find, open_listener

if TYPE_CHECKING:
    from .client import LibtorrentClient

GIVE_UP_AFTER = 5
CLOSING_SECONDS = 0.25
LONGEST_MESSAGE = 2**20
YOUR_CLIENT = (
    "Check that the client listens there, serves that info_hash and allows this cipher. "
    "If it limits how often a peer may connect, set `pause`."
)


def initiator(trial: Trial) -> None:
    peer = trial.params["peer"]
    if trial.params["peer_role"] == "initiator":
        with failing_cleanly(), _libtorrent(trial) as client:
            trial.send("receiver", client.info_hash.hex())
            for _ in trial.turns():
                while port := trial.receive("receiver"):
                    client.connect(trial.addresses["receiver"], port)
        return
    if ":" in peer:
        host, _, port = peer.rpartition(":")
        address, info_hash = find(host.strip("[]"), int(port)), trial.params["info_hash"]
    else:
        port, info_hash = trial.receive("receiver")
        address = find(trial.addresses["receiver"], port)
    endpoint = endpoint_for(trial, bytes.fromhex(info_hash))
    Handshakes(trial, lambda: time_dial(endpoint, address)).measure()
    trial.send("receiver", "done")


def receiver(trial: Trial) -> None:
    peer = trial.params["peer"]
    if trial.params["peer_role"] == "initiator":
        _time_libtorrents_calls(trial)
    elif peer == "libtorrent":
        with failing_cleanly(), _libtorrent(trial) as client:
            trial.send("initiator", [client.port, client.info_hash.hex()])
            _wait(trial)
    else:
        if peer == "benchctl":
            _warm_up(trial)
            listener = open_listener(trial)
            threading.Thread(target=_serve, args=(trial, listener), daemon=True).start()
            trial.send("initiator", [listener.getsockname()[1], INFO_HASH.hex()])
        _wait(trial)


def _wait(trial: Trial) -> None:
    """Another thread answers, so this one only lets the turns pass."""
    for _ in trial.turns():
        pass
    trial.receive("initiator")


def time_dial(endpoint: Endpoint, address: Address) -> float:
    started = time.perf_counter()
    stream = endpoint.dial(address)
    seconds = time.perf_counter() - started
    hang_up(stream, CLOSING_SECONDS)
    return seconds


def time_answer(endpoint: Endpoint, listener: socket.socket) -> float:
    """A seed announces its pieces once it has accepted our handshake, which proves that it has."""
    with socket_errors(endpoint.timeout):
        listener.settimeout(endpoint.timeout)
        sock, _ = listener.accept()
        with sock:
            started = time.perf_counter()
            stream = endpoint.answer(sock)
            length = stream.read_exactly(time.monotonic() + endpoint.timeout, 4)
            seconds = time.perf_counter() - started
            hang_up(stream, CLOSING_SECONDS)
    if int.from_bytes(length, "big") > LONGEST_MESSAGE:
        raise HandshakeError("the peer's first message is garbled")
    return seconds


def _serve(trial: Trial, listener: socket.socket) -> None:
    endpoint = endpoint_for(trial)
    while True:
        try:
            with socket_errors(endpoint.timeout):
                stream = endpoint.answer(listener.accept()[0])
                # Closing now would put that work into the initiator's time.
                with stream.socket:
                    stream.socket.recv(1)
        except HandshakeError as error:
            trial.log(str(error))


def _time_libtorrents_calls(trial: Trial) -> None:
    endpoint = endpoint_for(trial, bytes.fromhex(trial.receive("initiator")))
    with open_listener(trial) as listener:

        def attempt() -> float:
            trial.send("initiator", listener.getsockname()[1])
            return time_answer(endpoint, listener)

        Handshakes(trial, attempt).measure(lambda: trial.send("initiator", 0))


class Handshakes:
    """Makes one trial's handshakes, and records their times and their failures."""

    def __init__(self, trial: Trial, attempt: Callable[[], float]) -> None:
        self._trial, self._attempt = trial, attempt
        self._errors: Counter[str] = Counter()
        self._attempts = self._in_a_row = 0

    def measure(self, end_turn: Callable[[], None] = lambda: None) -> None:
        trial, wanted = self._trial, self._trial.params["connections"]
        _warm_up(trial)
        for turn in trial.turns(until=lambda: self._has_given_up or self._attempts >= wanted):
            trial.record("time", self._short_turn(turn) if turn.is_short else self._take(wanted))
            end_turn()
        self._record_failures()

    @property
    def _has_given_up(self) -> bool:
        return self._in_a_row >= GIVE_UP_AFTER

    def _short_turn(self, turn: Turn) -> list[float]:
        self._take(1)
        while not (turn.counts() or self._has_given_up):
            self._take(1)
        times = self._take(1)
        while not (turn.is_over() or self._has_given_up):
            times += self._take(1)
        return times

    def _take(self, count: int) -> list[float]:
        times, last = [], self._attempts + count
        while self._attempts < last and not self._has_given_up:
            if self._attempts and self._trial.params["pause"]:
                time.sleep(self._trial.params["pause"])
            self._attempts += 1
            try:
                times.append(self._attempt())
                self._in_a_row = 0
            except HandshakeError as error:
                self._errors[str(error)] += 1
                self._in_a_row += 1
        return times

    def _record_failures(self) -> None:
        trial, succeeded = self._trial, self._attempts - sum(self._errors.values())
        peer = trial.params["peer"]
        remedy = YOUR_CLIENT if ":" in peer else BETWEEN_ROLES
        causes = "; ".join(sorted(self._errors))
        if not succeeded:
            raise Failure(f"no handshake with {peer} succeeded: {causes}", remedy)
        if self._errors:
            ending = f" Gave up after {GIVE_UP_AFTER} in a row." if self._has_given_up else ""
            message = f"Some handshakes failed, and are left out of the time: {causes}.{ending}"
            trial.caveat("handshakes-failed", message, remedy)
        trial.count("success", succeeded, self._attempts)


def _warm_up(trial: Trial) -> None:
    """One handshake in memory, so that loading the libraries is in no sample."""
    cipher = trial.params["cipher"]
    if cipher != "none":
        first, second = Initiator(INFO_HASH, [cipher]), Receiver(INFO_HASH, [cipher])
        first.feed(second.feed(first.feed(second.feed(first.feed()))))


def _libtorrent(trial: Trial) -> AbstractContextManager[LibtorrentClient]:
    from .client import running

    return running(trial.address, trial.params["cipher"], Content(1), seed=True)
