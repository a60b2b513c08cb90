"""How two hosts reach each other, and what lies between them."""

import ipaddress
import threading
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

from pydantic import BaseModel, Field

from benchctl.errors import MeasureError
from benchctl.hosts.host import Host

Kind = Literal["loopback", "wired", "wireless", "unknown"]
Choices = tuple[str | None, str | None]


@dataclass(frozen=True)
class HostLink:
    """The network path between two hosts."""

    kind: Kind
    #: Of the slower end's interface, in B/s.
    speed: float | None
    round_trip: float | None
    #: Where each host is reached by the other.
    addresses: tuple[str, str]
    interfaces: tuple[str, str] = ("", "")


class _Survey(BaseModel):
    addresses: list[ipaddress.IPv4Interface] = Field(max_length=256)
    login: ipaddress.IPv4Address | None
    stack: str


class _Route(BaseModel):
    address: ipaddress.IPv4Address
    interface: str = Field(max_length=64)
    kind: Kind
    speed: float | None = Field(gt=0, allow_inf_nan=False)


LOOPBACK = HostLink("loopback", None, None, ("127.0.0.1", "127.0.0.1"))
_links: WeakKeyDictionary[Host, WeakKeyDictionary[Host, dict[Choices, HostLink]]] = (
    WeakKeyDictionary()
)
_lock = threading.Lock()


def link_between(a: Host, b: Host, addresses: Choices = (None, None)) -> HostLink:
    """`addresses` are the user's choices: an address, host name or interface name of each host.

    The same choice for both need fit only one. Without any, the link is the one that SSH uses,
    or else a network that both hosts are on.
    """
    if a is b or (a.target.is_local and b.target.is_local):
        return LOOPBACK
    with _lock:
        known = _links.setdefault(a, WeakKeyDictionary()).setdefault(b, {})
        if addresses not in known:
            known[addresses] = _find((a, b), addresses)
        return known[addresses]


def _find(hosts: tuple[Host, Host], choices: Choices) -> HostLink:
    surveys = [host.ask(_Survey, "links.survey") for host in hosts]
    if surveys[0].stack == surveys[1].stack:
        return LOOPBACK
    chosen = [_resolve(*end) for end in zip(hosts, surveys, choices, strict=True)]
    for choice, address in zip(choices, chosen, strict=True):
        if choice and not address and not (choices[0] == choices[1] and any(chosen)):
            raise MeasureError(
                f"'{choice}' is not an address or a connected interface of the host: "
                f"{_addresses_of(hosts, surveys)}.",
                "Correct `address`, or connect that interface.",
            )
    candidates = [(side, address) for side, address in enumerate(chosen) if address]
    # The probe fails behind a firewall that lets only the scenario's own ports through.
    unproven = None
    for side, address in candidates[:1] or _guesses(hosts, surveys):
        if link := _try(hosts, side, address, chosen[1 - side]):
            if link.round_trip is not None:
                return link
            unproven = unproven or link
    if unproven:
        return unproven
    wanted = f" by way of {candidates[0][1]}" if candidates else ""
    raise MeasureError(
        f"The two hosts cannot reach each other{wanted}: {_addresses_of(hosts, surveys)}.",
        "Give both an IPv4 address on one network, and name one of the two as `address`.",
    )


def _resolve(host: Host, survey: _Survey, choice: str | None) -> str | None:
    address = choice and host.call("links.resolve", choice)
    return next((str(own.ip) for own in survey.addresses if str(own.ip) == address), None)


def _addresses_of(hosts: tuple[Host, Host], surveys: list[_Survey]) -> str:
    return "; ".join(
        f"{host.target.url} has {', '.join(map(str, survey.addresses)) or 'no IPv4 address'}"
        for host, survey in zip(hosts, surveys, strict=True)
    )


def _guesses(hosts: tuple[Host, Host], surveys: list[_Survey]) -> list[tuple[int, str]]:
    """Addresses to try, likeliest first, each with the index of its host."""
    ranked = []
    for side in (0, 1):
        own, other = surveys[side], surveys[1 - side]
        for interface in own.addresses:
            # Two machines that each run Docker both have 172.17.0.1.
            if any(interface.ip == theirs.ip for theirs in other.addresses):
                continue
            # A local agent has the SSH variables of the user's own login.
            by_login = interface.ip == own.login and not hosts[side].target.is_local
            shared = any(interface.ip in theirs.network for theirs in other.addresses)
            ranked.append((not by_login, not shared, side, str(interface.ip)))
    return [(side, address) for _, _, side, address in sorted(ranked)[:4]]


def _try(hosts: tuple[Host, Host], side: int, address: str, peer: str | None) -> HostLink | None:
    near, far = hosts[side], hosts[1 - side]
    far_end = far.ask(_Route | None, "links.route", address)
    if far_end is None:
        return None
    peer = peer or str(far_end.address)
    near_end = near.ask(_Route | None, "links.route", peer)
    if near_end is None:
        return None
    port = near.call("links.listen", address)
    seconds = far.call("links.round_trip", address, port) if isinstance(port, int) else None
    kinds = {near_end.kind, far_end.kind}
    kind: Kind = "wireless" if "wireless" in kinds else "wired" if kinds == {"wired"} else "unknown"
    # A wire's speed says nothing about a link whose other end is a radio.
    speeds = [end.speed for end in (near_end, far_end) if end.speed and end.kind == kind]
    names = near_end.interface, far_end.interface
    return HostLink(
        kind,
        min(speeds, default=None),
        seconds if isinstance(seconds, float) and 0 < seconds < 60 else None,
        (peer, address) if side else (address, peer),
        (names[1], names[0]) if side else names,
    )
