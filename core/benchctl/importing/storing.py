"""What an importer read, to a stored and analysed run."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from benchctl.analysis.result import analyse
from benchctl.api.importer import Imported, ImportedRow, Importer, ImportOptions
from benchctl.importing.reading import read_file
from benchctl.model.metrics import Metric
from benchctl.model.plan import Plan, PlannedBenchmark, PlannedCase
from benchctl.model.record import Machines
from benchctl.model.results import Caveat, Git, Result, Samples
from benchctl.model.trials import Series, Traits, TrialData, TrialHeader
from benchctl.plugins.registry import Registry
from benchctl.store import Store, as_store
from benchctl.store.writer import Writer

SCENARIO = "import"
ROLE = "main"

Cases = list[list[ImportedRow]]


def import_files(
    paths: str | Path | Sequence[str | Path],
    options: ImportOptions | None = None,
    *,
    name: str | None = None,
    date: datetime | None = None,
    label: str | None = None,
    machine: str | None = None,
    store: Store | str | Path | None = None,
    registry: Registry | None = None,
) -> list[Result]:
    """Stores a run for each file. If any file cannot be read, none is stored."""
    registry, store = registry or Registry.installed(), as_store(store)
    files = [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    readings = [read_file(path, registry, options or ImportOptions()) for path in files]
    results = []
    for path, (importer, imported) in zip(files, readings, strict=True):
        benchmarks = _grouped(imported.rows)
        plan = Plan(
            name=_printable(name or Path(path.name.removesuffix(".gz")).stem),
            description=_printable(f"Imported from {path.name}."),
            benchmarks=[_planned(cases, importer, imported.paired) for cases in benchmarks],
        )
        commit = _printable(imported.commit) if isinstance(imported.commit, str) else None
        git = Git(commit=commit, dirty=bool(imported.dirty) if imported.dirty is not None else None)
        when = date or imported.date
        run = Writer.create(store, plan, label=label, date=when, git=git, source=importer.name)
        try:
            facts = {
                key: _printable(value) if isinstance(value, str) else value
                for key, value in imported.environment.items()
            }
            setting = Machines(facts={ROLE: facts} if facts else {}, machine=machine)
            run.record.settings = {benchmark.name: setting for benchmark in plan.benchmarks}
            run.record.caveats = list(_caveats(imported))
            trials = {
                (at, index): _trials(rows, imported.paired)
                for at, cases in enumerate(benchmarks)
                for index, rows in enumerate(cases)
            }
            for key, of_case in trials.items():
                for trial in of_case:
                    run.save_trial(key, trial)
            results.append(analyse(run.record, trials.__getitem__, registry, "complete"))
            run.save_result(results[-1])
            run.record.status = "complete"
            run.save_record(durable=True)
        finally:
            run.release()
            if run.record.status != "complete":  # Half an import cannot be resumed.
                shutil.rmtree(run.folder, ignore_errors=True)
    return results


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def _grouped(rows: Sequence[ImportedRow]) -> list[Cases]:
    """By benchmark and case, in the file's order."""
    benchmarks: dict[str, dict[str, list[ImportedRow]]] = {}
    for row in rows:
        case = {
            _printable(key): _printable(value) if isinstance(value, str) else value
            for key, value in row.case.items()
        }
        metric = replace(row.metric, name=_printable(row.metric.name))
        benchmark, arm = _printable(row.benchmark), _printable(row.arm)
        cases = benchmarks.setdefault(benchmark, {})
        cases.setdefault(repr(case), []).append(
            replace(row, benchmark=benchmark, arm=arm, case=case, metric=metric)
        )
    return [list(cases.values()) for cases in benchmarks.values()]


def _planned(cases: Cases, importer: Importer, paired: bool) -> PlannedBenchmark:
    rows = [row for case in cases for row in case]
    metrics: dict[str, Metric] = {}
    for row in rows:
        metric = metrics.setdefault(row.metric.name, row.metric)
        if row.summary and metric.summary not in row.summary:
            stated = "median" if "median" in row.summary else "mean"
            metrics[metric.name] = replace(metric, summary=stated)  # type: ignore[arg-type]
    return PlannedBenchmark(
        name=rows[0].benchmark,
        scenario=SCENARIO,
        method=f"benchctl analysed these figures, but did not measure them. {importer.description}",
        metrics=list(metrics.values()),
        cases=[_planned_case(case) for case in cases],
        paired=paired,
        repeats=max(1, *(len(row.repeats) for row in rows)),
    )


def _planned_case(rows: list[ImportedRow]) -> PlannedCase:
    values = dict(rows[0].case)
    metrics: dict[str, list[str]] = {}
    for row in rows:
        metrics.setdefault(row.arm, []).append(row.metric.name)
    return PlannedCase(
        values=values,
        label=", ".join(f"{name}={value}" for name, value in values.items()),
        params=dict.fromkeys(metrics, values),
        metrics=metrics,
    )


def _trials(rows: list[ImportedRow], paired: bool) -> list[TrialData]:
    trials: dict[tuple[str, int], TrialData] = {}
    most = max(len(row.repeats) for row in rows) if paired else 0
    for row in rows:
        for repeat in range(max(1, most, len(row.repeats))):
            header = TrialHeader(arm=row.arm, repeat=repeat)
            series = trials.setdefault((row.arm, repeat), TrialData(header)).series
            if repeat < len(row.repeats) and len(row.repeats[repeat]):
                series[row.metric.name] = Series(np.asarray(row.repeats[repeat], np.float64))
            elif row.summary and repeat == 0:
                series[row.metric.name] = Series(np.empty(0), traits=Traits(reported=_stated(row)))
    return list(trials.values())


def _stated(row: ImportedRow) -> Samples:
    figures = dict(row.summary or {})
    if "stdev" in figures and figures.get("mean"):
        figures.setdefault("cov", figures["stdev"] / abs(figures["mean"]))
    return Samples(n=int(figures.pop("n", 0)), **figures)


def _caveats(imported: Imported) -> Iterator[Caveat]:
    for note in imported.notes:
        remedy = "Check that this is what the file means."
        yield Caveat(code="as-read", message=_printable(note), remedy=remedy)
    every = (np.asarray(samples, np.float64) for row in imported.rows for samples in row.repeats)
    if lost := sum(np.count_nonzero(~np.isfinite(samples)) for samples in every):
        message = f"{lost} of the samples are NaN or infinite, and are left out."
        yield Caveat(code="as-read", message=message, remedy="Check why the file has them.")
    if any(row.summary for row in imported.rows):
        yield Caveat(
            code="summary-only",
            message="The file holds the tool's own summaries and no samples for some rows, "
            "so they have no distribution and no interval.",
            remedy="Export the raw timings too (pytest-benchmark: --benchmark-json).",
        )
