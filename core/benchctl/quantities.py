"""Measured values for people. Handshakes come per second, where a spec's rates are in hertz."""

from benchctl_spec import units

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
