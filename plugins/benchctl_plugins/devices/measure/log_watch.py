"""Follows a user's firmware's log in a thread, while the inlet reads its stream."""

from __future__ import annotations

import threading
import time

from benchctl_plugins.shared.devices.measure.monitor import Monitor
from benchctl_worker import Failure

from .log_values import LogValues


class LogWatch:
    """Passes a device's lines on to the values that are taken from them."""

    def __init__(self, monitor: Monitor, values: LogValues) -> None:
        self._monitor, self._values = monitor, values
        self._error: Exception | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def start_counting(self) -> None:
        self._monitor.running = self._values.counting = True

    def check(self) -> None:
        """Raises what the log has shown: a crash, a reboot or an unplugged cable."""
        if self._error:
            raise self._error

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def failure(self, message: str, remedy: str) -> Failure:
        """The stream may notice a crash before the log, which explains it better, has come."""
        self._thread.join(0.5)
        self.stop()
        self.check()
        return self._monitor.failure(message, remedy)

    def await_every_metric(self, seconds: float) -> None:
        """Some firmware reports only every few seconds, or when it has finished."""
        deadline = time.monotonic() + seconds
        while metric := self._values.missing():
            self.check()
            if time.monotonic() > deadline:
                raise self.failure(*self._values.explain(metric))
            time.sleep(0.02)

    def _follow(self) -> None:
        try:
            while not self._stopping.is_set():
                if line := self._monitor.next_line(time.monotonic() + 0.05):
                    self._values.take(line.text)
        except Exception as error:
            self._error = error
