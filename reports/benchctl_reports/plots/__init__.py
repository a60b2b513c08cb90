"""The plots that a result calls for. They are only described here; `saving` draws them."""

from collections.abc import Iterator

from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Plot
from benchctl_reports.plots import intervals, samples, sweeps
from benchctl_reports.plots.flames import flame_graph
from benchctl_reports.plots.intervals import speedups as of_comparison

__all__ = ["flame_graph", "of_benchmark", "of_comparison"]

#: Besides those with an overhead budget, so many metrics of a benchmark are plotted.
MOST_METRICS = 3


def of_benchmark(measured: Measured, series_of: samples.SeriesOf | None) -> Iterator[Plot]:
    first = measured.main[0]
    yield from intervals.overheads(measured)
    for metric in measured.main[:MOST_METRICS]:
        rows = measured.by_metric[metric]
        if len({row.value for row in rows if row.value is not None}) < 2:
            continue
        if curves := sweeps.curves(measured, metric):
            yield curves
        elif metric == first and (values := intervals.values(measured, metric)):
            yield values
    if series_of:
        yield from samples.distributions_and_timelines(measured, first, series_of)
