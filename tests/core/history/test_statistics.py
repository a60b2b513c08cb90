import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchctl.history.expectation import SETTLED, expect
from benchctl.history.levels import find_shifts


def noisy(seed, *levels, noise=0.03):
    """Values around each (level, runs) in turn."""
    means = np.concatenate([np.full(runs, float(level)) for level, runs in levels])
    return (means * (1 + noise * np.random.default_rng(seed).standard_normal(len(means)))).tolist()


def places(values):
    return [shift.at for shift in find_shifts(values)]


def fails(values, **options):
    limit = expect(values, **options).limit
    return values[-1] < limit if options.get("higher_is_better") else values[-1] > limit


def test_a_small_step_is_found_near_its_place():
    found = [places(noisy(seed, (1, 25), (1.05, 25))) for seed in range(500)]
    assert np.mean([any(abs(at - 25) <= 5 for at in shifts) for shifts in found]) >= 0.9


def test_the_range_of_a_step_usually_holds_its_true_place():
    shifts = [s for seed in range(300) for s in find_shifts(noisy(seed, (1, 25), (1.05, 25)))]
    assert np.mean([shift.earliest <= 25 <= shift.latest for shift in shifts]) >= 0.9
    assert np.median([shift.latest - shift.earliest for shift in shifts]) <= 8


@pytest.mark.parametrize("runs", [4, 8, 50])
def test_flat_histories_seldom_show_a_step(runs):
    assert np.mean([bool(places(noisy(seed, (1, runs)))) for seed in range(400)]) <= 0.04


@pytest.mark.parametrize("tests", [1, 100])
def test_a_large_step_is_caught_on_its_first_run(tests):
    caught = [fails(noisy(seed, (1, 30), (1.2, 1)), tests=tests) for seed in range(500)]
    assert np.mean(caught) >= 0.95


@pytest.mark.parametrize("runs", [6, 31])
def test_flat_stores_of_100_series_seldom_fail(runs):
    failed = [
        any(fails(noisy((store, series), (1, runs)), tests=100) for series in range(100))
        for store in range(100)
    ]
    assert np.mean(failed) <= 0.05


def test_several_steps_are_told_apart_and_a_spike_is_none():
    values = noisy(1, (1, 15), (1.3, 15), (0.8, 15))
    values[7] = 5
    first, second = find_shifts(values)
    assert (first.at, second.at) == (15, 30)
    assert (first.earliest, first.latest) == (15, 15)
    assert first.after / first.before == pytest.approx(1.3, rel=0.04)


def test_exact_values_step_by_any_change_over_the_minimum():
    assert places([1000] * 3 + [1020] * 3) == [3]
    assert places([1000] * 9 + [1005] * 9) == []
    assert places([0] * 9 + [2] * 9) == [9]
    assert fails([1000] * 6 + [1020])
    assert not fails([1000] * 6 + [1005])
    assert fails([1000] * 6 + [1005], min_change=0)
    assert not fails([0.1 + 0.2] * 6 + [0.1 + 0.2], min_change=0)
    assert not fails([0] * 7)


def test_a_count_that_flickers_has_no_step():
    values = [5, 5, 6, 5, 5, 5, 6, 6, 5, 5, 5, 5, 6, 5, 5, 5, 5, 6, 5, 5, 6]
    assert places(values) == []
    assert not fails(values)


def test_direction_decides_what_fails():
    drop, gain = noisy(2, (1, 30), (0.8, 1)), noisy(2, (1, 30), (1.2, 1))
    assert fails(drop, higher_is_better=True) and not fails(drop)
    assert fails(gain) and not fails(gain, higher_is_better=True)


def test_a_spike_in_the_past_hides_no_regression():
    assert fails(noisy(3, (1, 12), (3, 1), (1, 17), (1.2, 1)))


def test_a_regression_fails_until_it_is_accepted_or_settles():
    for runs in range(1, SETTLED + 1):
        assert fails(noisy(4, (1, 30), (1.3, runs)))
    assert not fails(noisy(4, (1, 30), (1.3, SETTLED + 1)))
    assert not fails(noisy(4, (1, 30), (1.3, 2)), accepted=30)
    assert fails(noisy(4, (1, 30), (1.3, 1), (1.7, 1)), accepted=30)


def test_failing_runs_do_not_pass_for_noise_in_a_short_history():
    for runs in (1, 2, 3):
        assert fails(noisy(4, (1, 6), (1.3, runs)))


def test_a_fix_passes_and_losing_an_improvement_fails():
    assert not fails(noisy(5, (1, 30), (1.3, 4), (1, 1)))
    assert fails(noisy(5, (1, 30), (0.7, 4), (1, 1)))


def test_a_machine_that_hops_between_levels_is_noise():
    assert not fails(noisy(6, *[(1, 6), (1.3, 6)] * 3))


def test_a_short_history_cannot_tell():
    assert expect([1, 1, 1, 1, 9]) is None


@given(st.lists(st.floats(-1e30, 1e30), min_size=6, max_size=40), st.data())
def test_any_finite_values_give_an_ordered_answer(values, data):
    for shift in find_shifts(values):
        assert 0 < shift.earliest <= shift.at <= shift.latest < len(values)
    expectation = expect(values, accepted=data.draw(st.integers(0, len(values) - 2)))
    assert expectation.limit >= expectation.level
