import numpy as np
import pytest
from scipy import stats as reference

from benchctl import Derived, Metric
from benchctl.analysis.budgets import judge_case
from benchctl.analysis.comparisons import correct
from tests.toy import LOOKS, series, synthetic_case

THROUGHPUT = Metric("throughput", "B/s", "higher", "mean")
DELIVERY = Metric("delivery", "ratio", "higher", "proportion")
WOBBLE = np.array([-2, -1, 0, 1, 2]) / 1000


def verdict(arms, metric=None, **budget):
    case = synthetic_case(arms, *[metric] if metric else [], budget=budget)
    return list(judge_case(case))[-1]


@pytest.mark.parametrize(
    ("plain", "sealed", "expected"),
    [
        (
            [69.68, 75.90, 81.71, 81.81, 77.77],
            [71.95, 78.51, 84.16, 79.59, 76.76],
            {"difference": "0.82", "t": "0.809", "p": "0.464", "cohens_d": "0.17"},
        ),
        (
            [76.07, 76.17, 77.54, 79.90, 82.90],
            [75.93, 76.68, 78.53, 81.22, 84.47],
            {"difference": "0.85", "t": "2.79", "p": "0.049", "cohens_d": "0.26"},
        ),
    ],
    ids=["ethernet", "wifi"],
)
def test_published_lsl_figures_follow_from_their_raw_values(plain, sealed, expected):
    versus = synthetic_case({"plain": plain, "sealed": sealed}).row("sealed", "time").versus
    for name, text in expected.items():
        assert f"{getattr(versus, name):.{len(text.partition('.')[2])}f}" == text
    if expected["t"] == "0.809":
        assert versus.difference_interval == pytest.approx((-1.99, 3.63), abs=0.005)


def test_a_row_summarises_repeats_and_describes_all_samples():
    row = synthetic_case({"a": [[1, 2, 9], [3, 4, 5]]}).row("a", "time")
    assert (row.repeats, row.value, row.versus) == ([2, 4], 3, None)
    assert (row.samples.n, row.samples.median, row.samples.mean) == (6, 3.5, 4)


def test_throughput_is_total_over_total():
    # 100 B in 1 s, then 100 B in 9 s.
    case = synthetic_case({"a": [series([100, 100 / 9], [1, 9])]}, THROUGHPUT)
    assert case.row("a", "throughput").value == pytest.approx(20)


def test_trimming_changes_the_statistic_and_not_the_samples():
    row = synthetic_case({"a": [series([*[1] * 99, 1000], trim=0.01)]}).row("a", "time", "mean")
    assert (row.value, row.samples.max, row.samples.n) == (1, 1000, 100)


def test_interleaved_blocks_are_compared_pair_by_pair():
    speed = np.array([1, 1, 3, 3, 3.0])  # the machine slows down, for both arms
    other = speed * [1.1, 1.1, 1.1, 5, 5]  # and two blocks of one arm are preempted
    arms = {"a": [series(speed, blocks=5)] * 3, "b": [series(other, blocks=5)] * 3}
    assert synthetic_case(arms).row("b", "time").versus.relative == pytest.approx(0.1)


def test_unpaired_arms_get_welchs_test():
    a, b = [1, 2, 3, 4.5], [3, 5, 9]
    versus = synthetic_case({"a": a, "b": b}, paired=False).row("b", "time").versus
    assert not versus.paired
    assert versus.p == pytest.approx(reference.ttest_ind(b, a, equal_var=False).pvalue)


def test_a_repeat_that_one_arm_lacks_counts_for_none():
    assert synthetic_case({"a": [1, 2, 3], "b": [1, 2]}).row("a", "time").repeats == [1, 2]


@pytest.mark.parametrize(
    ("factor", "noise", "change"),
    [(1.005, 1, "same"), (1.1, 1, "worse"), (0.9, 1, "better"), (1.05, 100, "unclear")],
)
def test_change(factor, noise, change):
    case = synthetic_case({"a": [1] * 5, "b": factor + noise * WOBBLE})
    assert case.row("b", "time").versus.change == change


def test_holms_correction_can_make_a_change_unclear():
    arms = {"a": [1] * 5, **dict.fromkeys("bcd", 1.07 + 33 * WOBBLE)}
    family = [(row.versus, "lower") for row in synthetic_case(arms).rows() if row.versus]
    assert {versus.change for versus, _ in family} == {"worse"}
    correct(family)
    assert {versus.change for versus, _ in family} == {"unclear"}


@pytest.mark.parametrize(
    ("budget", "expected"),
    [
        ({"max": 1.01}, "pass"),
        ({"max": 1.0}, "inconclusive"),
        ({"max": 0.99}, "fail"),
        ({"min": 0.99}, "pass"),
        ({"min": 1.01}, "fail"),
        ({"max": 2, "warn": 1.0}, "warn"),
        ({"max": 2, "warn": 1.5}, "pass"),
        ({"min": 0.5, "warn": 1.5}, "warn"),
    ],
)
def test_a_verdict_needs_the_whole_interval(budget, expected):
    assert verdict({"a": 1 + WOBBLE}, **budget).verdict == expected


@pytest.mark.parametrize(
    ("limit", "allowance", "expected", "saved"),
    [
        (0.3, 0.01, "pass", False),
        (0.05, 0.3, "pass", True),
        (0.05, 0.2, "inconclusive", False),
        (0.2, 0.01, "inconclusive", False),
        (0.05, 0.1, "fail", False),
    ],
)
def test_allowance(limit, allowance, expected, saved):
    arms = {"a": [1] * 5, "b": 1.2 + WOBBLE}
    result = verdict(arms, max_overhead=limit, relative=True, allowance=allowance)
    assert (result.verdict, result.by_allowance) == (expected, saved)


