"""Several runs side by side."""

from collections.abc import Iterator, Sequence

from benchctl import Difference, Result, Row
from benchctl_reports.content import cells, setting, statistics, tables
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Cell, Grid
from benchctl_reports.text import numbers, wording


def speedups(compared: Result, measured: Measured, names: dict[str, str]) -> Iterator[Grid]:
    """A table for each main metric: every run's value, and how the later ones stand."""
    first, *later = (run.id for run in compared.runs)
    for metric in measured.main:
        rows = measured.by_metric[metric]
        places: dict[tuple[str, str], dict[str | None, Row]] = {}
        for row in rows:
            places.setdefault((row.case_label, row.arm), {})[row.run] = row
        keys = [*measured.swept, "arm"]
        lines = []
        for (label, arm), by_run in places.items():
            start = [*measured.keys(label), cells.arm(arm)]
            if len(later) == 1:
                other = by_run.get(later[0])
                values = cells.value(by_run.get(first)), cells.value(other)
                lines.append([*start, *values, *_standing(other)])
            else:
                lines += [
                    [*start, Cell(names[str(run)]), cells.value(row), *_standing(row)]
                    for run, row in by_run.items()
                ]
        middle = [names[first], names[later[0]]] if len(later) == 1 else ["run", "value"]
        yield Grid(
            f"{measured.info.name}: {tables.heading(rows[0])}",
            [*keys, *middle, "speed-up", "change"],
            lines,
            tables.reservations(rows),
            len(keys) + (len(later) > 1),
        ).without_empty_columns()
    yield from map(tables.own_table, measured.tables)


def _standing(row: Row | None) -> list[Cell]:
    if row is None or row.versus is None:
        return [Cell(), Cell()]
    versus, speedup = row.versus, Cell()
    if versus.speedup is not None and row.unit in ("s", "1/s", "B/s", "count"):
        number, ends = numbers.estimate_parts(versus.speedup, versus.speedup_interval, "count")
        speedup = Cell(f"{number}×", ends, numeric=True)
    return [speedup, cells.change(versus, row.unit)]


def tests(benchmarks: Sequence[Measured], names: dict[str, str]) -> Grid:
    lines = [
        [
            Cell(f"{row.benchmark}: {row.metric}"),
            Cell(wording.place(measured.case_name(row.case_label), row.arm)),
            Cell(names[str(row.run)]),
            *statistics.comparison_figures(row.versus, row.unit),
        ]
        for measured in benchmarks
        for row in measured.main_rows
        if row.versus
    ]
    columns = ["metric", "where", "run", *statistics.TEST_COLUMNS]
    note = statistics.tests_note("Welch's t-test of each run's repeats against the first's", lines)
    return Grid("", columns, lines, note, keys=3).without_empty_columns()


def overheads(results: Sequence[Result], names: dict[str, str]) -> list[Grid]:
    """Each arm against its own run's baseline: what an option costs in each environment."""
    found: dict[tuple[str, str], dict[str, Cell]] = {}
    for result in results:
        for row in (row for measured in Measured.each(result) for row in measured.main_rows):
            for versus in wording.comparisons(row):
                where = wording.place(row.case_label, f"{row.arm} vs {versus.baseline}")
                line = found.setdefault((f"{row.benchmark}: {row.metric}", where), {})
                line[result.id] = cells.change(versus, row.unit)
    ids = [result.id for result in results]
    lines = [
        [*map(Cell, key), *(line.get(run, cells.NOTHING) for run in ids)]
        for key, line in found.items()
        if len(line) > 1
    ]
    columns = ["metric", "arms", *(names[run] for run in ids)]
    note = "Each figure compares arms within one run, so it is free of the noise between runs."
    grid = Grid("What each arm costs in each run", columns, lines, note, keys=2)
    return grid.split(4) if lines else []


def differences(found: Sequence[Difference], runs: Sequence[str]) -> Grid:
    roles: dict[tuple[str, ...], list[str]] = {}
    for difference in found:
        if difference.fact != "machine_id":
            values = (setting.fact(difference.fact, value) for value in difference.values)
            key = (setting.fact_name(difference.fact), *values)
            roles.setdefault(key, []).append(difference.role)
    lines = [[Cell(", ".join(alike)), *map(Cell, key)] for key, alike in roles.items()]
    columns = ["role", "fact", *runs]
    return Grid("How the environments differ", columns, lines, keys=2)
