"""Stored runs side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from benchctl.analysis.between_runs import margins, unpaired
from benchctl.analysis.comparisons import compare_values, correct
from benchctl.analysis.environment import environment_differences
from benchctl.analysis.stats import Floats
from benchctl.errors import UsageError
from benchctl.model.results import Caveat, ComparedRun, Comparison, Result, Row

RowKey = tuple[str, str, str, str]


def compare_results(results: Sequence[Result], threshold: float) -> Result:
    """Each row of the later results against the same row of the first."""
    first, *others = results
    reference = {_key(row): row for row in first.results}
    rows: dict[RowKey, list[Row]] = {key: [_bare(row, first)] for key, row in reference.items()}
    unlike: dict[tuple[str, str], tuple[str, str]] = {}
    for other in others:
        if not any(_key(row) in reference for row in other.results):
            raise UsageError(
                f"the runs {first.id} ({first.name}) and {other.id} ({other.name}) share no row",
                "Rows are matched by benchmark, case, arm and metric: compare runs of one spec.",
            )
        same_machines = _same_machines(first, other)
        families = defaultdict(list)
        for row in (_bare(row, other) for row in other.results):
            rows.setdefault(_key(row), []).append(row)
            base = reference.get(_key(row))
            if base and base.stat != row.stat and (first.chose_stat(base) or other.chose_stat(row)):
                unlike[row.benchmark, row.metric] = base.stat, row.stat
            elif base and (base.unit, base.better) == (row.unit, row.better):
                row.versus = _against(base, row, first.id, margins(first, base, other, row))
                judged = row.benchmark in same_machines and not (row.secondary or base.doubt)
                row.versus.regression = judged and _is_beyond(row, row.versus, threshold)
                families[row.benchmark, row.metric].append((row.versus, row.better))
        for family in families.values():
            correct(family)
    compared = first.model_copy(
        update={
            "quick": any(result.quick for result in results),
            "verdict": None,
            "results": [row for group in rows.values() for row in group],
            "budgets": [],
            "tables": [],
            "problems": [],
            "runs": [
                ComparedRun(id=r.id, name=r.name, label=r.label, date=r.date) for r in results
            ],
            "differences": environment_differences(results),
        }
    )
    compared.caveats = [*_caveats(compared, results), *_unlike_stats(unlike)]
    return compared


def _key(row: Row) -> RowKey:
    return row.benchmark, repr(sorted(row.case.items())), row.arm, row.metric


def _bare(row: Row, result: Result) -> Row:
    return row.model_copy(update={"run": result.id, "versus": None, "contrasts": []})


def _values(row: Row) -> Floats:
    return np.array([value for value in row.repeats if value is not None], np.float64)


def _against(base: Row, row: Row, run: str, between_runs: tuple[float, float] | None) -> Comparison:
    exact = base.exact and row.exact
    versus = compare_values(
        base.arm,
        _values(base),
        _values(row),
        row.better,
        paired=False,
        exact=exact,
        doubts=(base.doubt, row.doubt),
        between_runs=between_runs,
    )
    versus.run = run
    power = -1 if row.better == "lower" else 1

    def speedup(relative: float | None) -> float | None:
        return None if relative is None or relative <= -1 else float((1 + relative) ** power)

    versus.speedup = speedup(versus.relative)
    if versus.relative_interval:
        low, high = versus.relative_interval[::power]
        versus.speedup_interval = (speedup(low), speedup(high))
    return versus


def _is_beyond(row: Row, versus: Comparison, threshold: float) -> bool:
    low, high = versus.relative_interval or (None, None)
    if row.better == "lower":
        return low is not None and low > threshold
    return high is not None and high < -threshold


def _same_machines(first: Result, other: Result) -> set[str]:
    """The benchmarks that both runs measured on the same machines."""
    machines = {benchmark.name: benchmark.machine for benchmark in first.benchmarks}
    return {b.name for b in other.benchmarks if machines.get(b.name) == b.machine}


def _caveats(compared: Result, results: Sequence[Result]) -> Iterator[Caveat]:
    yield unpaired(compared)
    if compared.differences:
        facts = ", ".join(dict.fromkeys(difference.fact for difference in compared.differences))
        shared = {row.benchmark for row in compared.results if row.versus}
        alike = all(shared <= _same_machines(results[0], other) for other in results[1:])
        yield Caveat(
            code="environment-differs",
            message=f"The runs' environments differ in: {facts}."
            + ("" if alike else " Across machines, no change counts as a regression."),
            remedy="Read each change as the effect of all those differences together.",
        )
    yield from _changed_parameters(results)
    known = {_key(row): (row.unit, row.better) for row in results[0].results}
    if lonely := sum(known.get(_key(row)) != (row.unit, row.better) for row in compared.results):
        yield Caveat(
            code="unmatched",
            message=f"{lonely} rows have no counterpart in the first run.",
            remedy="Give benchmarks, cases and arms the same names in both specs.",
        )
    for result in results:
        for caveat in (caveat for caveat in result.caveats if caveat.code != "unpaired"):
            yield caveat.model_copy(update={"run": result.id})


def _unlike_stats(unlike: dict[tuple[str, str], tuple[str, str]]) -> Iterator[Caveat]:
    for (benchmark, metric), (first, other) in unlike.items():
        yield Caveat(
            code="stats-differ",
            message=f"One run has the {first} of {metric} and another its {other}, "
            "so they are not compared.",
            remedy="Give both specs the same `stats`.",
            benchmark=benchmark,
        )


def _changed_parameters(results: Sequence[Result]) -> Iterator[Caveat]:
    for benchmark in results[0].benchmarks:
        every = [b.settings for r in results for b in r.benchmarks if b.name == benchmark.name]
        names = dict.fromkeys(name for settings in every for name in settings)
        changed = [n for n in names if len({settings.get(n) for settings in every}) > 1]
        if changed:
            told = (f"{n} ({' → '.join(s.get(n, 'unset') for s in every)})" for n in changed)
            yield Caveat(
                code="parameters-differ",
                message=f"The runs' parameters differ in: {', '.join(told)}.",
                remedy="Make sure that this is what you meant to compare.",
                benchmark=benchmark.name,
            )