def test_overhead_runs_in_the_metrics_worse_direction():
    slower = verdict({"a": [1] * 5, "b": 0.8 + WOBBLE}, THROUGHPUT, max_overhead=0.1, relative=True)
    assert (slower.verdict, round(slower.value, 3)) == ("fail", 0.2)
    faster = verdict({"a": [1] * 5, "b": 1.5 + WOBBLE}, THROUGHPUT, max_overhead=0.1, relative=True)
    assert faster.verdict == "pass"


def test_with_zeros_differences_decide():
    arms = {"a": [0] * 5, "b": 1 + WOBBLE}
    versus = synthetic_case(arms).row("b", "time").versus
    assert (versus.relative, versus.change) == (None, "worse")
    assert verdict(arms, max_overhead=0.05, relative=True).verdict == "fail"


def test_one_repeat_is_inconclusive_unless_exact():
    assert verdict({"a": [1]}, max=100).verdict == "inconclusive"
    counted = {"a": [series(100, exact=True)], "b": [series(105, exact=True)]}
    assert verdict(counted, max_overhead=0.05, relative=True).verdict == "pass"  # inclusive
    versus = synthetic_case(counted).row("b", "time").versus
    assert (versus.t, versus.p, versus.change) == (None, None, "worse")


def test_a_count_that_varies_is_not_taken_for_exact():
    row = synthetic_case({"a": [series(n, exact=True) for n in (10, 11, 12)]}).row("a", "time")
    assert not row.exact and row.interval[1] > 12


def test_one_failure_fails_a_perfect_record():
    perfect = [series(1, 1000)] * 5
    assert verdict({"a": perfect}, DELIVERY, min=1.0).verdict == "pass"
    assert verdict({"a": [*perfect, series(0.999, 1000)]}, DELIVERY, min=1.0).verdict == "fail"


def test_few_events_cannot_prove_a_high_proportion():
    result = verdict({"a": [series(1, 2)] * 3}, DELIVERY, min=0.95)
    assert result.verdict == "inconclusive" and result.interval[1] == 1


def test_a_lower_bound_can_fail_a_maximum_but_not_pass_it():
    bound = {"a": [series(5, exact=True, bound=(1, None))]}
    assert [verdict(bound, max=limit).verdict for limit in (4, 1e9)] == ["fail", "inconclusive"]
    no_loss_seen = {"a": [series(0, 100, bound=(1, None))] * 3}
    assert verdict(no_loss_seen, DELIVERY, max=0.0).verdict == "inconclusive"
    assumed = verdict({"a": [series(5, exact=True, bound=(1, 2), assumption="1 to 2")]}, max=10)
    assert (assumed.verdict, assumed.reason) == ("pass", "assuming 1 to 2")


def test_a_systematic_error_widens_the_interval():
    arms = {"a": [series(1 + wobble, uncertainty=0.1) for wobble in WOBBLE]}
    assert verdict(arms, max=1.05).verdict == "inconclusive"


def test_a_budget_can_choose_its_statistic():
    arms = {"a": [[*[1 + wobble] * 9, 11] for wobble in WOBBLE]}
    assert [verdict(arms, max=1.5, stat=s).verdict for s in (None, "mean")] == ["pass", "fail"]


def test_averages_of_blocks_cannot_pass_a_budget_on_the_tail():
    arms = {"a": [series([1 + wobble] * 16, batched=True) for wobble in WOBBLE]}
    assert [verdict(arms, max=2, stat=s).verdict for s in (None, "p99")] == ["pass", "inconclusive"]


def test_derived_values_become_a_row():
    case = synthetic_case({"a": [1, 2, 3]})
    case.metrics["rest"] = Metric("rest", "s")
    case.add(Derived("a", "rest", case.repeats("a", "time") - 2))
    row = case.row("a", "rest")
    assert row.derived and row.value == 0 and row.interval[0] < 0


def simulated(random, truth, repeats):
    machine = random.lognormal(0, 0.1, repeats)
    noise = random.lognormal(0, 0.02, (2, repeats))
    return {"a": machine * noise[0], "b": machine * noise[1] * (1 + truth)}


def covers(case, truth):
    low, high = case.compare("b", "a", "time").relative_interval
    return low <= truth <= high


@pytest.mark.parametrize("repeats", [5, 20])
def test_intervals_cover_the_truth_with_fixed_repeats(repeats):
    random = np.random.default_rng(repeats)
    hits = [covers(synthetic_case(simulated(random, 0.02, repeats)), 0.02) for _ in range(1500)]
    assert 0.93 <= np.mean(hits) <= 0.97


@pytest.mark.parametrize("truth", [0.0, 0.02])
def test_intervals_cover_the_truth_with_early_stopping(truth):
    """The budget is 2%: a truth on the limit is where stopping early does the most harm."""
    random, hits, lengths = np.random.default_rng(7), [], set()
    for _ in range(1000):
        arms = simulated(random, truth, LOOKS[-1])
        for look in LOOKS:
            so_far = {arm: values[:look] for arm, values in arms.items()}
            budget = {"max_overhead": 0.02, "relative": True}
            case = synthetic_case(so_far, budget=budget, looks=list(LOOKS), repeats=LOOKS[-1])
            if not case.benchmark.stopping.wants_more(
                look, 0, lambda c=case: next(judge_case(c)).verdict != "inconclusive"
            ):
                break
        hits.append(covers(case, truth))
        lengths.add(look)
    assert np.mean(hits) >= 0.94
    assert lengths == set(LOOKS)
