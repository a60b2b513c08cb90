"""Takes numbers from the log of a firmware that knows nothing of benchctl.

Such lines have no checksum. So a line counts only if it is whole: one JSON object, or a message
that a pattern matches from end to end, with no sign that another task wrote into it.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from benchctl_plugins.shared.devices.measure.lines import DAMAGE, printable

# ESP-IDF's `I (1234) tag: ` and the Arduino core's `[  1234][I][file.cpp:56] function(): `.
_PREFIX = re.compile(r"(?:[EWIDV] \([\d:.]+\) [^:]*|\[ *\d+\]\[[EWIDV]\]\[[^]]*\] [^:]*): ")

# What ESP-IDF logs by itself as it boots and joins a network.
_BOOT_FACTS = {
    "chip": re.compile(r"ESP-ROM:([a-z0-9]+)-"),
    "clock": re.compile(r"cpu freq: (\d+) Hz$"),
    "sdk": re.compile(r"ESP-IDF: +(\S+)$"),
    "build": re.compile(r"ELF file SHA256: +([0-9a-f]+)\.*$"),
    "rssi": re.compile(r"wifi:.*rssi: ?(-\d+)$"),
    "wifi_channel": re.compile(r"wifi:connected with .*, channel (\d+),"),
}


class LogFields:
    """Reads the fields of log lines by patterns, or without any as JSON."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = [re.compile(pattern) for pattern in patterns]
        self._torn = False
        self.damaged = 0
        self.near_miss = ""  # a line that a pattern matched only in part

    def read(self, line: str) -> dict[str, Any]:
        text = printable(line).strip()
        if not text:
            return {}
        prefix = _PREFIX.match(text)
        message = text[prefix.end() :] if prefix else text
        is_tail = self._torn and not prefix
        intruded = DAMAGE in text or bool(_PREFIX.search(text, 1))
        # The rest of a torn line follows the intruders' lines, with no prefix of its own.
        self._torn = intruded or (self._torn and not is_tail)
        if intruded or (is_tail and self._patterns):
            self.damaged += 1
            return {}
        return self._matched(text, message) if self._patterns else _json_fields(message)

    def _matched(self, text: str, message: str) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for pattern in self._patterns:
            match = pattern.fullmatch(message) or pattern.fullmatch(text)
            if match:
                fields.update(item for item in match.groupdict().items() if item[1] is not None)
            elif pattern.search(text):
                self.near_miss = message
        return fields


def _json_fields(message: str) -> dict[str, Any]:
    start = message.find("{")
    try:
        return dict(_flattened(json.loads(message[start:]), "")) if start >= 0 else {}
    except (ValueError, RecursionError):
        return {}


def _flattened(document: dict[str, Any], path: str) -> Iterator[tuple[str, Any]]:
    for name, value in document.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{path}{name}.")
        else:
            yield path + name, value


def numbers(value: Any) -> list[float]:
    """A field's finite numbers: one, a list of them, or none."""
    found = []
    for item in value if isinstance(value, list) else [value]:
        try:
            number = float(item)
        except (TypeError, ValueError, OverflowError):
            continue
        if math.isfinite(number) and not isinstance(item, bool):
            found.append(number)
    return found


def boot_facts(line: str) -> dict[str, str]:
    text = printable(line).strip()
    if DAMAGE in text or _PREFIX.search(text, 1):
        return {}
    found = ((name, pattern.search(text)) for name, pattern in _BOOT_FACTS.items())
    return {name: match[1] for name, match in found if match}
