"""Tells how a board is attached: by a USB-to-serial adapter, or by its chip's own USB."""

from __future__ import annotations

import os
from typing import NamedTuple

#: The USB vendors of the CP210x, CH340, FTDI and PL2303 adapters.
ADAPTER_VENDORS = {0x10C4, 0x1A86, 0x0403, 0x067B}


class Attachment(NamedTuple):
    is_known: bool = False
    is_native: bool = False
    #: A USB stack such as TinyUSB sends nothing until the host asserts DTR.
    needs_dtr: bool = False


def attachment(url: str) -> Attachment:
    if "://" in url:
        return Attachment()
    from serial.tools import list_ports

    try:
        ports = [port for port in list_ports.comports() if _same(port.device, url) and port.vid]
    except OSError:
        ports = []
    if not ports:
        return Attachment()
    is_native = ports[0].vid not in ADAPTER_VENDORS
    # Espressif's USB Serial/JTAG unit is hardware, and takes the two lines as an adapter does.
    return Attachment(True, is_native, is_native and "JTAG" not in (ports[0].product or ""))


def _same(listed: str, named: str) -> bool:
    if os.name == "nt":
        return listed.upper() == named.upper().removeprefix("\\\\.\\")
    # macOS lists /dev/cu.NAME, and has the same port as /dev/tty.NAME.
    return os.path.realpath(listed) == os.path.realpath(named).replace("/dev/tty.", "/dev/cu.")
