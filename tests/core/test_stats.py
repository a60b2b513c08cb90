import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats as scipy_stats

from benchctl.analysis import stats

# Whole thousandths: measurements have a resolution, and differences of these are well conditioned.
value = st.integers(-(10**6), 10**6).map(lambda n: n / 1000)
series = st.lists(value, min_size=2, max_size=30, unique=True)
pairs = st.lists(st.tuples(value, value), min_size=2, max_size=30).map(lambda p: np.array(p).T)
varied_pairs = pairs.filter(lambda p: np.ptp(p[1] - p[0]) > 1e-6)
anything = st.lists(st.floats(), max_size=6)
scales = st.sampled_from([1e-12, 1e-9, 1e-3, 1e6, 1e12])
confidences = st.sampled_from([0.9, 0.95, 0.999])


def close(expected):
    return pytest.approx(expected, rel=1e-6, abs=1e-8)


def figures(test):
    return (test.t, test.p, test.df, *test.interval)


def scipy_figures(test, confidence):
    return (test.statistic, test.pvalue, test.df, *test.confidence_interval(confidence))


@given(varied_pairs, confidences)
def test_the_paired_test_is_scipys(pair, confidence):
    expected = scipy_figures(scipy_stats.ttest_rel(pair[1], pair[0]), confidence)
    assert figures(stats.paired_t(*pair, confidence)) == close(expected)


@given(series, series, confidences)
def test_welchs_test_is_scipys(a, b, confidence):
    expected = scipy_figures(scipy_stats.ttest_ind(b, a, equal_var=False), confidence)
    assert figures(stats.welch_t(a, b, confidence)) == close(expected)


@given(series, series)
def test_cohens_d_follows_from_scipys_pooled_t(a, b):
    expected = scipy_stats.ttest_ind(b, a).statistic * math.sqrt(1 / len(a) + 1 / len(b))
    assert stats.cohens_d(a, b) == close(expected)


@given(series.filter(lambda values: abs(sum(values)) > 1e-6))
def test_a_summary_is_scipys(values):
    summary, described = stats.summarize(values), scipy_stats.describe(values)
    assert (summary.n, summary.min, summary.max) == (described.nobs, *described.minmax)
    assert (summary.mean, summary.stdev**2) == close((described.mean, described.variance))
    assert summary.cov == close(abs(scipy_stats.variation(values, ddof=1)))
    percentiles = scipy_stats.scoreatpercentile(values, [50, 95, 99])
    assert (summary.median, summary.p95, summary.p99) == close(tuple(percentiles))


@given(series, st.sampled_from([0, 0.01, 0.1, 0.25, 0.49]))
def test_trimming_is_scipys_and_alters_nothing(values, share):
    array = np.array(values)
    assert sorted(stats.trimmed(array, share)) == sorted(scipy_stats.trimboth(values, share))
    assert list(array) == values


@given(st.integers(0, 200), st.integers(0, 200))
def test_a_proportions_interval_is_scipys(hits, misses):
    found = stats.proportion_interval(hits, hits + misses)
    if hits + misses == 0:
        assert found is None
    else:
        assert found == close(tuple(scipy_stats.binomtest(hits, hits + misses).proportion_ci()))


@given(st.integers(0, 1000), st.integers(3, 30))
def test_a_trend_is_scipys_and_a_gap_keeps_its_place(seed, n):
    values = np.random.default_rng(seed).normal(size=n + 1)
    values[1] = math.nan
    expected = scipy_stats.linregress([0, *range(2, n + 1)], np.delete(values, 1))
    found = stats.trend(values)
    assert (found.estimate, found.p) == close((expected.slope, expected.pvalue))
    assert (stats.trend([0.1] * n).p, stats.trend([1, 2]).estimate) == (None, None)


def test_holm():
    assert stats.holm([0.01, 0.04, 0.03, 0.6]) == close([0.04, 0.09, 0.09, 0.6])
    assert stats.holm([0.7, math.nan, None, 0.8]) == [1.0, None, None, 1.0]


