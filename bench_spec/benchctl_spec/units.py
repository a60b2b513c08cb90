"""Quantities as people write them, to and from base units."""

import math
import re
from decimal import Decimal

#: What a quantity in each base unit is called, and one as a user would write it.
NOUNS = {
    "s": ("duration", "30 s"),
    "B": ("size", "16 KiB"),
    "B/s": ("bandwidth", "100 Mbit/s"),
    "1/s": ("rate", "1000 Hz"),
    "count": ("number", "100"),
    "ratio": ("percentage", "5%"),
}
BASE_UNITS = tuple(NOUNS)


class UnitError(ValueError):
    """Text that is not a quantity, or could be more than one."""


Ladder = tuple[tuple[str, float], ...]

_SI: Ladder = (("", 1.0), ("k", 1e3), ("M", 1e6), ("G", 1e9), ("T", 1e12))
_BINARY: Ladder = (("", 1.0), ("Ki", 2.0**10), ("Mi", 2.0**20), ("Gi", 2.0**30), ("Ti", 2.0**40))


def _prefixed(prefixes: Ladder, symbol: str, size: float = 1.0) -> Ladder:
    return tuple((prefix + symbol, factor * size) for prefix, factor in prefixes)


#: The first ladder of a unit is the usual one. Another is shown where it is exact and shorter.
_LADDERS: dict[str, tuple[Ladder, ...]] = {
    "s": ((("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3), ("s", 1.0)),),
    "B": (_prefixed(_SI, "B"), _prefixed(_BINARY, "B")),
    "B/s": (_prefixed(_SI, "B/s"), _prefixed(_BINARY, "B/s"), _prefixed(_SI, "bit/s", 0.125)),
    "1/s": (_prefixed(_SI, "Hz"),),
    "count": ((("", 1.0),),),
    "ratio": ((("%", 0.01),),),
}
_USUAL = {
    "s": "ns, us, ms, s, min or h",
    "B": "B, kB, MB, GB, KiB, MiB or GiB",
    "B/s": "kB/s, MB/s, MiB/s, kbit/s, Mbit/s or Gbit/s",
    "1/s": "Hz, kHz, MHz or ops/s",
    "count": "no unit",
    "ratio": "%",
}
_BARE_READINGS = {
    "s": "{0} s or {0} ms",
    "B": "{0} B or {0} KiB",
    "B/s": "{0} Mbit/s or {0} MB/s",
    "1/s": "{0} Hz or {0} kHz",
}


def _spellings() -> dict[str, tuple[str, float]]:
    """Every accepted symbol, in lower case."""
    table: dict[str, tuple[str, float]] = {}

    def add(unit: str, size: float, words: str) -> None:
        table.update((word.lower(), (unit, size)) for word in words.split())

    add("s", 1e-12, "ps")
    for short, long, size in (
        ("n", "nano", 1e-9),
        ("u", "micro", 1e-6),
        ("m", "milli", 1e-3),
        ("", "", 1.0),
    ):
        add("s", size, f"{short}s {short}sec {short}secs {long}second {long}seconds")
    add("s", 60.0, "min mins minute minutes")
    add("s", 3600.0, "h hr hrs hour hours")
    for prefix, size in _SI + _BINARY:
        add("B", size, f"{prefix}B {prefix}byte {prefix}bytes")
        add("B/s", size, f"{prefix}B/s {prefix}byte/s {prefix}bytes/s")
        add("B/s", size / 8, f"{prefix}bit/s {prefix}bits/s {prefix}bps")
    for prefix, size in _SI:
        add("1/s", size, f"{prefix}Hz {prefix}ops/s {prefix}op/s {prefix}/s")
    add("1/s", 1.0, "1/s hertz ops fps rps qps samples/s calls/s items/s req/s requests/s msg/s")
    add("ratio", 0.01, "% percent pct")
    add("ratio", 1e-6, "ppm")
    add("ratio", 1.0, "ratio x ×")
    add("count", 1.0, "count")
    return table


_SYMBOLS = _spellings()
_QUANTITY = re.compile(
    r"([+-]?(?:\d{1,3}(?: \d{3})+(?!\d)(?:\.\d*)?|\d+(?:_\d+)*(?:\.\d*)?|\.\d+)"
    r"(?:[eE][+-]?\d{1,3})?) ?(.*)",
    re.ASCII,
)
_COMMA = re.compile(r"[+-]?[\d.]*,\d[\d,.]*", re.ASCII)


def unit_of(symbol: str) -> tuple[str, float]:
    """The base unit that a symbol measures, and the symbol's size in it."""
    written = "".join(symbol.split()).replace("µ", "u").replace("μ", "u")
    written = re.sub(r"/sec(ond)?$", "/s", written, flags=re.IGNORECASE)
    if not written:
        return "count", 1.0
    # Case is forgiven, except where it is all that tells two units apart.
    if written == "mHz":
        return "1/s", 1e-3
    if written.endswith("Bps"):
        written = written.removesuffix("ps") + "/s"
    elif re.fullmatch(r"([kKMGT]i?)?b/s", written):
        written = written.removesuffix("/s") + "it/s"
    elif match := re.fullmatch(r"([KMGT]i?)b|([mgt]i?|ki)b(/s)", written):
        prefix, per = (match[1] or match[2]).capitalize(), match[3] or ""
        bits = f" or {prefix}bit/s" if per else " for bytes"
        raise UnitError(f"'{symbol}' could be bits or bytes: write {prefix}B{per}{bits}")
    if written == "m":
        raise UnitError("'m' could be minutes or milliseconds: write min or ms")
    try:
        return _SYMBOLS[written.lower()]
    except KeyError:
        raise UnitError(
            f"unknown unit '{symbol}': use one such as s, ms, us, B, MiB, MB/s, Hz, ops/s or %"
        ) from None


def split_quantity(text: str) -> tuple[Decimal, str] | None:
    """The number that `text` starts with and what follows it, or None if it starts with none."""
    text = " ".join(text.split()).replace("−", "-")
    if comma := _COMMA.match(text):
        raise UnitError(_comma_message(comma[0], text[comma.end() :]))
    match = _QUANTITY.fullmatch(text)
    return (Decimal(match[1].replace(" ", "")), match[2]) if match else None


def _comma_message(number: str, rest: str) -> str:
    whole, decimal = number.replace(",", ""), number.replace(".", "").replace(",", ".")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", number):
        return (
            f"'{number}' is ambiguous, as a comma can mark thousands or decimals: "
            f"write {whole}{rest} or {decimal}{rest}"
        )
    meant = whole if re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", number) else decimal
    if meant.count(".") > 1:
        return f"'{number}' is not one number: a list is written [1, 2, 3]"
    return f"the comma in '{number}' is ambiguous: write {meant}{rest}"


def parse_quantity(text: str, unit: str) -> float:
    """The value of text such as `30 s` in the base unit `unit`. Only counts and 0 may be bare."""
    noun, example = NOUNS.get(unit, NOUNS["count"])
    parts = split_quantity(text)
    if parts is None:
        raise UnitError(f"expected a {noun} such as {example}, not '{text}'")
    number, symbol = parts
    size = 1.0
    if symbol and symbol != unit:
        size = _size_in(unit, symbol, text)
    elif not symbol and number and (unit == "ratio" or unit in _BARE_READINGS):
        bare = text.strip()
        readings = _BARE_READINGS.get(unit, "{0}% or {1:g}%").format(bare, float(number) * 100)
        raise UnitError(f"'{bare}' is ambiguous without a unit: write {readings}, for example")
    # Decimal arithmetic makes `100 us` and `0.1 ms` the very same float.
    value = float(number * Decimal(repr(size))) if number.adjusted() < 400 else math.inf
    if not math.isfinite(value):
        raise UnitError(f"'{text[:40]}' is too large")
    return value


def _size_in(unit: str, symbol: str, text: str) -> float:
    noun, example = NOUNS.get(unit, NOUNS["count"])
    try:
        found, size = unit_of(symbol)
    except UnitError as error:
        if not str(error).startswith("unknown unit"):
            raise
        usual = _USUAL.get(unit, unit)
        raise UnitError(f"unknown unit '{symbol}' in '{text}': a {noun} takes {usual}") from None
    if found != unit:
        raise UnitError(f"expected a {noun} such as {example}, but '{text}' is a {NOUNS[found][0]}")
    return size


def display_scale(value: float, unit: str) -> tuple[str, float]:
    """The symbol that suits a value of this magnitude, and its size in base units."""
    return _rung(_LADDERS[unit][0], value) if unit in _LADDERS else (unit, 1.0)


def _rung(ladder: Ladder, value: float) -> tuple[str, float]:
    if value == 0 or not math.isfinite(value):
        return next((rung for rung in ladder if rung[1] == 1), ladder[0])
    return next((rung for rung in reversed(ladder) if abs(value) >= rung[1]), ladder[0])


def format_quantity(value: float, unit: str, digits: int = 3) -> str:
    """A value in base units for people, to `digits` significant digits."""
    if not math.isfinite(value):
        return str(value)
    ladders = _LADDERS.get(unit, (((unit, 1.0),),))
    # Rounding first lets 999.7 µs become 1 ms, not 1000 µs.
    rounded = float(f"{value:.{digits}g}")
    candidates = [_written(value, _rung(ladders[0], rounded), digits)]
    candidates += [_written(value, _rung(ladder, value), digits) for ladder in ladders[1:]]
    exact = [candidate for candidate in candidates if candidate[2]]
    number, symbol, _ = min(exact, key=lambda c: len(c[0].strip("0"))) if exact else candidates[0]
    return number + symbol if symbol in ("", "%") else f"{number} {symbol}"


def _written(value: float, rung: tuple[str, float], digits: int) -> tuple[str, str, bool]:
    symbol, size = rung
    scaled = Decimal(repr(float(value))) / Decimal(repr(size))
    if scaled and not -7 < scaled.adjusted() < 15:
        return f"{float(scaled):.{digits}g}", symbol, False
    number = f"{scaled:.{max(0, digits - 1 - scaled.adjusted())}f}" if scaled else "0"
    if "." in number:
        number = number.rstrip("0").removesuffix(".")
    return number, symbol, Decimal(number) == scaled
