"""Whether a flaw in a case's values leaves the comparison of its arms standing."""

import numpy as np

from benchctl import CaseView

#: The noise cancels if the ratio between arms varies by under this share of what the values do.
CANCELLED = 1 / 3
#: A ratio that varies this little, as a log, is steady whatever the values do.
STEADY = 0.02


def cancels_between_repeats(case: CaseView, metric: str) -> bool:
    """Whether what varies from repeat to repeat moves all arms alike."""
    if not _answers_by_comparing(case, metric):
        return False
    values = case.repeats(case.baseline, metric)
    if not (values > 0).all():
        return False
    half_width = 2 * np.log(values).std() / np.sqrt(len(values))
    for arm in case.arms[1:]:
        versus = case.compare(arm, case.baseline, metric)
        low, high = (versus and versus.relative_interval) or (None, None)
        if low is None or high is None or low <= -1:
            return False
        if np.log((1 + high) / (1 + low)) / 2 > max(STEADY, CANCELLED * half_width):
            return False
    return True


def cancels_between_blocks(case: CaseView, metric: str, gap: float) -> bool:
    """Whether all arms switch together between modes whose logs are `gap` apart."""
    if not _answers_by_comparing(case, metric):
        return False
    by_arm = [[series.values for series in case.series(arm, metric)] for arm in case.arms]
    if len({tuple(map(len, repeats)) for repeats in by_arm}) > 1:
        return False
    baseline, *others = (np.concatenate(repeats) for repeats in by_arm)
    for values in others:
        if min(values.min(), baseline.min()) <= 0:
            return False
        ratios = np.log(values / baseline)
        if np.mean(abs(ratios - np.median(ratios)) > gap / 2) > 0.15:
            return False
    return True


def _answers_by_comparing(case: CaseView, metric: str) -> bool:
    """The arms were measured side by side, and no budget rests on a value of its own."""
    budgets = (budget for budget in case.benchmark.budgets if budget.metric == metric)
    if any(budget.max_overhead is None or budget.allowance for budget in budgets):
        return False
    is_whole = all(case.series(arm, metric) for arm in case.arms)
    return case.benchmark.paired and len(case.arms) > 1 and is_whole
