"""Reads a device's lines, keeps them all, and fails as soon as they tell of a crash."""

from __future__ import annotations

import contextlib
import re
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple, Protocol

from benchctl_worker import Failure

from . import crashes
from .lines import LineSplitter, printable

# The ROM of an ESP32, the ROM of an ESP8266, and our firmware. One boot may show two of them.
_BANNER = re.compile(r"rst:0x|rst cause:|^wdt reset|\$0 boot\*")
# Flashing and opening the port may each reset the chip, and some ESP32s boot twice at power-on.
_BOOTS_ALLOWED = 3
_BOOT_REMEDY = "Check its power supply, and that the firmware was built for this chip."


class DeviceLine(Protocol):
    """The way to a device's lines: a serial port, or what stands in for one."""

    url: str

    def read(self) -> bytes:
        """Whatever has arrived; nothing after a short wait. Raises OSError once it has gone."""

    def write(self, data: bytes) -> None: ...


class Line(NamedTuple):
    text: str
    arrival: float


class Monitor:
    """Reads a device's lines, and notices when it crashes or reboots."""

    def __init__(
        self, port: DeviceLine, log: Callable[[str], None], reopen: Callable[[], None] | None = None
    ) -> None:
        """`reopen` waits for a port that goes before the trial is `running`, as native USB does."""
        self.port = port
        self._reopen = reopen
        self.running = False  # from then on, any boot is a reboot
        self._log = log
        self._splitter = LineSplitter()
        self._waiting: deque[Line] = deque()
        self._recent: deque[str] = deque(maxlen=6)
        self._unlogged: list[str] = []
        self._boots: Counter[str] = Counter()

    def next_line(self, deadline: float) -> Line | None:
        """None at the deadline (of `time.monotonic`), however much the device still says."""
        while not self._waiting:
            if time.monotonic() >= deadline:
                self._check_crash(printable(self._splitter.unfinished))
                return None
            try:
                self._receive()
            except OSError as error:
                self._check_crash(printable(self._splitter.unfinished))
                self._recover(error)
        line = self._waiting.popleft()
        text = printable(line.text)
        if text.strip():
            self._recent.append(text)
        self._check_crash(text)
        self._check_boot(text)
        return line

    def skip_begun_line(self) -> None:
        """A port that is opened in the middle of `41 us` gives `1 us`, which looks whole."""
        with contextlib.suppress(OSError):  # the next read will find that too
            self._receive()
        if self._waiting or self._splitter.unfinished:
            self.next_line(time.monotonic() + 1)

    def write(self, data: bytes) -> None:
        try:
            self.port.write(data)
        except OSError as error:
            self._recover(error)

    def failure(self, message: str, remedy: str) -> Failure:
        """Quotes the log."""
        quoted = [*self._recent, *self._later()[:10]]
        if not quoted:
            return Failure(f"{message} It sent nothing at all.", remedy)
        log = "\n".join(f"  | {text[:160]}" for text in quoted)
        return Failure(f"{message} Its log ends:\n{log}", remedy)

    def finish_log(self) -> None:
        if self._splitter.unfinished:
            self._unlogged.append(self._splitter.unfinished)
        self._flush()

    def _receive(self) -> None:
        data = self.port.read()
        arrival = time.perf_counter()
        lines = self._splitter.feed(data)
        self._waiting.extend(Line(text, arrival) for text in lines)
        self._unlogged += lines
        if not data or len(self._unlogged) >= 200:
            self._flush()

    def _flush(self) -> None:
        if self._unlogged:
            self._log("\n".join(map(printable, self._unlogged)))
            self._unlogged.clear()

    def _later(self) -> list[str]:
        later = [line.text for line in self._waiting] + [self._splitter.unfinished]
        return [printable(text) for text in later if text.strip()]

    def _cause(self) -> crashes.Crash | None:
        """Waits for the lines that follow the latest, since those often name the cause."""
        deadline = time.monotonic() + 0.2
        with contextlib.suppress(OSError, EOFError, Failure):
            while time.monotonic() < deadline:
                self._receive()
        return crashes.cause_of([*list(self._recent)[-1:], *self._later()])

    def _check_crash(self, text: str) -> None:
        if crashes.is_fatal(text) and (crash := self._cause()):
            raise self.failure(crash.message, crash.remedy)

    def _check_boot(self, text: str) -> None:
        for banner in _BANNER.findall(text):
            self._boots[banner] += 1
            if self.running or self._boots[banner] > _BOOTS_ALLOWED:
                what = "rebooted during the trial" if self.running else "is in a boot loop"
                if crash := self._cause():
                    raise self.failure(f"The device {what}. {crash.message}", crash.remedy)
                raise self.failure(f"The device {what}.", _BOOT_REMEDY)

    def _recover(self, error: OSError) -> None:
        if self._reopen and not self.running:
            with contextlib.suppress(OSError):
                return self._reopen()
        raise self.failure(
            f"The device at {self.port.url} was disconnected ({error}).",
            "Check the cable and the power supply, and that no other program reads the port. "
            "A chip's own USB port also goes when its firmware crashes or restarts.",
        ) from error
