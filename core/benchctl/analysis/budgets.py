"""Verdicts: a budget passes or fails only if a whole interval says so."""

import math
from collections.abc import Iterator
from dataclasses import asdict

from benchctl.analysis.case import CENTRAL, CaseView
from benchctl.model.results import BudgetResult, Interval, Row, Verdict
from benchctl.model.revisions import ARM_KEY
from benchctl_spec.resolved import Budget

LIMITS = ("min", "max", "max_overhead", "warn", "allowance")
ONLY_A_BOUND = "a bound cannot show this"


def judge_case(case: CaseView) -> Iterator[BudgetResult]:
    for budget in case.benchmark.budgets:
        if budget.case_arm not in (None, case.values.get(ARM_KEY)):
            continue
        covered = case.arms if budget.max_overhead is None else case.arms[1:]
        for arm in covered:
            if budget.arm in (None, arm) and budget.metric in case.declared[arm]:
                yield _judge(case, budget, arm)


def side(interval: Interval | None, limit: float, *, is_min: bool = False) -> Verdict:
    """Where an interval lies against an inclusive limit."""
    if interval is None:
        return "inconclusive"
    low = -math.inf if interval[0] is None else interval[0]
    high = math.inf if interval[1] is None else interval[1]
    if is_min:
        low, high, limit = -high, -low, -limit
    limit += abs(limit) * 1e-9  # 5% computed as 1.05 - 1 is still 5%
    return "pass" if high <= limit else "fail" if low > limit else "inconclusive"


def _judge(case: CaseView, budget: Budget, arm: str) -> BudgetResult:
    metric = case.metrics[budget.metric]
    stat = budget.stat or case.benchmark.stats.get(budget.metric)
    row = case.row(arm, budget.metric, stat)
    unit = "ratio" if budget.stat == "cov" else metric.unit
    result = BudgetResult(
        benchmark=case.benchmark.name,
        case=case.values,
        case_label=case.label,
        arm=arm,
        metric=budget.metric,
        stat=row.stat if row else stat or metric.summary,
        limit={k: v for k, v in asdict(budget).items() if k in LIMITS and v is not None},
        unit="ratio" if budget.relative else unit,
        verdict="inconclusive",
        advisory=budget.advisory,
    )
    if row is None or row.value is None:
        result.reason = "not measured"
    elif row.batched and row.stat not in (metric.summary, *CENTRAL):
        result.reason = "averages of blocks have no such statistic; set iterations"
    elif budget.max_overhead is None:
        _judge_value(result, budget, row)
    else:
        _judge_overhead(result, budget, row, case.row(case.baseline, budget.metric, stat))
    if row and row.versus and (shown := case.row(arm, budget.metric)) and shown.stat != row.stat:
        result.versus = row.versus.model_copy() if result.value is not None else None
    _heed_doubts(
        result,
        case.doubt(arm, budget.metric),
        case.doubt(case.baseline, budget.metric) if budget.max_overhead is not None else None,
    )
    if result.verdict == "inconclusive" and result.reason is None:
        single = row is not None and row.interval is None
        result.reason = "one repeat gives no interval" if single else "the interval spans the limit"
        result.reason_code = "one-repeat" if single else "spans-limit"
    return result


def _heed_doubts(result: BudgetResult, own: str | None, baselines: str | None) -> None:
    """An understated cost cannot pass, and an understated baseline cannot make an arm fail."""
    doubt = baselines if result.verdict == "fail" else own
    if doubt and result.value is not None:
        result.verdict, result.by_allowance = "inconclusive", False
        result.doubt = result.reason = doubt


def _judge_value(result: BudgetResult, budget: Budget, row: Row) -> None:
    result.value, result.interval = row.value, row.interval
    is_min = budget.min is not None
    limit = budget.min if is_min else budget.max
    assert limit is not None
    if row.counts and limit == (1 if is_min else 0):
        # No number of successes narrows an interval to 100%, so this limit is judged by the count.
        misses = row.counts.total - row.counts.hits if is_min else row.counts.hits
        shown = row.interval and not row.bounded
        result.verdict = "fail" if misses else "pass" if shown else "inconclusive"
        if result.verdict != "inconclusive":
            result.reason = f"{row.counts.hits} of {row.counts.total}"
        elif row.bounded:
            result.reason = ONLY_A_BOUND
        return
    result.verdict = _with_warning(row.interval, limit, budget.warn, is_min=is_min)
    if row.assumption:
        result.reason, result.assumption = f"assuming {row.assumption}", row.assumption
    elif row.bounded and result.verdict == "inconclusive":
        result.reason = ONLY_A_BOUND


def _judge_overhead(result: BudgetResult, budget: Budget, row: Row, baseline: Row | None) -> None:
    assert budget.max_overhead is not None
    versus = row.versus
    if versus is None or baseline is None or baseline.value is None:
        result.reason = "the baseline was not measured"
        return
    sign = 1 if row.better == "lower" else -1
    difference = _oriented(versus.difference, versus.difference_interval, sign)
    result.difference, result.difference_interval = difference
    result.difference_unit = row.unit
    if budget.relative:
        result.value, result.interval = _oriented(versus.relative, versus.relative_interval, sign)
    else:
        result.value, result.interval = difference
    if row.bounded or baseline.bounded:
        result.reason = "two bounds do not bound their difference"
        return
    if budget.relative and versus.relative is None:
        scale = abs(baseline.value)
        warn = None if budget.warn is None else budget.warn * scale
        result.verdict = _with_warning(difference[1], budget.max_overhead * scale, warn)
        result.reason = "judged by differences, since some values are zero or negative"
    else:
        result.verdict = _with_warning(result.interval, budget.max_overhead, budget.warn)
    if budget.allowance is not None and result.verdict != "pass":
        allowed = side(difference[1], budget.allowance)
        if allowed == "pass":
            result.verdict, result.by_allowance = "pass", True
        elif allowed == "inconclusive" and result.verdict == "fail":
            result.verdict, result.reason = "inconclusive", "the interval spans the allowance"


def _with_warning(
    interval: Interval | None, limit: float, warn: float | None, *, is_min: bool = False
) -> Verdict:
    verdict = side(interval, limit, is_min=is_min)
    if verdict == "pass" and warn is not None and side(interval, warn, is_min=is_min) != "pass":
        return "warn"
    return verdict


def _oriented(
    value: float | None, interval: Interval | None, sign: int
) -> tuple[float | None, Interval | None]:
    """Turns a change so that positive is worse."""
    if sign > 0:
        return value, interval
    return _negated(value), interval and (_negated(interval[1]), _negated(interval[0]))


def _negated(number: float | None) -> float | None:
    return None if number is None else 0.0 - number
