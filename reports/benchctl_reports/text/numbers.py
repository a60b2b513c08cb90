"""Numbers for people. The digits shown follow the uncertainty."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from benchctl import display_scale, format_quantity

if TYPE_CHECKING:
    from benchctl import Interval

MISSING = "–"
#: From here on digits are grouped, and those that the interval does not support become zeros.
LONG = 10_000
#: A relative change whose interval spans zero, and over 1,000 points, says nothing.
HOPELESS = 10
#: Figures share a unit while they lie between these numbers of it.
SHARED_RANGE = (0.01, 1e5)
#: Rivals get up to so many significant digits, to tell them apart.
MOST_DIGITS = 5

#: A symbol, and its size in base units.
Scale = tuple[str, float]


class RawFigure(NamedTuple):
    """A value with its interval, before its unit and its digits are chosen."""

    value: float | None
    interval: Interval | None
    unit: str
    signed: bool = False
    #: Figures that have this alike are compared with each other.
    rivals: Hashable = None
    #: A standard deviation, which is written after it.
    deviation: float | None = None


def plain(value: float | None, unit: str) -> str:
    """A number that has no interval."""
    if value is None or not math.isfinite(value):
        return MISSING
    return format_quantity(value, unit)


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
    return _parts(RawFigure(value, interval, unit, signed))


def together(figures: Sequence[RawFigure]) -> list[tuple[str, str]]:
    """The parts of figures that are read side by side: in one unit, and no two rivals alike."""
    scale = _shared_scale(figures)
    digits = [0 if figure.signed else 2 for figure in figures]
    for most in range(3, MOST_DIGITS + 2):  # the last round only writes them
        parts = [_parts(figure, scale, n) for figure, n in zip(figures, digits, strict=True)]
        values: dict[tuple[Hashable, float], set[float | None]] = {}
        keys = [
            (figure.rivals, _as_read(number))
            for figure, (number, _) in zip(figures, parts, strict=True)
        ]
        for key, figure in zip(keys, figures, strict=True):
            values.setdefault(key, set()).add(figure.value)
        alike = [key[0] is not None and len(values[key]) > 1 for key in keys]
        if not any(alike):
            break
        digits = [most if is_alike else n for is_alike, n in zip(alike, digits, strict=True)]
    return parts


def _as_read(number: str) -> float:
    """`79 ms` and `79.0 ms` read alike."""
    digits = number.partition(" ")[0].rstrip("%").replace(",", "")
    return math.nan if digits == MISSING else float(digits)


def _shared_scale(figures: Sequence[RawFigure]) -> Scale | None:
    """The middle one's unit or the least one's, if all these of one base unit read well in it."""
    known = sorted((figure for figure in figures if _finite(figure.value)), key=_reach)
    for figure in known[len(known) // 2 :][:1] + known[:1]:
        scale, (least, most) = _own_scale(figure), SHARED_RANGE
        if least <= _reach(known[0]) / scale[1] and _reach(known[-1]) / scale[1] < most:
            return scale
    return None


def _ends(figure: RawFigure) -> tuple[float | None, float | None, float]:
    """Those of its interval that are finite, and half of its width."""
    low, high = (_finite(end) for end in figure.interval or (figure.value, figure.value))
    half = 0.0 if low is None or high is None else (high - low) / 2
    # A width that is left of rounding errors is none.
    return low, high, 0.0 if half <= abs(figure.value or 0) * 1e-12 else half


def _reach(figure: RawFigure) -> float:
    size, half = abs(figure.value or 0), _ends(figure)[2]
    return max(size, half) if figure.signed else size or half


def _parts(figure: RawFigure, scale: Scale | None = None, digits: int = 0) -> tuple[str, str]:
    """`digits` are the fewest significant ones that the value gets."""
    value, unit, signed = figure.value, figure.unit, figure.signed
    if value is None or not math.isfinite(value):
        return MISSING, ""
    low, high, half = _ends(figure)
    symbol, size = scale or _own_scale(figure)
    if (deviation := _finite(figure.deviation)) is not None:
        places = _places(max(abs(value), deviation) / size, 0)
        both = f"{_fixed(value / size, places)} ± {_fixed(deviation / size, places)}"
        return with_symbol(both, symbol), ""
    places = _estimate_places(value, low, half, size)
    if unit == "ratio":  # of a change, it is a fall that may come close to all
        shares = (-value,) if signed else (value, low)
        places = max(places, *map(_places_short_of_all, shares))
    if digits and value:
        places = max(places, digits - 1 - math.floor(math.log10(abs(value) / size)))
    number = _fixed(value / size, places, signed and value != 0)
    if not half and "." in number and math.isclose(round(value / size, places), value / size):
        number = number.rstrip("0").rstrip(".")
    if low is None or high is None:
        ends = _open_ends(value, low, high, size, places)
    elif signed and unit == "ratio" and low < 0 < high and high - low > HOPELESS:
        ends = "too noisy to tell"
    else:
        first, last = _fixed(low / size, places), _fixed(high / size, places)
        ends = f"{first} to {last}" if half and first != last else ""
    return with_symbol(number, symbol), ends


def _own_scale(figure: RawFigure) -> Scale:
    """Counts have no prefix, nor have exact sizes that are short enough without one."""
    if figure.unit == "count":
        return "", 1.0
    if figure.unit == "B" and not (_ends(figure)[2] or figure.deviation) and _reach(figure) < 1e5:
        return "B", 1.0
    return display_scale(_reach(figure), figure.unit)


def _estimate_places(value: float, low: float | None, half: float, size: float) -> int:
    places = _places(value / size, half / size)
    if half and value and value == low:  # a range up from a bound, which is itself well known
        places = max(places, _places(value / size, 0) - 1)
    return places


def _open_ends(
    value: float, low: float | None, high: float | None, size: float, places: int
) -> str:
    end, word = (low, "or more") if high is None else (high, "or less")
    if end is None:
        return "unbounded"
    limit = _fixed(end / size, places)
    return word if limit == _fixed(value / size, places) else f"{limit} {word}"


def difference_parts(
    value: float | None, interval: Interval | None, unit: str, signed: bool = False
) -> tuple[str, str]:
    """As `estimate_parts`, but two percentages differ by points."""
    number, ends = estimate_parts(value, interval, unit, signed)
    return number.replace("%", " points"), ends


def difference(
    value: float | None, interval: Interval | None, unit: str, signed: bool = False
) -> str:
    number, ends = difference_parts(value, interval, unit, signed)
    return f"{number} ({ends})" if ends else number


def two_digits(size: float) -> str:
    """`2.1`, `37`, `1200`"""
    return _fixed(size, 1 - math.floor(math.log10(size) + 1e-3)) if size else "0"


def span(low: float, high: float, unit: str) -> str:
    """`8.1 to 24.3 µs`"""
    scale = _own_scale(RawFigure(high, None, unit))
    first, last = (_parts(RawFigure(end, None, unit), scale)[0] for end in (low, high))
    return last if first == last else f"{first.removesuffix(scale[0]).strip()} to {last}"


def change_span(interval: Interval, unit: str) -> str:
    """`-3.1% to +5%`"""
    low, high = (
        estimate(end if abs(end + 1) < 0.01 else float(f"{end:.2g}"), None, unit, signed=True)
        if end is not None and math.isfinite(end) and (unit != "ratio" or end < HOPELESS * 10)
        else "any size"
        for end in interval
    )
    return f"{low} to {high}"


def spread(mean: float | None, stdev: float | None, unit: str) -> str:
    """`130 ± 100 µs`"""
    return _parts(RawFigure(mean, None, unit, deviation=stdev))[0]


def series(values: list[float | None], unit: str) -> tuple[list[str], str]:
    """Repeats on one scale, with enough digits to tell them apart; and that scale's symbol."""
    known = [value for value in values if value is not None] or [0.0]
    largest = max(known, key=abs)
    symbol, size = display_scale(largest, unit)
    places = max(_places(largest / size, (max(known) - min(known)) / size / 2), 0)
    if any(value % size for value in known):
        places = max(places, _places(largest / size, 0))
    if unit == "ratio":
        places = max(places, *map(_places_short_of_all, known))
    return [MISSING if v is None else _fixed(v / size, places, group=False) for v in values], symbol


