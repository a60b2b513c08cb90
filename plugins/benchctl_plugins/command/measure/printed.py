"""Reads a metric out of what a program printed."""

from __future__ import annotations

import json
import math
import re
from contextlib import suppress
from typing import Any

from benchctl_worker import Failure


def read_metric(name: str, metric: dict[str, Any], stdout: str, stderr: str) -> float:
    if metric["regex"] is not None:
        found = _by_regex(metric["regex"], stdout) or _by_regex(metric["regex"], stderr)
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


def _by_regex(pattern: str, text: str) -> str | None:
    matches = list(re.finditer(pattern, text, re.MULTILINE))
    if not matches or matches[-1][1] is None:
        return None
    # A group that caught only part of `1,234` or `1.5e3` would give a wrong number.
    start, end = matches[-1].span(1)
    before = re.search(r"(\d+[.,])*\d*$", text[max(0, start - 40) : start])
    after = re.match(r"\d*([.,]\d+)*([eE][-+]?\d+)?", text[end:])
    whole = (before[0] if before else "") + matches[-1][1] + (after[0] if after else "")
    is_csv_field = "," in pattern
    return matches[-1][1] if is_csv_field else whole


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
