"""Reads a metric out of what a program printed."""

from __future__ import annotations

import json
import math
import re
from contextlib import suppress
from typing import Any

from benchctl_worker import Failure, Trial


class PrintedMetrics:
    """The metrics that one arm's program prints."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._metrics: dict[str, dict[str, Any]] = trial.params["metrics"]
        self._has_warned = False
        self._readings: list[dict[str, float]] = []

    def read(self, stdout: str, stderr: str) -> dict[str, float]:
        for name, metric in self._metrics.items():
            if metric["regex"] is not None and not (metric.get("match") or self._has_warned):
                self._check_matches(name, _matches(metric["regex"], stdout, stderr))
        values = {name: read_metric(name, m, stdout, stderr) for name, m in self._metrics.items()}
        self._readings.append(values)
        return values

    def is_exact(self, name: str) -> bool:
        """A size or count that is the same in every run. A time that is so has been rounded."""
        if name not in self._metrics or self._trial.unit(name) not in ("B", "count"):
            return False
        can_be_checked = len(self._readings) > 1 or self._trial.repeat > 0
        return can_be_checked and len({values[name] for values in self._readings}) == 1

    def _check_matches(self, name: str, matches: list[re.Match[str]]) -> None:
        if len({(_line_of(match), match[1]) for match in matches}) < 2:
            return
        first, last = matches[0], matches[-1]
        lines = len({_line_of(match) for match in matches})
        where = f"{lines} different lines, from {_quote(first)} to {_quote(last)}"
        if lines == 1:
            where = f"{len(matches)} times in the line {_quote(last)}"
        self._has_warned = True
        self._trial.caveat(
            "several-matches",
            f"The regex of '{name}' matches {where}. The last, {last[1]}, was taken.",
            "Make it match only the one that you mean, or give that metric `match: first` or "
            "`match: last`.",
        )


def _line_of(match: re.Match[str]) -> str:
    text, at = match.string, max(match.start(1), match.start())
    # Bounded, since one long line may hold a great many matches.
    before, after = text[max(0, at - 500) : at], text[at : at + 500]
    return before.rpartition("\n")[2] + after.partition("\n")[0]


def _quote(match: re.Match[str]) -> str:
    line = " ".join(_line_of(match).split())
    return f'"{line}"' if len(line) <= 60 else f'"{line[:57]}..."'


def read_metric(name: str, metric: dict[str, Any], stdout: str, stderr: str) -> float:
    if metric["regex"] is not None:
        matches = _matches(metric["regex"], stdout, stderr)
        chosen = 0 if metric.get("match") == "first" else -1
        found = _number_of(matches[chosen]) if matches else None
    else:
        found = _by_key(metric["key"], stdout)
    if found is None:
        printed = "\n".join((stdout or stderr).splitlines()[-5:])[-1000:] or "(nothing)"
        raise Failure(
            f"the metric '{name}' is not in what the program printed:\n{printed}",
            f"Correct its {'key' if metric['regex'] is None else 'regex'}.",
        )
    with suppress(TypeError, ValueError):
        if not isinstance(found, bool) and math.isfinite(float(found)):
            return float(float(found) * metric["scale"])
    raise Failure(
        f"the metric '{name}' was printed as {found!r}, which is not a plain number",
        "Print it with a decimal point, and without a unit or thousands separators.",
    )


def _matches(pattern: str, stdout: str, stderr: str) -> list[re.Match[str]]:
    """Those whose group caught something, in stdout or else in stderr."""
    for text in (stdout, stderr):
        if matches := [match for match in re.finditer(pattern, text, re.MULTILINE) if match[1]]:
            return matches
    return []


def _number_of(match: re.Match[str]) -> str:
    """A group that caught only part of `1,234` or `1.5e3` would give a wrong number."""
    text, (start, end) = match.string, match.span(1)
    before = re.search(r"(\d+[.,])*\d*$", text[max(0, start - 40) : start])
    after = re.match(r"\d*([.,]\d+)*([eE][-+]?\d+)?", text[end:])
    whole = (before[0] if before else "") + match[1] + (after[0] if after else "")
    is_csv_field = "," in match.re.pattern
    return match[1] if is_csv_field else whole


def _by_key(key: str, text: str) -> Any:
    """In the whole output, or else in the last line that is JSON and has the key."""
    for document in (text, *reversed(text.splitlines())):
        with suppress(ValueError, LookupError, TypeError):
            value = json.loads(document)
            if isinstance(value, dict) and key in value:
                return value[key]
            for part in key.split("."):
                value = value[int(part)] if isinstance(value, list) else value[part]
            return value
    return None
