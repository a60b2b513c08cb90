"""A benchmark's values as tables, with its sweep pivoted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from benchctl import Row, Table
from benchctl_reports.content import cells
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Cell, Grid
from benchctl_reports.text import numbers, wording

#: Columns of values that still make one table.
WIDEST = 6


def main_tables(measured: Measured) -> Iterator[Grid]:
    if not measured.swept and len(measured.arms) == 1:
        rows = [measured.by_metric[name][0] for name in measured.main]
        lines = [[Cell(heading(row)), cells.value(row), *_samples(row)] for row in rows]
        columns = ["metric", value_column(rows[0]), *SAMPLE_COLUMNS]
        yield Grid("", columns, lines, reservations(rows), 1, OPTIONAL).without_empty_columns()
        return
    for name in measured.main:
        yield from metric_tables(measured, name)


def minor_tables(measured: Measured) -> Iterator[Grid]:
    if measured.swept:
        for name in measured.minor:
            yield from metric_tables(measured, name, changes=False)
    elif measured.minor:
        rows = [row for name in measured.minor for row in measured.by_metric[name]]
        found = {(row.metric, row.arm): row for row in rows}
        lines = [
            [Cell(name), *(cells.value(found.get((name, arm))) for arm in measured.arms)]
            for name in measured.minor
        ]
        columns = measured.arms if len(measured.arms) > 1 else [value_column(rows[0])]
        grid = Grid("Other metrics", ["metric", *columns], lines, reservations(rows))
        yield from grid.split(WIDEST)


def metric_tables(measured: Measured, name: str, changes: bool = True) -> Iterator[Grid]:
    rows = measured.by_metric[name]
    if not measured.swept:
        yield _by_arm(rows)
    elif is_constant(measured, rows):
        grid = _by_arm(list({row.arm: row for row in rows}.values()))
        yield replace(grid, caption=f"{grid.caption}, the same in every case")
    elif len({row.arm for row in rows}) == 1:
        yield from _by_case(measured, rows)
    else:
        yield from _by_case_and_arm(measured, rows, changes)


def is_constant(measured: Measured, rows: Sequence[Row]) -> bool:
    """Whether each arm has the very same figures in all of several cases, as a size may."""
    figures = {(row.arm, row.value, row.interval, repr(row.counts)) for row in rows}
    return (
        len(measured.cases) > 1
        and len(figures) * len(measured.cases) == len(rows)
        and (len(figures) == len({row.arm for row in rows}))
    )


def own_table(table: Table) -> Grid:
    width = max([len(table.columns), *map(len, table.rows)])
    columns = [*table.columns, *[""] * width][:width]
    lines = [[*map(cells.own, row), *[Cell()] * width][:width] for row in table.rows]
    numeric = (at for at in range(1, width) if any(line[at].numeric for line in lines))
    return Grid(table.title, columns, lines, table.note, next(numeric, 1))


def heading(row: Row) -> str:
    """`latency (median)`"""
    how = wording.kind(row)
    return f"{row.metric} ({how}{', higher is better' if row.better == 'higher' else ''})"


def with_legend(grid: Grid, rows: Sequence[Row]) -> Grid:
    """Says what the brackets are and how many repeats, so that the table can stand alone."""
    figures = [cell for line in grid.rows for cell in line if cell.numeric]
    if grid.legend or not (rows and figures):
        return grid
    bracketed = {cell.word == cells.RESERVED for cell in figures if cell.ends}
    told = [f"From {wording.repeats(rows)}."]
    if False in bracketed:
        levels = " or ".join(sorted({wording.level(row) for row in rows}))
        told.append(f"Brackets hold {levels} confidence intervals.")
    if True in bracketed:
        told.append(f"Beside a {cells.RESERVED}, brackets hold the range of an estimate.")
    return replace(grid, legend=" ".join(told))


def reservations(rows: Sequence[Row], changes: bool = True) -> str:
    """The footnote that keeps these values from being misread."""
    assumptions = dict.fromkeys(row.assumption for row in rows if row.assumption)
    notes = [f"Assuming {assumption.rstrip('.')}." for assumption in assumptions]
    if any(row.bounded and not row.assumption for row in rows):
        notes.append("A lower bound.")
    notes = [cells.RESERVED, *notes] if notes else []
    if sustained := [row for row in rows if row.sustained]:
        places = dict.fromkeys(wording.place(row.case_label, row.arm) for row in sustained)
        which = "" if len(sustained) == len(rows) else f", for {'; '.join(places)}"
        notes.append(f"From sustained stretches{which}.")
        if which and changes:
            notes.append("Such a value is compared with the other arm's stretch, not shown here.")
    compared = (versus for row in rows if not row.secondary for versus in wording.comparisons(row))
    if any(wording.disagrees(v) and v.change in ("better", "worse") for v in compared):
        notes.append(
            "A change here runs against the values: it compares the arms side by side, and so "
            "is less moved by a stall than they are."
        )
    return " ".join([*notes, *(_why_unclear(rows) if changes else ())])


def _why_unclear(rows: Sequence[Row]) -> Iterator[str]:
    """Where a change is `unclear` beside an interval that leaves out zero."""
    unclear = [
        (versus, wording.doubt(row, versus))
        for row in rows
        for versus in (() if row.secondary else wording.comparisons(row))
        if versus.change == "unclear"
    ]
    for doubt in dict.fromkeys(doubt for _, doubt in unclear if doubt):
        yield f"A change is unclear, whatever its interval, where {doubt}."
    surprising = [versus for versus, doubt in unclear if not doubt and wording.leans(versus)]
    if any(versus.p_adjusted is not None for versus in surprising):
        yield (
            "An interval that leaves out 0 is still unclear if it does not survive Holm's "
            "correction for making several comparisons."
        )
    if any(versus.p_adjusted is None for versus in surprising):
        yield (
            "A change that is the same in every repeat cannot be tested, and is unclear unless "
            "the scenario records the metric as exact."
        )


#: Of all repeats' samples together. A value or a budget averages each repeat's own statistic.
SAMPLE_COLUMNS = ("count", "pooled mean ± SD", "pooled p95", "pooled p99")
OPTIONAL = ("pooled p99", "pooled mean ± SD", "difference", "pooled p95")


def _samples(row: Row) -> list[Cell]:
    blank = [Cell()] * len(SAMPLE_COLUMNS)
    if row.counts:
        return [cells.number(f"{row.counts.hits} of {row.counts.total}"), *blank[1:]]
    if row.batched or not cells.has_samples(row):  # averages of blocks hide a call's spread
        return blank
    samples = row.samples
    figures = [cells.sample(samples.mean, row, samples.stdev)]
    figures += [cells.sample(tail, row) for tail in (samples.p95, samples.p99)]
    return [Cell(), *(Cell() if cell.text == numbers.MISSING else cell for cell in figures)]


def value_column(row: Row) -> str:
    return "value" if row.exact or not row.interval else f"value ({wording.level(row)} interval)"


def _by_arm(rows: list[Row]) -> Grid:
    lines = []
    all_equal = rows[0].counts and len({row.value for row in rows}) == 1
    for row in rows:
        start = [Cell(row.arm), cells.value(row), *_samples(row)]
        if row.versus is None or all_equal:
            lines.append([*start, Cell(), Cell()])
        for versus in () if all_equal else wording.comparisons(row):
            if versus is not row.versus:
                start = [Cell(f"{row.arm} vs {versus.baseline}"), *[Cell()] * (len(start) - 1)]
            has_both = versus.relative is not None and not row.counts
            has_both = has_both and not wording.difference_dissents(versus)
            difference = cells.difference(versus, row.unit) if has_both else Cell()
            lines.append([*start, difference, cells.change(versus, row.unit)])
    baseline = next((row.versus.baseline for row in rows if row.versus), "")
    columns = ["arm", value_column(rows[0]), *SAMPLE_COLUMNS, "difference", f"vs {baseline}"]
    grid = Grid(heading(rows[0]), columns, lines, reservations(rows), 1, OPTIONAL)
    return grid.without_empty_columns()


def _by_case(measured: Measured, rows: list[Row]) -> Iterator[Grid]:
    """One arm. Of several swept parameters, one runs across."""
    caption, note, swept = heading(rows[0]), reservations(rows), measured.swept
    caption += f" of {rows[0].arm}" if len(measured.arms) > 1 else ""
    if len(swept) == 1:
        lines = [[*measured.keys(row.case_label), cells.value(row), *_samples(row)] for row in rows]
        columns = [*swept, value_column(rows[0]), *SAMPLE_COLUMNS]
        yield Grid(caption, columns, lines, note, 1, OPTIONAL).without_empty_columns()
        return
    across = min(reversed(swept), key=lambda name: len(measured.values_of(name)))
    down = [name for name in swept if name != across]
    found: dict[tuple[Cell, ...], dict[str, Row]] = {}
    for row in rows:
        column = measured.case_name(row.case_label, [across])
        found.setdefault(tuple(measured.keys(row.case_label, down)), {})[column] = row
    columns = list(dict.fromkeys(column for line in found.values() for column in line))
    lines = [[*key, *(cells.value(line.get(c)) for c in columns)] for key, line in found.items()]
    yield from Grid(caption, [*down, *columns], lines, note, len(down)).split(WIDEST)


def _by_case_and_arm(measured: Measured, rows: list[Row], changes: bool) -> Iterator[Grid]:
    values: dict[str, dict[str, Cell]] = {}
    compared: dict[str, dict[str, Cell]] = {}
    for row in rows:
        values.setdefault(row.arm, {})[row.case_label] = cells.value(row)
        for versus in wording.comparisons(row) if changes else ():
            pair = compared.setdefault(f"{row.arm} vs {versus.baseline}", {})
            pair[row.case_label] = cells.change(versus, row.unit)
    caption, note = heading(rows[0]), reservations(rows)
    pivot = partial(_pivot, measured, len(values) > 3 and len(measured.cases) <= WIDEST)
    if len(values) + len(compared) <= 3 or not compared:
        yield from pivot(caption, values | compared, note)
        return
    words = {cell.word for pair in compared.values() for cell in pair.values()}
    if words == {"same"}:
        yield from pivot(caption, values, f"All arms agree within 1%. {note}".strip())
        return
    yield from pivot(caption, values, reservations(rows, changes=False))
    yield from pivot(f"Change in {rows[0].metric}", compared, " ".join(_why_unclear(rows)))


def _pivot(
    measured: Measured, arms_down: bool, caption: str, by_arm: dict[str, dict[str, Cell]], note: str
) -> list[Grid]:
    labels = [label for label in measured.cases if any(label in c for c in by_arm.values())]
    if arms_down:
        columns = ["arm", *map(measured.case_name, labels)]
        lines = [
            [Cell(arm), *(found.get(label, cells.NOTHING) for label in labels)]
            for arm, found in by_arm.items()
        ]
        return Grid(caption, columns, lines, note).split(WIDEST)
    lines = [
        [*measured.keys(label), *(found.get(label, cells.NOTHING) for found in by_arm.values())]
        for label in labels
    ]
    swept = measured.swept
    return Grid(caption, [*swept, *by_arm], lines, note, len(swept)).split(WIDEST)
