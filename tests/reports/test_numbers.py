import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchctl import format_quantity
from benchctl_reports.text import numbers
from benchctl_spec.units import parse_quantity


@pytest.mark.parametrize(
    ("value", "interval", "unit", "text"),
    [
        (108.3e-6, (104.1e-6, 112.4e-6), "s", "108 µs (104 to 112)"),
        (108.34e-6, (108.21e-6, 108.47e-6), "s", "108.34 µs (108.21 to 108.47)"),
        (1.234e-3, None, "s", "1.23 ms"),
        (5.002e-6, None, "s", "5.00 µs"),
        (5e-6, None, "s", "5 µs"),
        (1184, (1184, 1184), "B", "1184 B"),
        (123456, (123456, 123456), "count", "123,456"),
        (1234567, (1200000, 1270000), "count", "1,230,000 (1,200,000 to 1,270,000)"),
        (5712, (5650, 5774), "1/s", "5712 /s (5650 to 5774)"),
        (1.0, (0.9988, 1.0), "ratio", "100.00% (99.88 to 100.00)"),
        (0.999999, None, "ratio", "99.9999%"),
        (2e-6, (2e-6, None), "s", "2 µs (or more)"),
        (12e-6, (10e-6, None), "s", "12 µs (10.0 or more)"),
        (0.0, (0.0, 0.0), "s", "0 s"),
        (None, None, "s", "–"),
        (math.inf, None, "s", "–"),
    ],
)
def test_digits_follow_the_uncertainty(value, interval, unit, text):
    assert numbers.estimate(value, interval, unit) == text


def test_a_change_has_its_sign():
    assert numbers.estimate(0.2, (0.13, 0.27), "ratio", signed=True) == "+20% (13 to 27)"
    assert numbers.estimate(-1e-6, (-40e-6, 38e-6), "s", signed=True) == "-1 µs (-40 to 38)"


def test_only_a_fall_comes_close_to_all():
    assert numbers.estimate(0.998, (-0.17, 3.79), "ratio", signed=True) == "+100% (-17 to 379)"
    assert numbers.estimate(-0.998, (-0.9993, -0.9), "ratio", signed=True).startswith("-99.8%")


def test_one_loss_in_millions_is_not_all():
    text = numbers.estimate(1 - 3e-7, (1 - 2e-6, 1 - 1e-8), "ratio")
    assert text.startswith("99.99997%")


@given(st.floats(1e-9, 1e9), st.floats(1e-3, 2), st.sampled_from(["s", "B", "B/s", "1/s", "ratio"]))
def test_rounding_stays_well_inside_the_interval(value, share, unit):
    half = value * share
    number, _ = numbers.estimate_parts(value, (value - half, value + half), unit)
    assert parse_quantity(number.replace(",", ""), unit) == pytest.approx(
        value, abs=half / 3 + 1e-9
    )


def test_a_significant_p_never_reads_as_the_threshold():
    shown = [numbers.p_value(p) for p in (0.4634, 0.0485, 0.0498, 1e-9, None)]
    assert shown == ["0.46", "0.049", "0.0498", "<0.001", "–"]


def test_repeats_share_a_scale():
    assert numbers.series([0.00095, None, 0.00105], "s") == (["0.95", "–", "1.05"], "ms")


def test_a_change_that_could_be_anything_says_so():
    assert numbers.estimate(5.52, (-0.9997, 16032.55), "ratio", True) == "+552% (too noisy to tell)"
    assert numbers.estimate(30.0, (20.0, 45.0), "ratio", True) == "+3000% (2000 to 4500)"


@pytest.mark.parametrize(("rate", "text"), [(0.5, "0.5 /s"), (1000, "1000 /s"), (25e3, "25 k/s")])
def test_a_measured_rate_is_never_in_hertz(rate, text):
    assert format_quantity(rate, "1/s") == text


def test_percentages_differ_by_points():
    assert numbers.difference(-0.1, (-0.12, -0.08), "ratio", True) == "-10.0 points (-12.0 to -8.0)"
