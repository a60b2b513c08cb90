"""What an importer read, to a stored and analysed run."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from benchctl.analysis.case import CaseView
from benchctl.analysis.result import analyse
from benchctl.api.importer import Imported, ImportedRow, ImportOptions
from benchctl.importing.reading import ImportReading, counted, printable
from benchctl.importing.sources import Paths, read_imports
from benchctl.model.masked_plans import mask_plan, secrets_of
from benchctl.model.metrics import Metric
from benchctl.model.plan import Plan, PlannedBenchmark, PlannedCase
from benchctl.model.record import Machines
from benchctl.model.results import Caveat, Git, Result, Samples, Table
from benchctl.model.trials import Series, Traits, TrialData, TrialHeader
from benchctl.plugins.registry import Registry
from benchctl.store import Store, as_store
from benchctl.store.writer import Writer

SCENARIO = "import"
ROLE = "main"

Cases = list[list[ImportedRow]]


def import_files(
    paths: Paths,
    options: ImportOptions | None = None,
    *,
    arms: Mapping[str, Paths] | None = None,
    name: str | None = None,
    date: datetime | None = None,
    label: str | None = None,
    machine: str | None = None,
    store: Store | str | Path | None = None,
    registry: Registry | None = None,
) -> list[Result]:
    """Stores a run for each file, or one for all `arms`. If a file cannot be read, none is."""
    registry, store = registry or Registry.installed(), as_store(store)
    return [
        store_import(
            reading,
            name=name,
            date=date,
            label=label,
            machine=machine,
            store=store,
            registry=registry,
        )
        for reading in read_imports(paths, options, arms=arms, registry=registry)
    ]


def store_import(
    reading: ImportReading,
    *,
    name: str | None = None,
    date: datetime | None = None,
    label: str | None = None,
    machine: str | None = None,
    store: Store | str | Path | None = None,
    registry: Registry | None = None,
) -> Result:
    """Stores and analyses one run that `read_imports` gave."""
    registry, store = registry or Registry.installed(), as_store(store)
    importer, imported = reading.importer, reading.imported
    benchmarks = _grouped(imported.rows)
    others = f" and {counted(len(reading.paths) - 1, 'more file')}" if reading.paths[1:] else ""
    plan = Plan(
        name=printable(name or reading.name),
        description=printable(f"Imported from {reading.paths[0].name}{others}."),
        benchmarks=[_planned(cases, reading) for cases in benchmarks],
    )
    commit = printable(imported.commit) if isinstance(imported.commit, str) else None
    git = Git(commit=commit, dirty=bool(imported.dirty) if imported.dirty is not None else None)
    when = date or imported.date
    plan = mask_plan(plan, [label])
    secrets = secrets_of(plan)
    run = Writer.create(store, plan, label=label, date=when, git=git, source=importer.name)
    try:
        facts = secrets.hide(_printable_facts(imported.environment))
        setting = Machines(facts={ROLE: facts} if facts else {}, machine=machine)
        run.record.settings = {benchmark.name: setting for benchmark in plan.benchmarks}
        run.record.caveats = secrets.hide(list(_caveats(imported)))
        trials = {
            (at, index): secrets.hide(_trials(rows, imported.paired))
            for at, cases in enumerate(benchmarks)
            for index, rows in enumerate(cases)
        }
        for key, of_case in trials.items():
            for trial in of_case:
                run.save_trial(key, trial)
        if importer.review:
            views = [
                CaseView(plan.benchmarks[at], plan.benchmarks[at].cases[index], of_case, setting)
                for (at, index), of_case in trials.items()
            ]
            with registry.guard(f"the importer '{importer.name}' failed in review"):
                run.record.tables = [Table.model_validate(t) for t in importer.review(views)]
        result = analyse(run.record, trials.__getitem__, registry, "complete")
        run.save_result(result)
        run.record.status = "complete"
        run.save_record(durable=True)
    finally:
        run.release()
        if run.record.status != "complete":  # Half an import cannot be resumed.
            shutil.rmtree(run.folder, ignore_errors=True)
    return result


def _printable_facts(facts: Mapping[str, Any]) -> dict[str, Any]:
    def clean(value: Any) -> Any:
        if isinstance(value, Mapping):
            return _printable_facts(value)
        return printable(value) if isinstance(value, str) else value

    return {printable(key): clean(value) for key, value in facts.items()}


def _grouped(rows: Sequence[ImportedRow]) -> list[Cases]:
    """By benchmark and case, in the file's order."""
    benchmarks: dict[str, dict[str, list[ImportedRow]]] = {}
    for row in rows:
        case = _printable_facts(row.case)
        metric = replace(row.metric, name=printable(row.metric.name))
        benchmark, arm = printable(row.benchmark), printable(row.arm)
        cases = benchmarks.setdefault(benchmark, {})
        cases.setdefault(repr(case), []).append(
            replace(row, benchmark=benchmark, arm=arm, case=case, metric=metric)
        )
    return [list(cases.values()) for cases in benchmarks.values()]


