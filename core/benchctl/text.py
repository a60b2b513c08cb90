"""Values and other people's text, made fit to print."""

import re

from benchctl_spec import units

#: The name of a benchmark's only arm, which views leave out.
DEFAULT_ARM = "default"
#: Rates below this have no prefix: 999.9 /s beside 1.000 k/s would read badly.
PLAIN_RATES = 10_000


def display_scale(value: float, unit: str) -> tuple[str, float]:
    """The symbol that suits a value, and its size in base units."""
    if unit == "1/s" and abs(value) < PLAIN_RATES:
        return "/s", 1.0
    symbol, size = units.display_scale(value, unit)
    return symbol.replace("Hz", "/s"), size


def format_quantity(value: float, unit: str, digits: int = 3) -> str:
    """A value in base units, to `digits` significant digits: 0.0015 is `1.5 ms`."""
    if unit == "1/s" and abs(value) < PLAIN_RATES:
        return units.format_quantity(value, "/s", digits)
    return units.format_quantity(value, unit, digits).replace("Hz", "/s")


def last_lines(output: str, count: int = 6) -> str:
    lines = [printable(line)[:300] for line in output.splitlines() if line.strip()]
    return "\n".join(lines[-count:])


def printable(text: str) -> str:
    """A program's output without its colours and control characters, to be stored or quoted."""
    if text.isprintable():
        return text
    text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "", text)


def one_line(text: str) -> str:
    """Users' text with a space for each character that steers a terminal or that XML lacks."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\u200d" else " " for c in text)


def rough_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
