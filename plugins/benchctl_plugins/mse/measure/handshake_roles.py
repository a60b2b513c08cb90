"""Measures `mse.handshake`."""

from __future__ import annotations

import socket
import threading
import time
from collections import Counter
from contextlib import AbstractContextManager
from statistics import median
from typing import TYPE_CHECKING, Callable

from benchctl_worker import Failure, Trial, Turn

from .connection import Address, Endpoint, hang_up, socket_errors, time_to_attend
from .keys import HandshakeError
from .own_client import (
    YOUR_CLIENT,
    YOUR_COMMAND,
    dial_when_ready,
    named_address,
    named_torrent,
    started_client,
    torrent_of,
)
from .pieces import Content
from .protocol import Initiator, Receiver
from .roles import (
    BETWEEN_ROLES,
    INFO_HASH,
    ask,
    endpoint_for,
    failing_cleanly,
    find,
    is_users_client,
    open_listener,
)
from .wire import LONGEST_MESSAGE

if TYPE_CHECKING:
    from .client import LibtorrentClient

GIVE_UP_AFTER = 5
CLOSING_SECONDS = 0.25
#: A handshake that takes less than this is not worth probing for a wait.
QUICK_SECONDS = 0.005


def initiator(trial: Trial) -> None:
    if trial.params["peer_role"] == "initiator":
        with failing_cleanly(), _libtorrent(trial) as client:
            trial.send("receiver", client.info_hash.hex())
            for _ in trial.turns():
                while port := trial.receive("receiver"):
                    client.connect(trial.addresses["receiver"], port)
        return
    if ":" in trial.params["peer"]:
        address, info_hash = named_address(trial), named_torrent(trial)[0]
    else:
        port, text = trial.receive("receiver")
        address, info_hash = find(trial.addresses["receiver"], port), bytes.fromhex(text)
    endpoint = endpoint_for(trial, info_hash)
    if is_users_client(trial):
        _time_users_client(trial, endpoint, address)
    else:
        Handshakes(trial, lambda: time_dial(endpoint, address)).measure()
    trial.send("receiver", "done")


def _time_users_client(trial: Trial, endpoint: Endpoint, address: Address) -> None:
    """Also notes how much of a handshake is a wait for the client, beyond the network's."""
    round_trips: list[float] = []
    handshakes = Handshakes(trial, lambda: time_dial(endpoint, address, round_trips))
    if trial.params.get("client"):
        hang_up(dial_when_ready(endpoint, address), CLOSING_SECONDS)
        ask(trial, "receiver", "ready")
        handshakes.measure(lambda: trial.send("receiver", handshakes.attempts))
    else:
        handshakes.measure()
    typical, round_trip = median(handshakes.times or [0.0]), median(round_trips)
    if endpoint.cipher == "none":  # which has no work to speak of
        trial.note("wait", typical - 2 * round_trip)
    elif typical > QUICK_SECONDS:
        patience = 2 * typical + CLOSING_SECONDS
        probes = (time_to_attend(address, patience) for _ in range(1 if typical > 0.2 else 3))
        trial.note("wait", median((probe or 0.0) - round_trip for probe in probes))


def receiver(trial: Trial) -> None:
    peer = trial.params["peer"]
    if trial.params["peer_role"] == "initiator":
        _time_libtorrents_calls(trial)
    elif trial.params.get("client"):
        _watch_users_client(trial)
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


def _watch_users_client(trial: Trial) -> None:
    """Its CPU time comes from an unbroken run of handshakes."""
    content, attempts = Content(1), 0
    with started_client(trial, content) as client:
        trial.send("initiator", [client.port, torrent_of(content).info_hash.hex()])
        client.attend("initiator")
        cpu = client.cpu_seconds()
        trial.send("initiator", "ready")
        for turn in trial.turns():
            cpu = cpu if turn.kind == "whole" else client.cpu_seconds()
            count = client.attend("initiator") - attempts
            attempts += count
            if count and not turn.is_short:
                trial.record("client_cpu", (client.cpu_seconds() - cpu) / count, weights=count)
        client.attend("initiator")
    trial.record("client_memory", client.peak_memory)


def _wait(trial: Trial) -> None:
    """Another thread answers, so this one only lets the turns pass."""
    for _ in trial.turns():
        pass
    trial.receive("initiator")


def time_dial(
    endpoint: Endpoint, address: Address, round_trips: list[float] | None = None
) -> float:
    started = time.perf_counter()
    stream = endpoint.dial(address)
    seconds = time.perf_counter() - started
    if round_trips is not None:
        round_trips.append(stream.round_trip)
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
        self.attempts = self._in_a_row = 0
        self.times: list[float] = []

    def measure(self, end_turn: Callable[[], None] = lambda: None) -> None:
        trial, wanted = self._trial, self._trial.params["connections"]
        _warm_up(trial)
        for turn in trial.turns(until=lambda: self._has_given_up or self.attempts >= wanted):
            times = self._short_turn(turn) if turn.is_short else self._take(wanted)
            trial.record("time", times)
            self.times += times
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
        times, last = list[float](), self.attempts + count
        while self.attempts < last and not self._has_given_up:
            if times and self._trial.is_overdue():
                break
            if self.attempts and self._trial.params["pause"]:
                time.sleep(self._trial.params["pause"])
            self.attempts += 1
            try:
                times.append(self._attempt())
                self._in_a_row = 0
            except HandshakeError as error:
                self._errors[str(error)] += 1
                self._in_a_row += 1
        return times

    def _record_failures(self) -> None:
        trial, succeeded = self._trial, self.attempts - sum(self._errors.values())
        peer = trial.params["peer"]
        remedy = YOUR_CLIENT if ":" in peer else BETWEEN_ROLES
        if trial.params.get("client"):
            peer, remedy = "the client", YOUR_COMMAND
        causes = "; ".join(sorted(self._errors))
        if not succeeded:
            raise Failure(f"no handshake with {peer} succeeded: {causes}", remedy)
        if self._errors:
            ending = f" Gave up after {GIVE_UP_AFTER} in a row." if self._has_given_up else ""
            message = f"Some handshakes failed, and are left out of the time: {causes}.{ending}"
            trial.caveat("handshakes-failed", message, remedy)
        trial.count("success", succeeded, self.attempts)


def _warm_up(trial: Trial) -> None:
    """One handshake in memory, so that loading the libraries is in no sample."""
    cipher = trial.params["cipher"]
    if cipher != "none":
        first, second = Initiator(INFO_HASH, [cipher]), Receiver(INFO_HASH, [cipher])
        first.feed(second.feed(first.feed(second.feed(first.feed()))))


def _libtorrent(trial: Trial) -> AbstractContextManager[LibtorrentClient]:
    from .client import running

    return running(trial.address, trial.params["cipher"], Content(1), seed=True)
