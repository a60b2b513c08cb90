"""One arm against another, from their per-repeat values."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchctl.analysis import stats
from benchctl.analysis.sequence import Inference
from benchctl.model.metrics import Better
from benchctl.model.results import Change, Comparison
from benchctl.model.stopping import ERROR_RATE

SAME_WITHIN = 0.01
FIXED_COUNT = Inference()


def compare_values(
    name: str,
    baseline: stats.Floats,
    other: stats.Floats,
    better: Better,
    *,
    paired: bool,
    inference: Inference = FIXED_COUNT,
    exact: bool = False,
    log_ratios: stats.Floats | None = None,
    differences: stats.Floats | None = None,
    doubts: tuple[str | None, str | None] = (None, None),
    between_runs: tuple[float, float] | None = None,
) -> Comparison:
    """`p_adjusted` is left as the p of the deciding test, for `correct` to adjust.

    `log_ratios` and `differences`, one per repeat, replace those of the repeats' own values.
    `doubts` are the baseline's and the other's. `between_runs` widens the log of the ratio
    downwards and upwards.
    """
    t_test, confidence = stats.paired_t if paired else stats.welch_t, inference.confidence
    difference = t_test(baseline, other, confidence)
    if differences is not None:
        difference = stats.one_sample_t(differences, confidence)
    ratio = stats.TTest(None)
    if log_ratios is not None:
        ratio = stats.one_sample_t(log_ratios, confidence)
    elif not ((baseline <= 0).any() or (other <= 0).any()):
        ratio = t_test(np.log(baseline), np.log(other), confidence)
    difference, ratio = inference.test(difference), inference.test(ratio)
    if exact:
        difference, ratio = _without_noise(difference), _without_noise(ratio)
    elif between_runs and len(baseline) and len(other):
        below, above = between_runs
        size = abs(other.mean())
        difference = stats.widened(difference, -math.expm1(-below) * size, math.expm1(above) * size)
        ratio = stats.widened(ratio, below, above)
    comparison = Comparison(
        baseline_doubt=doubts[0],
        doubt=doubts[1],
        between_runs=math.expm1(max(between_runs)) if between_runs else None,
        baseline=name,
        paired=paired,
        difference=difference.estimate,
        difference_interval=difference.interval,
        relative=None if ratio.estimate is None else _share(ratio.estimate),
        relative_interval=ratio.interval and (_share(ratio.interval[0]), _share(ratio.interval[1])),
        t=difference.t,
        p=difference.p,
        p_relative=ratio.p,
        p_adjusted=(difference if ratio.estimate is None else ratio).p,
        cohens_d=None if exact else stats.cohens_d(baseline, other),
    )
    comparison.change = _change(comparison, better, exact)
    return comparison


def correct(family: Sequence[tuple[Comparison, Better]]) -> None:
    """Holm's correction over comparisons that were made together."""
    adjusted = stats.holm([comparison.p_adjusted for comparison, _ in family])
    for (comparison, better), p in zip(family, adjusted, strict=True):
        if p is not None:
            comparison.p_adjusted = p
            comparison.change = _change(comparison, better, exact=False)


def _change(comparison: Comparison, better: Better, exact: bool) -> Change:
    """An arm whose cost may be understated can be worse, but neither better nor the same."""
    change = _measured_change(comparison, better, exact)
    if (comparison.doubt and change != "worse") or (
        comparison.baseline_doubt and change != "better"
    ):
        return "unclear"
    return change


def _measured_change(comparison: Comparison, better: Better, exact: bool) -> Change:
    ends = comparison.relative_interval
    if ends and all(end is not None and abs(end) <= SAME_WITHIN + 1e-12 for end in ends):
        return "same"
    effect = comparison.difference if comparison.relative is None else comparison.relative
    if exact and effect == 0:
        return "same"
    significant = comparison.p_adjusted is not None and comparison.p_adjusted < ERROR_RATE
    if not effect or not (exact or significant):
        return "unclear"
    return "worse" if (effect > 0) == (better == "lower") else "better"


def _without_noise(test: stats.TTest) -> stats.TTest:
    if test.estimate is None:
        return test
    return replace(test, interval=(test.estimate, test.estimate), t=None, p=None)


def _share(log_ratio: float) -> float:
    return math.expm1(min(log_ratio, 700.0))
