"""Reads a device's lines, keeps them all, and fails as soon as they tell of a crash."""

from __future__ import annotations

import contextlib
import re
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple

from benchctl_worker import Failure

from .lines import LineSplitter, printable
from .port import Port

_CRASHES = [
    (
        re.compile(r"Brownout detector was triggered"),
        "The device's supply voltage dropped (a brownout).",
        "Use a shorter cable, a powered hub or a stronger supply.",
    ),
    (
        # At the levels I, D and V, task_wdt only says that it has started.
        re.compile(r"(?<![IDV] )\(\d+\) task_wdt|^task_wdt|Task watchdog got|Soft WDT reset"),
        "The device's watchdog fired.",
        "Let the firmware yield more often, or lower the load.",
    ),
    (
        re.compile(r"Guru Meditation Error|Exception \(\d+\):|abort\(\) was called|assert failed:"),
        "The device's firmware panicked.",
        "Look up the address in the firmware's ELF file with addr2line.",
    ),
]
# The ROM of an ESP32, the ROM of an ESP8266, and our firmware. One boot may show two of them.
_BANNER = re.compile(r"rst:0x|rst cause:|\$0 boot\*")
# Flashing and opening the port may each reset the chip, and some ESP32s boot twice at power-on.
_BOOTS_ALLOWED = 3
_BOOT_REMEDY = "Check its power supply, and that the firmware was built for this chip."


class Line(NamedTuple):
    text: str
    arrival: float


class Monitor:
    """Reads a device's lines, and notices when it crashes or reboots."""

    def __init__(self, port: Port, log: Callable[[str], None]) -> None:
        self.port = port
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
                raise self._unplugged(error) from error
        line = self._waiting.popleft()
        text = printable(line.text)
        if text.strip():
            self._recent.append(text)
        self._check_crash(text)
        self._check_boot(text)
        return line

    def write(self, data: bytes) -> None:
        try:
            self.port.write(data)
        except OSError as error:
            raise self._unplugged(error) from error

    def failure(self, message: str, remedy: str, read_on: float = 0.0) -> Failure:
        """Quotes the log. `read_on` waits for the lines that follow, such as a backtrace."""
        deadline = time.monotonic() + read_on
        with contextlib.suppress(OSError):
            while time.monotonic() < deadline:
                self._receive()
        later = [line.text for line in self._waiting] + [self._splitter.unfinished]
        quoted = [*self._recent, *[printable(text) for text in later if text.strip()][:10]]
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

    def _check_crash(self, text: str) -> None:
        for pattern, message, remedy in _CRASHES:
            if pattern.search(text):
                raise self.failure(message, remedy, read_on=0.2)

    def _check_boot(self, text: str) -> None:
        for banner in _BANNER.findall(text):
            self._boots[banner] += 1
            if self.running:
                raise self.failure("The device rebooted during the trial.", _BOOT_REMEDY, 0.2)
            if self._boots[banner] > _BOOTS_ALLOWED:
                raise self.failure("The device is in a boot loop.", _BOOT_REMEDY)

    def _unplugged(self, error: OSError) -> Failure:
        return self.failure(
            f"The device at {self.port.url} was disconnected ({error}).",
            "Check the cable and the power supply, and that no other program reads the port.",
        )
