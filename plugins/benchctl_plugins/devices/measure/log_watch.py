"""Follows a user's firmware's log in a thread, while the inlet reads its stream."""

from __future__ import annotations

import threading
import time
from collections.abc import Mapping
from typing import Any

from benchctl_plugins.shared.devices.measure.monitor import Monitor
from benchctl_worker import Failure

from .log_fields import LogFields, boot_facts, numbers


class LogWatch:
    """Collects the metrics and facts that a user's firmware logs."""

    def __init__(self, monitor: Monitor, params: Mapping[str, Any]) -> None:
        self.monitor = monitor
        self.values: dict[str, list[float]] = {metric: [] for metric in params["log_metrics"]}
        self.facts: dict[str, Any] = {}
        patterns = params["log_pattern"]
        self.fields = LogFields([patterns] if isinstance(patterns, str) else patterns)
        self._params = params
        self._seen: set[str] = set()
        self._error: Exception | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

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
        return self.monitor.failure(message, remedy)

    def await_every_metric(self, seconds: float) -> None:
        """Some firmware reports only every few seconds, or when it has finished."""
        deadline = time.monotonic() + seconds
        while missing := [metric for metric, values in self.values.items() if not values]:
            self.check()
            if time.monotonic() > deadline:
                field = self._params["log_metrics"][missing[0]]["field"]
                message = f"The device logged no number as '{field}', for {missing[0]}."
                raise self.failure(message, self._advice())
            time.sleep(0.02)

    def _advice(self) -> str:
        if self.fields.near_miss:
            return f"`log_pattern` must match the whole message, such as: {self.fields.near_miss}"
        if self._seen:
            return f"The fields that it logged are: {', '.join(sorted(self._seen)[:30])}."
        return "Check `baud`. Lines are read as JSON, unless you give a `log_pattern`."

    def _follow(self) -> None:
        try:
            while not self._stopping.is_set():
                line = self.monitor.next_line(time.monotonic() + 0.05)
                if line:
                    self._take(line.text)
        except Exception as error:
            self._error = error

    def _take(self, text: str) -> None:
        fields = self.fields.read(text)
        self._seen.update(fields)
        self.facts.update(boot_facts(text))
        for fact, field in self._params["log_facts"].items():
            if isinstance(fields.get(field), (str, int, float)):
                self.facts[fact] = fields[field]
        if self.monitor.running:
            for metric, mapping in self._params["log_metrics"].items():
                found = numbers(fields.get(mapping["field"]))
                self.values[metric] += [number * mapping["scale"] for number in found]
