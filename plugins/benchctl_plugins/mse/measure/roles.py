"""What the scenarios with an initiator and a receiver share."""

from __future__ import annotations

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchctl_worker import Failure, Trial

from .connection import Address, Endpoint, listen, resolve
from .keys import HandshakeError, KeyPair

INFO_HASH = b"benchctl mse torrent"
BETWEEN_ROLES = "Check that no firewall keeps the initiator from the receiver, or raise `timeout`."


def is_users_client(trial: Trial) -> bool:
    return bool(trial.params.get("client")) or ":" in trial.params.get("peer", "")


def ask(trial: Trial, role: str, message: object) -> Any:
    """Sends that role a message, and waits for its answer."""
    trial.send(role, message)
    return trial.receive(role)


def invite(trial: Trial, port: int) -> None:
    """Waits for the initiator first, so that its start-up does not count as a stall."""
    trial.receive("initiator")
    trial.send("initiator", port)


def endpoint_for(trial: Trial, info_hash: bytes = INFO_HASH) -> Endpoint:
    params = trial.params
    return Endpoint(
        info_hash,
        params["cipher"],
        params["dh_bits"],
        KeyPair(params["dh_bits"]) if params.get("reuse_key_pair") else None,
        params["timeout"],
        quick_ack=params.get("quick_ack", False)
        and (params["peer"] != "benchctl" or is_users_client(trial)),
    )


def open_listener(trial: Trial) -> socket.socket:
    try:
        return listen(trial.address)
    except OSError as error:
        raise Failure(
            f"cannot listen on {trial.address}: {error.strerror}",
            "Put the receiver on a target that the initiator can reach without NAT.",
        ) from None


def find(host: str, port: int) -> Address:
    try:
        return resolve(host, port)
    except (OSError, UnicodeError):
        raise Failure(f"cannot resolve the host '{host}'", "Check its spelling.") from None


@contextmanager
def failing_cleanly() -> Iterator[None]:
    try:
        yield
    except HandshakeError as error:
        raise Failure(str(error), BETWEEN_ROLES) from None
