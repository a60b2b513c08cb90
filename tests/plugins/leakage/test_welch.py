import math

import numpy as np
import pytest
from scipy import stats

from benchctl_plugins.leakage import welch
from benchctl_plugins.leakage.review import judge

TICK = 10e-9


def classes(seed, delay=0.0, size=5000, tick=TICK):
    """Skewed times with interruptions, read from a clock that ticks."""
    random = np.random.default_rng(seed)

    def times(level):
        exact = level + random.gamma(2, 30e-9, size)
        exact += (random.random(size) < 0.01) * random.exponential(50e-6, size)
        return np.floor(exact / tick + random.random(size)) * tick

    return times(10e-6 + delay), times(10e-6)


def test_uncropped_it_is_welchs_t(monkeypatch):
    monkeypatch.setattr(welch, "CROPS", (1.0,))
    both = classes(1, 1e-6)
    expected = stats.ttest_ind(*both, equal_var=False).statistic
    assert welch.largest_t(*both) == pytest.approx(abs(expected))


def test_equal_classes_stay_quiet():
    assert all(welch.largest_t(*classes(seed)) < welch.QUIET for seed in range(200))


def test_cropping_finds_a_leak_that_interruptions_hide():
    both = classes(2, 20e-9)
    assert abs(stats.ttest_ind(*both, equal_var=False).statistic) < welch.QUIET
    assert welch.largest_t(*both) > welch.LEAK
    assert welch.difference(*both) == pytest.approx(20e-9, abs=3e-9)


def test_classes_that_do_not_overlap_are_a_leak():
    assert welch.largest_t(*classes(3, 1e-3)) > welch.LEAK


@pytest.mark.parametrize("tick", [1e-9, TICK, 100e-9])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_smallest_leak_is_found_and_a_third_of_it_is_not(tick, sign):
    smallest = welch.smallest_leak(*classes(0, tick=tick), tick)

    def found(delay):
        runs = (classes(seed, sign * delay, tick=tick) for seed in range(1, 41))
        return sum(welch.largest_t(*run) > welch.LEAK for run in runs)

    assert found(smallest) >= 36
    assert found(smallest / 3) <= 2


def test_a_real_leak_does_not_pass_for_noise():
    quiet, leaky = (welch.smallest_leak(*classes(4, delay), TICK) for delay in (0, 5e-6))
    assert leaky == pytest.approx(quiet, rel=0.15)


def test_nothing_is_claimed_of_too_few_or_equal_samples():
    assert math.isnan(welch.largest_t(*classes(5, 1e-3, size=4)))
    assert math.isnan(welch.smallest_leak(*classes(5, size=4), TICK))
    assert math.isnan(welch.largest_t(np.full(501, 1e-7), np.full(333, 1e-7)))


@pytest.mark.parametrize(
    ("t", "null", "leaky", "verdict", "said"),
    [
        ([1, 4], [1, 2], [99, 99], "pass", "no leak of 120 ns or more"),
        ([1, 11], [1, 2], [99, 99], "fail", "1 of 2 repeats"),
        ([1, 7], [1, 2], [99, 99], "inconclusive", "neither"),
        ([1, math.nan], [1, 2], [99, 99], "inconclusive", "neither"),
        ([1, 1], [1, 6], [99, 99], "inconclusive", "null control"),
        ([50, 50], [1, 12], [99, 99], "inconclusive", "null control"),
        ([1, 1], [1, 2], [99, 9], "inconclusive", "leaky control"),
        ([1, 1], [1, 2], [99, math.nan], "inconclusive", "leaky control"),
    ],
)
def test_the_verdict_needs_both_controls_to_behave(t, null, leaky, verdict, said):
    given, reason = judge(*map(np.array, (t, null, leaky)), 123e-9)
    assert given == verdict
    assert said in reason
