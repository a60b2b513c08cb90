"""Measures `mse.transfer` from the user's client, which sends in place of the initiator."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from time import perf_counter, process_time

from benchctl_worker import Failure, Trial

from .connection import Address, Endpoint, socket_errors
from .keys import HandshakeError
from .leecher import Leecher, NoMetadata
from .own_client import (
    YOUR_COMMAND,
    dial_when_ready,
    named_address,
    named_torrent,
    started_client,
    torrent_of,
)
from .pieces import Content
from .roles import ask, endpoint_for, find
from .stream import Stream
from .throughput import record_cpu, time_pieces
from .torrents import Torrent

RUNNING_CLIENT = (
    "Check that the client listens there, seeds that torrent from sound files and allows this "
    "cipher. If it is only slow, raise `timeout`."
)


def seed(trial: Trial) -> None:
    """Where benchctl starts the client, the initiator does so and watches it."""
    if not trial.params.get("client"):
        return
    with started_client(trial, Content(trial.params["size"])) as client:
        trial.send("receiver", client.port)
        client.attend("receiver")
        before = client.cpu_seconds()
        trial.send("receiver", "ready")
        size, seconds = client.attend("receiver")
        cpu_seconds = client.cpu_seconds() - before
        trial.send("receiver", "done")
    record_cpu(trial, size, cpu_seconds)
    trial.record("client_memory", client.peak_memory)
    trial.note("client_busy", cpu_seconds / seconds)


def download(trial: Trial) -> None:
    is_started, timeout = bool(trial.params.get("client")), trial.params["timeout"]
    try:
        with socket_errors(timeout), _connected(trial) as (leecher, torrent):
            leecher.wait_to_be_served()
            pieces = _choose_pieces(trial, leecher, torrent)
            if is_started:
                ask(trial, "initiator", "served")
            for _ in trial.turns():  # a whole trial, whose allowance starts here
                cpu, started = process_time(), perf_counter()
                total = sum(map(torrent.size, pieces))
                size = time_pieces(trial, leecher.download(torrent, pieces), total)
                cpu, seconds = process_time() - cpu, perf_counter() - started
            if is_started:
                ask(trial, "initiator", [size, seconds])
    except NoMetadata as error:
        raise Failure(str(error), "Name its .torrent file in `torrent`.") from None
    except HandshakeError as error:
        remedy = YOUR_COMMAND if is_started else RUNNING_CLIENT
        raise Failure(f"the download failed: {error}", remedy) from None
    trial.note("checked_bytes", size)
    trial.note("receiver_busy", cpu / seconds)
    trial.note("stalled", leecher.stalled / seconds)


@contextmanager
def _connected(trial: Trial) -> Iterator[tuple[Leecher, Torrent]]:
    torrent: Torrent | None
    dial: Callable[[Endpoint, Address], Stream]
    if trial.params.get("client"):
        torrent = torrent_of(Content(trial.params["size"]))
        info_hash, dial = torrent.info_hash, dial_when_ready
        address = find(trial.addresses["initiator"], trial.receive("initiator"))
    else:
        (info_hash, torrent), address = named_torrent(trial), named_address(trial)
        dial = Endpoint.dial
    endpoint = endpoint_for(trial, info_hash)._replace(extensions=True)
    with closing(dial(endpoint, address)) as stream:
        leecher = Leecher(stream, endpoint.timeout)
        yield leecher, torrent or leecher.fetch_torrent(info_hash)


def _choose_pieces(trial: Trial, leecher: Leecher, torrent: Torrent) -> list[int]:
    """The first that the client has, up to `size`."""
    count = math.ceil(trial.params["size"] / torrent.piece_length)
    if not (pieces := [piece for piece in range(torrent.pieces) if leecher.has(piece)][:count]):
        raise HandshakeError("the peer has no piece of that torrent")
    return pieces
