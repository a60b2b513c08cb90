from collections import Counter

import numpy as np
import pytest

from benchctl import Metric
from benchctl_plugins.caveats import benchctl_caveats
from tests.toy import series, synthetic_case


@pytest.fixture
def random():
    return np.random.default_rng(3)


def clean(random, repeats=20, level=1.0):
    return [level * random.lognormal(random.normal(0, 0.02), 0.05, 16) for _ in range(repeats)]


def codes(case):
    caveats = list(benchctl_caveats(case))
    assert all(caveat.remedy for caveat in caveats)
    return {caveat.code for caveat in caveats}


def test_clean_data_rarely_raise_one(random):
    raised = Counter()
    for repeats in (5, 20) * 100:
        raised.update(codes(synthetic_case({arm: clean(random, repeats) for arm in "ab"})))
    assert raised.total() <= 4, raised


def test_drift_is_told_from_scatter():
    wifi = {"a": [76.07, 76.17, 77.54, 79.90, 82.90], "b": [75.93, 76.68, 78.53, 81.22, 84.47]}
    cable = {"a": [69.68, 75.90, 81.71, 81.81, 77.77], "b": [71.95, 78.51, 84.16, 79.59, 76.76]}
    assert codes(synthetic_case(wifi)) == {"drift"}
    assert codes(synthetic_case(cable)) == set()


def test_noisy():
    assert codes(synthetic_case({"a": [1, 2, 1.1, 1.9, 1.2]})) == {"noisy"}


def test_two_modes_are_told_from_a_wide_or_skewed_one(random):
    two = [samples * random.choice([1, 2], 16, p=[0.75, 0.25]) for samples in clean(random)]
    assert "bimodal" in codes(synthetic_case({"a": two}))
    for wide in (random.uniform(1, 3, (20, 16)), 1 + random.exponential(1, (20, 16))):
        assert "bimodal" not in codes(synthetic_case({"a": list(wide)}))


def test_few_repeats_unless_counted(random):
    assert codes(synthetic_case({"a": clean(random, 2)})) == {"few-repeats"}
    assert codes(synthetic_case({"a": [series(5, exact=True)]})) == set()


def test_timer_floor(random):
    for floor, expected in ((0.5, {"timer-floor"}), (0.01, set())):
        assert (
            codes(synthetic_case({"a": [series(s, floor=floor) for s in clean(random)]}))
            == expected
        )


def test_unpaired(random):
    assert codes(synthetic_case({arm: clean(random) for arm in "ab"}, paired=False)) == {"unpaired"}


def test_rare_costly_calls_that_the_median_hides(random):
    spiky = [np.append(samples[1:], 5) for samples in clean(random)]
    case = synthetic_case({"a": clean(random), "b": spiky})
    assert case.row("b", "time").versus.change != "worse"
    assert codes(case) == {"mean-differs"}
    blocks = {"a": clean(random), "b": spiky}
    totals = {arm: [series(s, blocks=16) for s in repeats] for arm, repeats in blocks.items()}
    assert codes(synthetic_case(totals, Metric("time", "s", summary="mean"))) == {"mean-differs"}


@pytest.mark.parametrize(
    ("activity", "busy"),
    [
        ({"busy": 1.9, "own": 0.9}, True),
        ({"busy": 2.0, "own": 1.9}, False),
        ({"busy": 1.0, "own": 1.0, "stolen": 0.8}, True),
        ({"own": 1.0, "load": 7.0}, True),
    ],
)
def test_busy_machine_counts_only_others_work(random, activity, busy):
    case = synthetic_case({"a": clean(random)})
    case.environment = {"main": {"cores": 2, "hostname": "box"}}
    for trial in case.trials["a"]:
        trial.header.activity = {"main": activity}
    assert ("busy-machine" in codes(case)) == busy


def values_only(arms, **more):
    return {c.code: c.values_only for c in benchctl_caveats(synthetic_case(arms, **more))}


def test_a_machine_that_moves_all_arms_alike_concerns_the_values_only(random):
    speeds = random.choice([1, 2.5], 12)
    arms = {arm: [speed * random.lognormal(0, 0.005, 16) for speed in speeds] for arm in "ab"}
    assert values_only(arms) == {"noisy": True, "bimodal": True}
    assert values_only(arms, budget={"max": 3}) == {"noisy": False, "bimodal": False}
    assert values_only({"a": arms["a"]}) == {"noisy": False, "bimodal": False}


def test_what_moves_one_arm_concerns_the_comparison(random):
    jumpy = [speed * random.lognormal(0, 0.005, 16) for speed in random.choice([1, 2.5], 12)]
    assert values_only({"a": clean(random, 12), "b": jumpy}) == {"noisy": False, "bimodal": False}