def statistic(value: float | None) -> str:
    """A t or a d."""
    if value is None or not math.isfinite(value):
        return MISSING
    if abs(value) < 10:
        return _fixed(value, 2)
    return _fixed(value, 1 if abs(value) < 100 else 0)


def p_value(p: float | None) -> str:
    if p is None:
        return MISSING
    if p < 0.001:
        return "<0.001"
    if 0.0495 <= p < 0.05:  # must not round up to the threshold
        return f"{p:.4f}"
    return f"{p:.3f}" if p < 0.0995 else f"{p:.2f}"


def with_symbol(number: str, symbol: str) -> str:
    return number + symbol if symbol in ("", "%") else f"{number} {symbol}"


def _finite(end: float | None) -> float | None:
    return end if end is not None and math.isfinite(end) else None


def _places(value: float, half: float) -> int:
    """Decimals that give the interval's half-width two digits, or one where it starts high."""
    magnitude = math.floor(math.log10(abs(value))) if value else 0
    if not half:
        return max(0, min(2 - magnitude, 9))
    places = min(-math.floor(math.log10(half / 3)), max(0, 4 - magnitude), 9)
    return max(places, 1 - magnitude if abs(value) >= LONG else 0)


def _places_short_of_all(share: float | None) -> int:
    """One loss in a million must not read as 100%."""
    if share is None or not 0.99 < share < 1:
        return -9
    return min(9, -math.floor(math.log10(100 - 100 * share)))


def _fixed(number: float, places: int, signed: bool = False, group: bool = True) -> str:
    comma = "," if group and abs(number) >= LONG else ""
    return f"{round(number, places):{'+' if signed else ''}z{comma}.{max(places, 0)}f}"
