"""What the importers share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar, cast

from benchctl import ImportedRow, Metric, Unit, UsageError, unit_of

T = TypeVar("T")

MAX_RESULTS = 100_000

TIME = Metric("time", "s", "lower", "median")
CPU_TIME = Metric("cpu_time", "s", "lower", "mean", secondary=True)
MAX_RSS = Metric("max_rss", "B", "lower", "max", secondary=True)
THROUGHPUT = Metric("throughput", "B/s", "higher", "median")
RATE = Metric("rate", "1/s", "higher", "median")


@lru_cache(maxsize=256)
def measured_unit(symbol: str) -> tuple[Unit, float]:
    """A base unit and a size, as `unit_of` gives, for `ns/op`, `ops/ms` and `cycles` too."""
    if symbol.lower() in ("cycles", "cycles/op"):
        return "count", 1.0
    if per := re.fullmatch(r"ops/([nuµμm]s|min|hr)", symbol):
        return "1/s", 1 / unit_of(per[1])[1]
    unit, size = unit_of(re.sub(r"(?<=.)/(op|iter|call)$", "", symbol))
    return cast(Unit, unit), size


def limited(results: Iterable[T], before: int = 0) -> list[T]:
    """Refuses a file as soon as it has too many: each takes far more memory than its text."""
    listed = list(islice(results, MAX_RESULTS + 1))
    if before + len(listed) > MAX_RESULTS:
        raise UsageError(f"a file may hold at most {MAX_RESULTS:,} results", "Split it.")
    return listed


def entries(document: Any, key: str) -> list[dict[str, Any]]:
    """The objects listed under a key, or none if the document has another shape."""
    listed = document.get(key) if isinstance(document, dict) else None
    return [entry for entry in listed if isinstance(entry, dict)] if type(listed) is list else []


def number(value: Any, scale: float = 1.0) -> float:
    if type(value) not in (int, float) or not abs(value) < 1e100:
        raise ValueError(f"expected a finite number, found {value!r:.40}")
    return float(value) * scale


def parse_number(text: str) -> float:
    """A number as a program prints it, without marks between thousands."""
    if not re.fullmatch(r"[+-]?[0-9]+(\.[0-9]*)?([eE][+-]?[0-9]+)?", text):
        raise ValueError(f"expected a number, found {text!r:.40}")
    return number(float(text))


def numbers(values: Any, scale: float = 1.0) -> list[float]:
    if not isinstance(values, list):
        raise ValueError(f"expected a list of numbers, found {values!r:.40}")
    return [number(value, scale) for value in values]


def figures(entry: dict[str, Any], scale: float = 1.0, **keys: str) -> dict[str, float]:
    """Those of a tool's own statistics that it states, under our names for them."""
    stated = {name: entry.get(key) for name, key in keys.items()}
    return {name: number(value, scale) for name, value in stated.items() if value is not None}


def summary_row(
    benchmark: str, metric: Metric, case: Mapping[str, Any], summaries: list[dict[str, float]]
) -> ImportedRow:
    """A result comes more than once where the output of several processes was appended."""
    if len(summaries) == 1:
        return ImportedRow(benchmark, metric, case=case, summary=summaries[0])
    return ImportedRow(benchmark, metric, case=case, summaries=summaries)


def date(text: Any) -> datetime | None:
    """A date without a zone is taken as UTC, so that it is the same wherever it is imported."""
    try:
        moment = datetime.fromisoformat(text)
    except (TypeError, ValueError):
        return None
    if not 1900 < moment.year < 9999:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def facts(**stated: Any) -> dict[str, Any]:
    return {key: v for key, v in stated.items() if isinstance(v, str | int) and v != ""}


def libraries(**versions: Any) -> dict[str, Any]:
    """The fact that lists libraries, or no fact if none has a version."""
    return {"libraries": known} if (known := facts(**versions)) else {}


def commit(text: Any) -> str | None:
    """Tools write words such as `unknown` where they find no commit."""
    return text if isinstance(text, str) and re.fullmatch(r"[0-9a-fA-F]{7,64}", text) else None


def first_few(items: Sequence[object], most: int = 12) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def left_out(what: str, names: Iterable[str]) -> list[str]:
    """A note that lists them, if there are any."""
    each = list(dict.fromkeys(names))
    return [f"Left out, as {what}: {first_few(each, 8)}."] if each else []


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a number added to those that came before."""
    counts: dict[str, int] = {}
    result = []
    for name in names:
        counts[name] = counts.get(name, 0) + 1
        result.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return result


def typed(text: str) -> str | int | float:
    """A number, if it reads back as the same text."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text):
        return int(text)
    exact = re.fullmatch(r"-?[0-9]+\.[0-9]+", text) and str(float(text)) == text
    return float(text) if exact else text
