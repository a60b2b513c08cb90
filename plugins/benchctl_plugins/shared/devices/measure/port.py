"""A pyserial port that opens without resetting the chip, and whose errors have remedies."""

from __future__ import annotations

import contextlib
import errno
import os
import select
import sys
import threading
import time
from collections.abc import Sequence
from itertools import cycle

import serial

from benchctl_worker import Failure

from .usb import attachment

_POLL = 0.05
#: Seconds after which a port of an unknown kind that has sent nothing is given DTR.
_SILENCE = 1.0
_IS_WINDOWS = os.name == "nt"


def permission_remedy(path: str) -> str:
    if sys.platform == "win32":
        return "Close the serial monitor or other program that has the port open."
    import grp

    try:
        group = grp.getgrgid(os.stat(path).st_gid).gr_name
    except (OSError, KeyError):
        group = "dialout"
    if group in ("root", "wheel"):
        return f"Only root may use it: give your user access to {path}, for example by a udev rule."
    return f"Join its group with `sudo usermod -aG {group} $USER`, then log out and in again."


def _open_remedy(url: str, error: Exception) -> str:
    number = getattr(error, "errno", None)
    if number == errno.EACCES or "PermissionError" in str(error):
        return permission_remedy(url)
    if number in (errno.EBUSY, errno.EAGAIN):
        return "Close the serial monitor or other run that has the port open."
    if "://" in url:
        return "Check the address, and that the serial server is running."
    return (
        "Check the cable, the port's name and `baud`. `benchctl doctor` lists the ports. "
        "One that changes its name has a lasting one, on Linux in /dev/serial/by-id."
    )


class Port:
    """An open serial line to a device. Reads and writes raise OSError once it is unplugged."""

    def __init__(
        self, url: str, baud: int, patience: float = 0.0, other_bauds: Sequence[int] = ()
    ) -> None:
        """Waits for `patience` seconds for the port, as native USB is away after flashing."""
        self.url = url
        self.baud = baud
        self._bauds = cycle([*other_bauds, baud])
        self._dtr_due: float | None = None
        try:
            self._open_by(time.monotonic() + patience)
        except (OSError, ValueError) as error:
            number = getattr(error, "errno", None)
            reason = os.strerror(number) if isinstance(number, int) else error
            raise Failure(f"Cannot open {url}: {reason}.", _open_remedy(url, error)) from error

    @property
    def is_paced(self) -> bool:
        """Whether `baud` is the speed of the data. Native USB and raw sockets ignore it."""
        return not (self._attachment.is_native or self.url.startswith("socket://"))

    def reopen(self, deadline: float) -> None:
        """Waits for a port that has gone to come back. Raises OSError if it does not."""
        self.close()
        time.sleep(_POLL)
        self._open_by(deadline)

    def retune(self) -> None:
        """Goes on to the next of its speeds, unless the adapter refuses that."""
        if (baud := next(self._bauds)) != self.baud:
            with contextlib.suppress(OSError, ValueError):
                self._serial.baudrate = baud
                self.baud = baud

    def reset_chip(self) -> None:
        try:
            self._release_lines()
            self._set_rts(True)
        except OSError as error:
            raise Failure(
                f"{self.url} has no RTS line to reset the device with.", "Leave `reset` out."
            ) from error
        time.sleep(0.1)
        with contextlib.suppress(OSError):  # native USB may be away by now, as a read will find
            self._serial.reset_input_buffer()
            self._set_rts(False)
            if self._attachment.needs_dtr:
                time.sleep(0.2)  # while a chip starts, DTR alone selects its boot loader
                self._assert_lines()

    def read(self) -> bytes:
        """Whatever has arrived, as soon as anything has; nothing after a short wait."""
        if self._selectable:
            ready, _, _ = select.select([self._serial], [], [], _POLL)
            data = self._serial.read(65536) if ready else b""
        else:
            data = self._serial.read(self._serial.in_waiting or 1)
        if data:
            self._dtr_due = None
        elif self._dtr_due and time.monotonic() > self._dtr_due:
            self._dtr_due = None
            with contextlib.suppress(OSError):
                self._serial.dtr = True
        return data

    def write(self, data: bytes) -> None:
        self._serial.write(data)

    def close(self, wait: bool = True) -> None:
        """pyserial sleeps after it closes a socket, so that the server can take the next one."""
        if wait:
            with contextlib.suppress(OSError):
                self._serial.close()
        else:
            threading.Thread(target=self.close, daemon=True).start()

    def _open_by(self, deadline: float) -> None:
        while True:
            try:
                return self._open()
            except OSError:
                if time.monotonic() >= deadline:
                    raise
            time.sleep(_POLL)

    def _open(self) -> None:
        url = self.url
        self._serial = serial.serial_for_url(url, self.baud, exclusive=True, do_not_open=True)
        # Where there is a descriptor to wait on, a read takes all that has come at once.
        # A socket:// port would otherwise be read byte by byte.
        self._selectable = url.startswith("socket://") or (
            os.name == "posix" and isinstance(self._serial, serial.Serial)
        )
        self._serial.timeout = 0 if self._selectable else _POLL
        if not url.startswith("rfc2217://"):  # which has no write timeout
            self._serial.write_timeout = 5
        # Windows can open a port with both lines off. Elsewhere, opening turns both on.
        if _IS_WINDOWS and "://" not in url:
            self._serial.rts = self._serial.dtr = False
        self._serial.open()
        self._attachment = attachment(url)
        self._dtr_due = None if self._attachment.is_known else time.monotonic() + _SILENCE
        with contextlib.suppress(OSError):  # a pty has neither line
            if self._attachment.needs_dtr:
                self._assert_lines()
            else:
                self._release_lines()

    # RTS alone holds a chip in reset, so it is the first to be released and the last to be set.
    def _release_lines(self) -> None:
        self._set_rts(False)
        self._serial.dtr = False

    def _assert_lines(self) -> None:
        self._serial.dtr = True
        self._set_rts(True)

    def _set_rts(self, state: bool) -> None:
        self._serial.rts = state
        if _IS_WINDOWS:  # its usbser.sys sends the two lines only when DTR is written
            self._serial.dtr = self._serial.dtr
