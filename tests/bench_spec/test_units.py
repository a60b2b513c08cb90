import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchctl_spec.units import (
    BASE_UNITS,
    UnitError,
    display_scale,
    format_quantity,
    parse_quantity,
    unit_of,
)


@pytest.mark.parametrize(
    ("unit", "value", "spellings"),
    [
        ("s", 30, ["30 s", "30s", "30 sec", "30 Seconds", "0.5 min", "3e4 ms", "30\u00a0s"]),
        ("s", 0.0001, ["100 us", "100 µs", "100μs", "0.1 ms", ".1 MS"]),
        ("1/s", 1000, ["1kHz", "1000 hz", "1 KHZ", "1 000 Hz", "1_000 ops/s", "1000/s"]),
        ("B", 16384, ["16 KiB", "16kib", "16384 bytes", "16.384 kB"]),
        ("B/s", 1e6, ["8 Mbit/s", "8 Mbps", "8 Mb/s", "1 MB/s", "1 MBps", "1 MB/sec"]),
        ("ratio", 0.05, ["5%", "5 %", "5 percent"]),
        ("count", 1500, ["1500", "1.5e3"]),
    ],
)
def test_spellings(unit, value, spellings):
    assert {text: parse_quantity(text, unit) for text in spellings} == dict.fromkeys(
        spellings, value
    )


@pytest.mark.parametrize(
    ("text", "unit", "words"),
    [
        ("30", "s", "30 s or 30 ms"),
        ("5 m", "s", "minutes or milliseconds"),
        ("1,000 Hz", "1/s", "1000 Hz or 1.000 Hz"),
        ("1.234,5 Hz", "1/s", "write 1234.5 Hz"),
        ("0.95", "ratio", "0.95% or 95%"),
        ("10 mb/s", "B/s", "MB/s or Mbit/s"),
        ("10 Mb", "B", "bits or bytes"),
        ("10 parsecs", "s", "takes ns, us"),
        ("10 MB", "B/s", "is a size"),
        ("nan s", "s", "expected a duration"),
        ("1e999 s", "s", "too large"),
    ],
)
def test_what_is_unclear_is_refused(text, unit, words):
    with pytest.raises(UnitError, match=words):
        parse_quantity(text, unit)


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (1.8e-5, "s", "18 µs"),
        (-0.0012345, "s", "-1.23 ms"),
        (0.0009997, "s", "1 ms"),
        (0, "s", "0 s"),
        (1000, "1/s", "1 kHz"),
        (16384, "B", "16 KiB"),
        (64000, "B", "64 kB"),
        (1.2e6, "B/s", "1.2 MB/s"),
        (1234567, "B/s", "1.23 MB/s"),
        (12.5e6, "B/s", "100 Mbit/s"),
        (0.05, "ratio", "5%"),
        (123456, "count", "123456"),
    ],
)
def test_formatting(value, unit, text):
    assert format_quantity(value, unit) == text


def test_symbols_and_scales():
    assert unit_of("ms") == ("s", 0.001)
    assert (unit_of("mHz"), unit_of("MHz")) == (("1/s", 1e-3), ("1/s", 1e6))
    assert display_scale(2.5e-5, "s") == ("µs", 1e-6)


@given(st.floats(1e-18, 1e24), st.sampled_from(BASE_UNITS), st.sampled_from([3, 15]))
def test_what_is_shown_reads_back(value, unit, digits):
    shown = format_quantity(value, unit, digits)
    assert parse_quantity(shown, unit) == pytest.approx(value, rel=10 ** (1 - digits), abs=0)
