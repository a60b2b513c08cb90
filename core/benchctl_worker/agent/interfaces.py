"""This host's IPv4 interfaces, and what kind of link each is."""

from __future__ import annotations

import ctypes
import os
import re
import socket
import struct
import subprocess
import sys
from contextlib import suppress

_IFF_UP, _IFF_RUNNING = 0x1, 0x40
_SIOCETHTOOL, _SIOCGIFHWADDR, _SIOCGIWNAME, _SIOCGIWRATE = 0x8946, 0x8927, 0x8B01, 0x8B21
_ETHTOOL_GSET, _ARPHRD_ETHER, _ARPHRD_INFINIBAND = 1, 1, 32
_MEGABIT = 1e6 / 8


class _Ifaddrs(ctypes.Structure):
    _fields_ = (
        ("next", ctypes.c_void_p),
        ("name", ctypes.c_char_p),
        ("flags", ctypes.c_uint),
        ("address", ctypes.c_void_p),
        ("netmask", ctypes.c_void_p),
    )


def addresses() -> list[tuple[str, str, str]]:
    """Interface, address and netmask (empty for IPv6) of all that is up."""
    if sys.platform == "win32":
        named = socket.getaddrinfo(socket.gethostname(), None, socket.AF_INET, socket.SOCK_STREAM)
        return [("", str(entry[4][0]), "255.255.255.255") for entry in named]
    libc, first = ctypes.CDLL(None), ctypes.c_void_p()
    if libc.getifaddrs(ctypes.byref(first)):
        return []
    found, pointer = [], first.value
    while pointer:
        entry = _Ifaddrs.from_address(pointer)
        pointer = entry.next
        if not entry.address or ~entry.flags & (_IFF_UP | _IFF_RUNNING):
            continue
        name, family = os.fsdecode(entry.name), _family(entry.address)
        if family == socket.AF_INET and entry.netmask:
            found.append((name, _ipv4(entry.address), _ipv4(entry.netmask)))
        elif family == socket.AF_INET6:
            packed = ctypes.string_at(entry.address + 8, 16)
            found.append((name, socket.inet_ntop(socket.AF_INET6, packed), ""))
    libc.freeifaddrs(first)
    return found


def describe(name: str) -> tuple[str, float | None]:
    """An interface's kind, and its speed in B/s."""
    if sys.platform == "linux":
        return _describe_linux(name.partition(":")[0])
    if sys.platform == "darwin":
        ports = _output("/usr/sbin/networksetup", "-listallhardwareports")
        return parse_macos(name, ports, _output("/sbin/ifconfig", name))
    return "unknown", None


def parse_macos(name: str, hardware_ports: str, ifconfig: str) -> tuple[str, float | None]:
    port = re.search(rf"Hardware Port: (.*)\nDevice: {re.escape(name)}$", hardware_ports, re.M)
    if port and re.search("Wi-?Fi|AirPort|WLAN", port[1]):
        return "wireless", None
    media = re.search(r"media: .*?(\d+)(G?)base", ifconfig, re.I)
    if media:
        return "wired", int(media[1]) * (1000 if media[2] else 1) * _MEGABIT
    return "unknown", None


def _describe_linux(name: str) -> tuple[str, float | None]:
    # Asked by ioctl, because /sys may show the interfaces of another network namespace.
    if _ioctl(_SIOCGIWNAME, name) or os.path.exists(f"/sys/class/net/{name}/phy80211"):
        rate = _ioctl(_SIOCGIWRATE, name)
        bits = struct.unpack_from("i", rate)[0] if rate else 0
        return "wireless", bits / 8 if bits > 0 else None
    hardware = _ioctl(_SIOCGIFHWADDR, name)
    if not hardware or struct.unpack_from("H", hardware)[0] not in (
        _ARPHRD_ETHER,
        _ARPHRD_INFINIBAND,
    ):
        return "unknown", None
    settings = ctypes.create_string_buffer(struct.pack("I", _ETHTOOL_GSET), 44)
    _ioctl(_SIOCETHTOOL, name, struct.pack("P", ctypes.addressof(settings)))
    low, high = struct.unpack_from("12xH14xH", settings.raw)
    megabits = high << 16 | low
    return "wired", None if megabits in (0, 0xFFFF, 0xFFFFFFFF) else megabits * _MEGABIT


def _ioctl(request: int, name: str, argument: bytes = b"") -> bytes | None:
    if sys.platform == "win32":
        return None
    import fcntl

    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        return fcntl.ioctl(handle, request, struct.pack("16s24s", os.fsencode(name), argument))[16:]
    return None


def _family(sockaddr: int) -> int:
    head = ctypes.string_at(sockaddr, 2)
    # The BSDs put a length before the family.
    return int.from_bytes(head, sys.byteorder) if sys.platform == "linux" else head[1]


def _ipv4(sockaddr: int) -> str:
    # They also cut a netmask's trailing zeros off, and say so in that length.
    size = 8 if sys.platform == "linux" else min(ctypes.string_at(sockaddr, 1)[0], 8)
    return socket.inet_ntoa(ctypes.string_at(sockaddr, size).ljust(8, b"\0")[4:])


def _output(*argv: str) -> str:
    try:
        return subprocess.run(argv, capture_output=True, text=True, timeout=5).stdout
    except (OSError, subprocess.SubprocessError):
        return ""
