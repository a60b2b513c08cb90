"""A pyserial port that opens without resetting the chip, and whose errors have remedies."""

from __future__ import annotations

import contextlib
import errno
import os
import select
import threading
import time

import serial

from benchctl_worker import Failure

_POLL = 0.05


def permission_remedy(path: str) -> str:
    if os.name == "nt":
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
    return "Check the cable, the port's name and `baud`. `benchctl doctor` lists the ports."


class Port:
    """An open serial line to a device. Reads and writes raise OSError once it is unplugged."""

    def __init__(self, url: str, baud: int) -> None:
        self.url = url
        try:
            self._serial = serial.serial_for_url(url, baud, exclusive=True, do_not_open=True)
            # Where there is a descriptor to wait on, a read takes all that has come at once.
            # A socket:// port would otherwise be read byte by byte.
            self._selectable = url.startswith("socket://") or (
                os.name == "posix" and isinstance(self._serial, serial.Serial)
            )
            self._serial.timeout = 0 if self._selectable else _POLL
            if not url.startswith("rfc2217://"):  # which has no write timeout
                self._serial.write_timeout = 5
            self._serial.open()
        except (OSError, ValueError) as error:
            number = getattr(error, "errno", None)
            reason = os.strerror(number) if isinstance(number, int) else error
            raise Failure(f"Cannot open {url}: {reason}.", _open_remedy(url, error)) from error
        # RTS alone holds the chip in reset, so it goes first. A pty has neither line.
        with contextlib.suppress(OSError):
            self._serial.rts = False
            self._serial.dtr = False

    def reset_chip(self) -> None:
        try:
            self._serial.rts = True
            time.sleep(0.1)
            self._serial.reset_input_buffer()
            self._serial.rts = False
        except OSError as error:
            raise Failure(
                f"{self.url} has no RTS line to reset the device with.", "Leave `reset` out."
            ) from error

    def read(self) -> bytes:
        """Whatever has arrived, as soon as anything has; nothing after a short wait."""
        if not self._selectable:
            return self._serial.read(self._serial.in_waiting or 1)
        ready, _, _ = select.select([self._serial], [], [], _POLL)
        return self._serial.read(65536) if ready else b""

    def write(self, data: bytes) -> None:
        self._serial.write(data)

    def close(self, wait: bool = True) -> None:
        """pyserial sleeps after it closes a socket, so that the server can take the next one."""
        if wait:
            with contextlib.suppress(OSError):
                self._serial.close()
        else:
            threading.Thread(target=self.close, daemon=True).start()