@pytest.mark.parametrize(
    ("plain", "sealed", "expected"),
    [
        (
            [69.68, 75.90, 81.71, 81.81, 77.77],
            [71.95, 78.51, 84.16, 79.59, 76.76],
            (0.82, 0.809, 0.464, 0.17),
        ),
        (
            [76.07, 76.17, 77.54, 79.90, 82.90],
            [75.93, 76.68, 78.53, 81.22, 84.47],
            (0.85, 2.79, 0.049, 0.26),
        ),
    ],
)
def test_published_lsl_latencies(plain, sealed, expected):
    test = stats.paired_t(plain, sealed)
    found = (test.estimate, test.t, test.p, stats.cohens_d(plain, sealed))
    for figure, published in zip(found, expected, strict=True):
        assert round(figure, len(str(published)) - 2) == published


@pytest.mark.parametrize("test", [stats.paired_t, stats.welch_t])
@given(pair=varied_pairs)
def test_swapping_the_arms_mirrors_the_result(test, pair):
    one, other = test(*pair), test(*pair[::-1])
    assert (one.estimate, one.t, one.p) == close((-other.estimate, -other.t, other.p))
    assert one.interval == close((-other.interval[1], -other.interval[0]))
    assert stats.cohens_d(*pair) == close(-stats.cohens_d(*pair[::-1]))


@pytest.mark.parametrize("test", [stats.paired_t, stats.welch_t])
@given(pair=varied_pairs, scale=scales)
def test_the_unit_changes_no_conclusion(test, pair, scale):
    one, other = test(*pair), test(*pair * scale)
    assert (one.t, one.p, one.df) == close((other.t, other.p, other.df))
    assert one.interval == close(tuple(end / scale for end in other.interval))
    assert stats.cohens_d(*pair) == close(stats.cohens_d(*pair * scale))


@pytest.mark.parametrize("test", [stats.paired_t, stats.welch_t])
@given(a=value, b=value, n=st.integers(2, 30))
def test_constant_data_is_never_significant(test, a, b, n):
    result = test([a] * n, [b] * n)
    assert (result.estimate, result.t, result.p) == (b - a, None, None)
    assert stats.cohens_d([a] * n, [b] * n) is None
    assert (stats.summarize([a] * n).mean, stats.summarize([a] * n).stdev) == (a, 0)


@given(series, value, scales)
def test_rounding_error_is_not_taken_for_spread(values, shift, scale):
    baseline, other = np.array(values) * scale, (np.array(values) + shift) * scale
    assert stats.paired_t(baseline, other).p is None


@pytest.mark.parametrize("test", [stats.paired_t, stats.welch_t])
def test_one_repeat_gives_an_estimate_and_no_more(test):
    assert test([1], [3]) == stats.TTest(2)
    assert test([], []) == stats.TTest(None)
    assert stats.cohens_d([1], [3]) is None
    assert (stats.summarize([1]).median, stats.summarize([1]).stdev) == (1, None)


def test_zeros():
    assert list(vars(stats.summarize([0, 0])).values()) == [2, 0, 0, 0, 0, 0, None, 0, 0]


@given(pairs, st.sampled_from([math.nan, math.inf, -math.inf]))
def test_values_that_are_not_finite_are_left_out(pair, bad):
    a, b = map(list, pair)
    assert stats.paired_t([bad, *a, 1], [2, *b, bad]) == stats.paired_t(a, b)
    assert stats.welch_t([bad, *a], b) == stats.welch_t(a, b)
    assert stats.summarize([*a, bad]) == stats.summarize(a)


@pytest.mark.filterwarnings("error")
@given(anything, anything)
def test_every_figure_is_finite_or_none(a, b):
    n = min(len(a), len(b))
    found = [*vars(stats.summarize(a)).values(), stats.cohens_d(a, b)]
    for test in (stats.paired_t(a[:n], b[:n]), stats.welch_t(a, b), stats.trend(a)):
        found += [test.estimate, test.t, test.p, test.df, *(test.interval or ())]
    assert all(figure is None or math.isfinite(figure) for figure in found)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: stats.paired_t([1, 2], [1]), "cannot pair"),
        (lambda: stats.welch_t([1, 2], [1, 3], confidence=95), "such as 0.95"),
        (lambda: stats.statistic([1], "p96"), "p95"),
        (lambda: stats.trimmed([1, 2], 0.5), "share"),
        (lambda: stats.proportion_interval(3, 2), "3 of 2"),
    ],
)
def test_misuse_is_an_error(call, words):
    with pytest.raises(ValueError, match=words):
        call()
