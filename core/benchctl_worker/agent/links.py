"""One end of a link between two hosts: its addresses, and a timed echo across it."""

from __future__ import annotations

import os
import socket
import sys
import time
from contextlib import suppress
from typing import Any

from benchctl_worker.agent import interfaces
from benchctl_worker.agent.processes import in_thread

_ECHOES = 41
_PATIENCE = 3.0


def survey() -> dict[str, Any]:
    """Its IPv4 addresses, the one that SSH came in by, and a name for its network stack."""
    found = interfaces.addresses()
    ipv4 = [entry for entry in found if entry[2] and not entry[1].startswith("127.")]
    login = [*os.environ.get("SSH_CONNECTION", "").split()[2:3], ""][0].partition("%")[0]
    # A login over IPv6, as to NAME.local on a direct cable, still tells the interface.
    entrances = {name for name, address, _ in found if address == login}
    by_login = sorted((a != login, a) for name, a, _ in ipv4 if name in entrances)
    return {
        "addresses": [f"{address}/{netmask}" for _, address, netmask in ipv4],
        "login": by_login[0][1] if by_login else None,
        "stack": _stack_name() or repr((socket.gethostname(), sorted(found))),
    }


def resolve(name: str) -> str | None:
    """The IPv4 address that an interface name, a host name or an address stands for."""
    for interface, address, netmask in interfaces.addresses():
        if interface == name and netmask:
            return address
    try:
        return socket.gethostbyname(name)
    except (OSError, UnicodeError):
        return None


def route(peer: str) -> dict[str, Any] | None:
    """The address and interface by which packets leave for the peer. Sends nothing."""
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
            handle.connect((peer, 9))
            own = handle.getsockname()[0]
    except OSError:
        return None
    name = next((name for name, address, _ in interfaces.addresses() if address == own), "")
    kind, speed = interfaces.describe(name) if name else ("unknown", None)
    return {"address": own, "interface": name, "kind": kind, "speed": speed}


def listen(address: str) -> int | None:
    """Echoes for one visitor, who must come within seconds. Returns the port."""
    try:
        server = socket.create_server((address, 0))
    except OSError:
        return None
    port: int = server.getsockname()[1]
    in_thread(_echo, server)
    return port


def round_trip(address: str, port: int) -> float | None:
    """The median time of a one-byte echo, or None if nothing answers."""
    times: list[float] = []
    with suppress(OSError), socket.create_connection((address, port), _PATIENCE) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while len(times) < 5 or (len(times) < _ECHOES and sum(times) < 0.3):
            start = time.perf_counter()
            connection.sendall(b".")
            if not connection.recv(1):
                break
            times.append(time.perf_counter() - start)
    return sorted(times)[len(times) // 2] if times else None


def _echo(server: socket.socket) -> None:
    with suppress(OSError):
        with server:
            server.settimeout(2 * _PATIENCE)
            connection, _ = server.accept()
        with connection:
            connection.settimeout(_PATIENCE)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for _ in range(_ECHOES):
                connection.sendall(connection.recv(1))


def _stack_name() -> str | None:
    if sys.platform == "linux":
        with suppress(OSError), open("/proc/sys/kernel/random/boot_id") as boot:
            return boot.read().strip() + os.readlink("/proc/self/ns/net")
    return None
