"""Numbers for people. The digits shown follow the uncertainty."""

import math

from benchctl import Interval, Quantity, display_scale, format_quantity

MISSING = "–"


def plain(value: float | None, unit: str) -> str:
    """A number that has no interval."""
    return MISSING if value is None else format_quantity(value, unit)


def estimate(
    value: float | None, interval: Interval | None, unit: str, signed: bool = False
) -> str:
    """`108 µs (104 to 112)`"""
    number, ends = estimate_parts(value, interval, unit, signed)
    return f"{number} ({ends})" if ends else number


def estimate_parts(
    value: float | None, interval: Interval | None, unit: str, signed: bool = False
) -> tuple[str, str]:
    """`108 µs` and `104 to 112`. The second is empty where there is no interval to show."""
    if value is None:
        return MISSING, ""
    low, high = interval or (value, value)
    half = None if low is None or high is None else (high - low) / 2
    symbol, size = display_scale(max(abs(value), half or 0) if signed else value or half or 0, unit)
    if unit == "count" or (unit == "B" and not half and value < 1e5):
        symbol, size = ("B" if unit == "B" else ""), 1.0
    places = _places(value / size, half / size if half else None, is_share=unit == "ratio")
    number = _fixed(value / size, places, signed)
    if not half:
        number = number.rstrip("0").rstrip(".") if "." in number else number
    number += symbol if symbol in ("", "%") else f" {symbol}"
    if low is not None and high is not None:
        return number, "" if low == high else " to ".join(
            _fixed(end / size, places) for end in (low, high)
        )
    return number, "or more" if high is None else "or less"


def spread(mean: float | None, stdev: float | None, unit: str) -> str:
    """`130 ± 100 µs`"""
    if mean is None or stdev is None:
        return plain(mean, unit)
    symbol, size = display_scale(mean, unit)
    places = _places(mean / size, None, is_share=False)
    gap = "" if symbol in ("", "%") else " "
    return f"{_fixed(mean / size, places)} ± {_fixed(stdev / size, places)}{gap}{symbol}"


def cell(content: str | Quantity | None) -> str:
    """A cell of a scenario's table."""
    if isinstance(content, Quantity):
        return f"{estimate(content.value, content.interval, content.unit)} {content.mark}".strip()
    return MISSING if content is None else content


def _places(value: float, half: float | None, *, is_share: bool) -> int:
    """Decimals that give the interval's half-width two digits, or one where it starts high."""
    magnitude = math.floor(math.log10(abs(value))) if value else 0
    if half:
        places = -math.floor(math.log10(half / 3))
        return max(0, min(places, 4 - magnitude, 9))
    if is_share and 99.9 < value < 100:  # one loss in a million must not read as 100%
        return min(9, 1 - math.floor(math.log10(100 - value)))
    return max(0, min(2 - magnitude, 9))


def _fixed(number: float, places: int, signed: bool = False) -> str:
    return f"{number:{'+' if signed else ''}z.{places}f}"
