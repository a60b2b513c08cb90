"""The samples behind a result as tidy CSV, in base units and untrimmed."""

from collections.abc import Iterator, Sequence

from benchctl import Result, Run, Series, UsageError
from benchctl_reports.formats.csv import as_csv, swept

COLUMNS = ("run", "benchmark", "case", "arm", "metric", "unit", "repeat")


def render(results: Sequence[Result], runs: Sequence[Run]) -> str:
    plans = [run.plan for run in runs]
    wanted = {info.name for result in results for info in result.benchmarks}
    cases = (
        case for plan in plans for b in plan.benchmarks if b.name in wanted for case in b.cases
    )
    names = list(dict.fromkeys(name for case in cases for name in swept(case.values)))
    parts = [part for run in runs for part in _series_of(run, wanted, names)]
    if not parts:
        raise UsageError(
            "there are no raw samples here: nothing was measured, or a summary was imported",
            "--format csv writes the summaries.",
        )
    return "".join([as_csv([[*COLUMNS, *names, "sample", "value", "weight"]]), *parts])


def _series_of(run: Run, wanted: set[str], names: list[str]) -> Iterator[str]:
    for benchmark, case, trial in (found for found in run.trials() if found[0].name in wanted):
        units = {metric.name: metric.unit for metric in benchmark.metrics}
        values = [swept(case.values).get(name) for name in names]
        place = run.id, benchmark.name, case.label, trial.header.arm
        for metric, series in trial.series.items():
            if series.traits.reported is None:
                start = [*place, metric, units.get(metric), trial.header.repeat, *values]
                yield _lines(as_csv([start]).removesuffix("\n"), series)


def _lines(start: str, series: Series) -> str:
    # Joined by hand, since there can be millions, and numbers need no quoting.
    weights = [""] * len(series.values) if series.weights is None else series.weights.tolist()
    pairs = enumerate(zip(series.values.tolist(), weights, strict=True))
    return "".join(f"{start},{at},{value},{weight}\n" for at, (value, weight) in pairs)
