"""Whether a case has what its stopping rule is after, and how many repeats that would take."""

import math
from bisect import bisect_left
from collections.abc import Iterator

from benchctl.analysis.budgets import judge_case
from benchctl.analysis.case import CaseView
from benchctl.model.results import BudgetResult, Comparison, Interval
from benchctl.model.stopping import ERROR_RATE, FIRST_LOOK, MOST_EXTENDED_REPEATS, USUAL_REPEATS

#: So many repeats leave only the errors that repeating cannot shrink.
ENDLESS = 10**12


def is_answered(case: CaseView) -> bool:
    """Whether the case may stop."""
    rule = case.benchmark.stopping
    if not rule.sequential:
        counted = [budget for budget in judge_case(case) if not budget.advisory]
        return bool(counted) and not any(map(_is_open, counted))
    if rule.resolution is not None:
        compared = (versus for name in _main_metrics(case) for versus in _comparisons(case, name))
        small, large = rule.resolution, rule.leeway or rule.resolution
        is_resolved = all(differs(v, small) or differs(v, large) is False for v in compared)
        return is_resolved and not _awaits_correction(case)
    is_decided = rule.until_decided and not _has_hope(case)
    return (is_decided or is_precise(case)) and not _awaits_correction(case)


def differs(versus: Comparison, share: float) -> bool | None:
    """Whether it is clearly a change of at least this share, or clearly none; else None."""
    low, high = versus.relative_interval or versus.difference_interval or (None, None)
    if low is None or high is None:
        return None
    if versus.relative is None:  # some values are zero, so there is no share to go by
        return not low <= 0 <= high
    if -share <= low and high <= share:
        return False
    return True if abs(versus.relative) >= share and not low <= 0 <= high else None


def open_budgets(case: CaseView) -> list[BudgetResult]:
    """The undecided budgets that count, if more repeats could decide them."""
    return [budget for budget, could in _prospects(case) if could]


def stuck_budgets(case: CaseView) -> list[BudgetResult]:
    """Those whose limit lies within an error that repeating cannot shrink."""
    stuck = (budget for budget, could in _prospects(case) if not could)
    return [budget for budget in stuck if budget.reason_code == "spans-limit"]


def is_precise(case: CaseView) -> bool:
    wanted = case.benchmark.precision
    return wanted is not None and precision(case) <= wanted


def precision(case: CaseView) -> float:
    """The widest half-width, as a share, of the main comparisons, or of values that have none."""
    widths = [0.0]
    for metric in _main_metrics(case):
        compared = list(_comparisons(case, metric))
        for versus in compared:
            if versus.relative is not None:
                widths.append(_half(versus.relative_interval))
            elif (base := case.row(versus.baseline, metric)) and base.value:
                widths.append(_half(versus.difference_interval) / abs(base.value))
        for arm in () if compared else case.arms:
            # Not the row's interval, which holds systematic errors too.
            own = case.quantity(case.repeats(arm, metric), case.metrics[metric].unit, signed=True)
            if own.value:
                widths.append(_half(own.interval) / abs(own.value))
    return max(widths)


def repeats_needed(case: CaseView, *, to_decide: bool) -> int | None:
    """The count that decides the budgets, or else gives the precision, if the estimates hold.

    None if it is more than a case may ever take.
    """

    def suffices(count: int) -> bool:
        later = case.projected(count)
        return not open_budgets(later) if to_decide else is_precise(later)

    counts = range(max(FIRST_LOOK, case.count + 1), MOST_EXTENDED_REPEATS + 1)
    at = bisect_left(counts, True, key=suffices)
    return counts[at] if at < len(counts) else None


def _is_open(budget: BudgetResult) -> bool:
    """More repeats would not lift a doubt."""
    return budget.verdict == "inconclusive" and not (budget.advisory or budget.doubt)


def _prospects(case: CaseView) -> list[tuple[BudgetResult, bool]]:
    """Each open budget, and whether noise is all that keeps it so, unlike a bound or no samples."""
    budgets = list(judge_case(case))
    if not any(map(_is_open, budgets)):
        return []
    pairs = zip(budgets, judge_case(case.projected(ENDLESS)), strict=True)
    return [
        (now, not _is_open(last) or _vanishes(now, last)) for now, last in pairs if _is_open(now)
    ]


def _vanishes(now: BudgetResult, last: BudgetResult) -> bool:
    """The interval shrinks to nothing, around an estimate that happens to be the limit itself."""
    return last.reason_code == "spans-limit" and _half(last.interval) < _half(now.interval) / 1000


def _has_hope(case: CaseView) -> bool:
    """Early estimates are too rough to give a budget up by."""
    return any(could or case.count < USUAL_REPEATS for _, could in _prospects(case))


def _awaits_correction(case: CaseView) -> bool:
    """Whether a change that is clear alone could still be lost to Holm's correction.

    The sequence's p is at least 1/36 at five repeats, however large the change.
    """
    benchmark = case.benchmark
    family = len(benchmark.cases) * sum(len(case.compared_with(arm)) for arm in case.arms)
    return family > 1 and any(
        versus.change in ("better", "worse") and (versus.p_adjusted or 0) * family >= ERROR_RATE
        for metric in {*_main_metrics(case), *(budget.metric for budget in benchmark.budgets)}
        for versus in _comparisons(case, metric)
    )


def _main_metrics(case: CaseView) -> list[str]:
    shown = [metric for metric in case.metrics.values() if not metric.hidden]
    return [metric.name for metric in [m for m in shown if not m.secondary] or shown]


def _comparisons(case: CaseView, metric: str) -> Iterator[Comparison]:
    for arm in case.arms:
        for other in case.compared_with(arm):
            if versus := case.compare(arm, other, metric):
                yield versus


def _half(interval: Interval | None) -> float:
    if interval is None or interval[0] is None or interval[1] is None:
        return math.inf
    return (interval[1] - interval[0]) / 2
