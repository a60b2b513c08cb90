"""Checks a run's samples against the metrics that were declared."""

from collections.abc import Collection, Iterator

from benchctl.model.metrics import Metric
from benchctl.model.results import Result
from benchctl.model.trials import Series
from benchctl.store import Run


def faults(run: Run, result: Result, optional: Collection[str]) -> Iterator[str]:
    derived = {(r.benchmark, r.case_label, r.arm, r.metric) for r in result.results if r.derived}
    for benchmark, case, trial in run.trials():
        metrics = {metric.name: metric for metric in benchmark.metrics}
        arm = trial.header.arm
        # Interleaved arms are each given an equal share of their time.
        longest = trial.header.seconds * len(case.params)
        for name in case.metrics[arm]:
            subject = f"'{name}' of {benchmark.scenario}, in the arm '{arm}',"
            if name in trial.series:
                if doubt := _doubt(metrics[name], trial.series[name], longest):
                    yield f"{subject} {doubt}"
            elif not (name in optional or (benchmark.name, case.label, arm, name) in derived):
                yield (
                    f"{subject} is declared but was not recorded; record it, or leave it "
                    "out in `metrics_for`"
                )


def _doubt(metric: Metric, series: Series, longest: float) -> str | None:
    """A number does not carry its unit, but some cannot be in the declared one."""
    least, most = float(series.values.min()), float(series.values.max())
    if metric.summary == "proportion" and (series.weights is None or least < 0 or most > 1):
        return "is a proportion; record it with `trial.count(metric, hits, total)`"
    if metric.unit == "s" and not metric.hidden and most > longest:
        return "has a sample that is longer than its whole trial; record seconds, not ms or ns"
    if metric.unit == "B" and 0 < most < 1:
        return "is a fraction of a byte; record bytes, not kB or MB"
    return None