def _planned(cases: Cases, reading: ImportReading) -> PlannedBenchmark:
    rows = [row for case in cases for row in case]
    metrics: dict[str, Metric] = {}
    for row in rows:
        metric = metrics.setdefault(row.metric.name, row.metric)
        for summary in filter(None, _summaries(row)):
            if metric.summary not in summary:
                stated = "median" if "median" in summary else "mean"
                metrics[metric.name] = replace(metric, summary=stated)  # type: ignore[arg-type]
    source = "Each file is one repeat." if reading.pooled else reading.importer.description
    return PlannedBenchmark(
        name=rows[0].benchmark,
        scenario=SCENARIO,
        method=f"benchctl analysed these figures, but did not measure them. {source}",
        metrics=list(metrics.values()),
        cases=[_planned_case(case) for case in cases],
        paired=reading.imported.paired,
        repeats=max(map(_repeat_count, rows)),
    )


def _planned_case(rows: list[ImportedRow]) -> PlannedCase:
    values = dict(rows[0].case)
    metrics: dict[str, list[str]] = {}
    for row in rows:
        metrics.setdefault(row.arm, []).append(row.metric.name)
    return PlannedCase(
        values=values,
        label=", ".join(f"{name}={value}" for name, value in values.items()),
        texts={name: str(value) for name, value in values.items()},
        params=dict.fromkeys(metrics, values),
        metrics=metrics,
    )


def _trials(rows: list[ImportedRow], paired: bool) -> list[TrialData]:
    trials: dict[tuple[str, int], TrialData] = {}
    most = max(map(_repeat_count, rows)) if paired else 0
    for row in rows:
        summaries = _summaries(row)
        for repeat in range(max(most, _repeat_count(row))):
            header = TrialHeader(arm=row.arm, repeat=repeat)
            series = trials.setdefault((row.arm, repeat), TrialData(header)).series
            if repeat < len(row.repeats) and len(row.repeats[repeat]):
                series[row.metric.name] = Series(np.asarray(row.repeats[repeat], np.float64))
            elif repeat < len(summaries) and summaries[repeat]:
                traits = Traits(reported=_stated(summaries[repeat]))
                series[row.metric.name] = Series(np.empty(0), traits=traits)
    return list(trials.values())


def _summaries(row: ImportedRow) -> Sequence[Mapping[str, float]]:
    return [row.summary] if row.summary else row.summaries


def _repeat_count(row: ImportedRow) -> int:
    return max(1, len(row.repeats), len(row.summaries))


def _stated(summary: Mapping[str, float]) -> Samples:
    figures = dict(summary)
    if "stdev" in figures and figures.get("mean"):
        figures.setdefault("cov", figures["stdev"] / abs(figures["mean"]))
    return Samples(n=int(figures.pop("n", 0)), **figures)


def _caveats(imported: Imported) -> Iterator[Caveat]:
    for note in imported.notes:
        remedy = "Check that this is what the file means."
        yield Caveat(code="as-read", message=printable(note), remedy=remedy)
    every = (np.asarray(samples, np.float64) for row in imported.rows for samples in row.repeats)
    if lost := sum(np.count_nonzero(~np.isfinite(samples)) for samples in every):
        message = f"{lost} of the samples are NaN or infinite, and are left out."
        yield Caveat(code="as-read", message=message, remedy="Check why the file has them.")
    if any(map(_summaries, imported.rows)):
        lacking = " and no interval" if any(row.summary for row in imported.rows) else ""
        yield Caveat(
            code="summary-only",
            message="The file holds the tool's own summaries and no samples for some rows, "
            f"so they have no distribution{lacking}.",
            remedy="Export the raw timings too, where the tool can "
            "(pytest-benchmark: --benchmark-json).",
        )
