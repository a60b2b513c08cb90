"""The plots that a result calls for. They are only described here; `saving` draws them."""

from collections.abc import Iterator

from benchctl import BudgetResult
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Plot
from benchctl_reports.plots import intervals, samples, sweeps
from benchctl_reports.plots.flames import flame_graph
from benchctl_reports.plots.intervals import speedups as of_comparison
from benchctl_reports.text import wording

__all__ = ["flame_graph", "of_benchmark", "of_budget", "of_comparison", "of_metric"]

#: Besides those with an overhead budget or the deciding one, so many metrics are plotted.
MOST_METRICS = 3


def of_benchmark(measured: Measured, series_of: samples.SeriesOf) -> Iterator[Plot]:
    """That of the deciding budget comes first."""
    first, deciding = measured.main[0], wording.deciding(measured.budgets)
    overheads = [budget for budget in measured.budgets if "max_overhead" in budget.limit]
    judged = {_subject(b): b for b in ([deciding] if deciding else []) + overheads}
    found = [of_budget(measured, budget) for budget in judged.values()]
    if all(budget.metric != first for budget in overheads):
        found.append(intervals.changes(measured, first))
    for metric in measured.main[:MOST_METRICS]:
        rows = measured.by_metric[metric]
        budgets = _on_values(measured, metric)
        if deciding in budgets or len({row.value for row in rows} - {None}) < 2:
            continue
        found.append(sweeps.curves(measured, metric, budgets))
        if metric == first and not found[-1]:
            found.append(intervals.values(measured, metric, budgets))
    yield from filter(None, found)
    yield from samples.distributions_and_timelines(measured, first, series_of)


def of_budget(measured: Measured, budget: BudgetResult) -> Plot | None:
    """What a budget judges, in every case and arm, with its limit drawn."""
    plot = (
        of_metric(measured, budget.metric)
        if budget in _on_values(measured, budget.metric)
        else None
    )
    alike = [other for other in measured.budgets if _subject(other) == _subject(budget)]
    return plot or intervals.verdicts(measured, alike)


def of_metric(measured: Measured, metric: str) -> Plot | None:
    """A metric's values, along a swept number if there is one, with the budgets on them."""
    if all(row.value is None for row in measured.by_metric[metric]):
        return None
    budgets = _on_values(measured, metric)
    return sweeps.curves(measured, metric, budgets) or intervals.values(measured, metric, budgets)


def _subject(budget: BudgetResult) -> tuple[str, str, str, bool]:
    return budget.metric, budget.stat, budget.unit, "max_overhead" in budget.limit


def _on_values(measured: Measured, metric: str) -> list[BudgetResult]:
    """The budgets that judge the very figures of a metric's rows."""
    subjects = {(metric, row.stat, row.unit, False) for row in measured.by_metric.get(metric, ())}
    return [budget for budget in measured.budgets if _subject(budget) in subjects]
