"""Gathers a trial's metrics and facts from the lines of a user's log."""

from __future__ import annotations

import time
from typing import Any

from benchctl_plugins.shared.devices.measure.connecting import record_facts
from benchctl_worker import Trial

from .log_fields import LogFields, boot_facts, numbers

#: A size or a share may be a change, and so negative, but for these.
NEVER_NEGATIVE = ("cpu", "heap_free", "heap_min")


class LogValues:
    """What a log has said so far. Metrics count only while `counting` is set."""

    def __init__(self, trial: Trial) -> None:
        self.counting = False
        self._trial, self._began = trial, time.monotonic()
        patterns = trial.params["log_pattern"]
        self._fields = LogFields([patterns] if isinstance(patterns, str) else patterns)
        self._facts: dict[str, Any] = {}
        self._seen: set[str] = set()
        #: By metric: numbers in base units, and the text of whatever was no number.
        self._logged: dict[str, list[float | str]] = {m: [] for m in trial.params["log_metrics"]}

    def take(self, line: str) -> None:
        params, fields = self._trial.params, self._fields.read(line)
        self._seen.update(fields)
        self._facts.update(boot_facts(line))
        for fact, field in params["log_facts"].items():
            if isinstance(fields.get(field), (str, int, float)):
                self._facts[fact] = fields[field]
        if not self.counting:
            return
        for metric, mapping in params["log_metrics"].items():
            value = fields.get(mapping["field"])
            for item in value if isinstance(value, list) else [value]:
                if item is not None:
                    scaled = [number * mapping["scale"] for number in numbers(item)]
                    self._logged[metric] += scaled or [str(item)[:40]]

    @property
    def has_any(self) -> bool:
        return any(self._logged.values())

    def missing(self) -> str | None:
        """A metric that has no value yet."""
        return next((metric for metric in self._logged if not self._split(metric)[0]), None)

    def explain(self, metric: str) -> tuple[str, str]:
        """Why a metric has no value, and the remedy."""
        mapping = self._trial.params["log_metrics"][metric]
        if impossible := self._split(metric)[1]:
            last = impossible[-1]
            said = f"'{last}'" if isinstance(last, str) else f"{last / mapping['scale']:.10g}"
            return (
                f"No value that the device logged for {metric} can be true, such as {said} "
                f"{mapping['unit']} in a trial of {time.monotonic() - self._began:.1f} s.",
                "Correct its `unit` or `field`. If the work takes that long, raise `duration`.",
            )
        message = f"The device logged no number as '{mapping['field']}', for {metric}."
        if miss := self._fields.near_miss:
            return message, f"`log_pattern` must match the whole message, such as: {miss}"
        if self._seen:
            fields = ", ".join(sorted(self._seen)[:30])
            return (
                message,
                f"The fields that it logged are: {fields}. If it is slow, raise `timeout`.",
            )
        reading = (
            "`log_pattern`" if self._trial.params["log_pattern"] else "that its lines are JSON"
        )
        return message, (
            f"Check `baud`, and {reading}. If it prints only when it boots, set `reset: true`."
        )

    def record(self) -> None:
        trial, left_out = self._trial, {}
        record_facts(trial, self._facts)
        trial.note("damaged_log_lines", self._fields.damaged)
        for metric in self._logged:
            possible, impossible = self._split(metric)
            trial.record(metric, possible)
            if impossible:
                seconds = time.monotonic() - self._began
                left_out[metric] = {
                    "count": len(impossible),
                    "example": impossible[0],
                    "seconds": seconds,
                }
        if left_out:
            trial.note("impossible_values", left_out)

    def _split(self, metric: str) -> tuple[list[float], list[float | str]]:
        """The values that can be true, and the others."""
        unit = self._trial.unit(metric)
        may_be_negative = unit not in ("s", "1/s", "B/s") and metric not in NEVER_NEGATIVE
        least = float("-inf") if may_be_negative else 0.0
        most = time.monotonic() - self._began if unit == "s" else float("inf")
        possible: list[float] = []
        impossible: list[float | str] = []
        for value in self._logged[metric]:
            if isinstance(value, float) and least <= value <= most:
                possible.append(value)
            else:
                impossible.append(value)
        return possible, impossible
