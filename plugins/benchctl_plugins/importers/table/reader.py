"""A table's cells to rows of repeats, paired by the table's own rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import cast

from benchctl import (
    DEFAULT_ARM,
    Better,
    Imported,
    ImportedRow,
    Importer,
    ImportOptions,
    InputFile,
    Metric,
    Unit,
    UsageError,
)
from benchctl_plugins.importers.common import typed
from benchctl_plugins.importers.table import headers
from benchctl_plugins.importers.table.advice import refusal
from benchctl_plugins.importers.table.cells import MARKS, ParsedCell, decimal_mark, ungrouped
from benchctl_plugins.importers.table.checks import (
    check_given_unit,
    check_labels,
    refuse_unlabelled_total,
)
from benchctl_plugins.importers.table.column import SheetColumn
from benchctl_plugins.importers.table.grid import MAX_ROWS, is_table, read_grid
from benchctl_plugins.importers.table.layout import SheetLayout
from benchctl_plugins.importers.table.roles import lay_out
from benchctl_plugins.importers.table.units import CellReader

BENCHMARK = "table"

_METRIC_NAMES = {"s": "time", "B": "size", "B/s": "throughput", "1/s": "rate"}
_MORE_IS_BETTER = r"throughput|deliver|success|accuracy|score|speed|hit|recall|precision|ops|fps"

#: A benchmark, a case and a metric's name: the arms within one are compared.
Key = tuple[str, tuple[tuple[str, str], ...], str]


@dataclass
class _Group:
    unit: str
    first: ParsedCell
    #: Arm, then the repeat's label, then its samples.
    arms: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    #: By arm, where the table has only summaries.
    summaries: dict[str, dict[str, float]] = field(default_factory=dict)


def read(file: InputFile) -> Imported:
    options, grid = file.options, read_grid(file)
    layout = lay_out(grid.columns, options)
    cells = [cell for column in layout.values for cell in column.cells]
    if len(cells) > MAX_ROWS and layout.arm is None:
        message = f"a wide table may hold at most {MAX_ROWS:,} values, as each becomes a trial"
        raise UsageError(message, "Split it, or summarise each repeat.")
    cells += [cell for others in layout.statistics.values() for c in others for cell in c.cells]
    mark = MARKS[options.decimal] if options.decimal else decimal_mark(cells, grid.delimiter)
    if layout.doubts:
        raise refusal(layout, options)
    check_labels(layout)
    check_given_unit(layout, options.unit)
    refuse_unlabelled_total(layout, mark)
    notes = [*grid.notes, *layout.notes]
    if left_out := layout.left_out():
        notes.append(f"These columns were not read as measurements: {', '.join(left_out[:50])}.")
    groups = _groups(layout, options, CellReader(layout, options, mark), notes)
    paired = not options.unpaired and _can_pair(groups, layout, notes)
    # Whole measurements do not show whether a case such as `1,024` has decimals.
    proven = mark if options.decimal or any(c.decimals for c in layout.values) else None
    rows = [
        row for key, group in groups.items() for row in _rows(key, group, options, paired, proven)
    ]
    reading = layout.describe() + ("; paired" if paired and _has_pairs(rows) else "")
    return Imported(rows, paired=paired, notes=notes, reading=reading)


def _has_pairs(rows: list[ImportedRow]) -> bool:
    return len({row.arm for row in rows}) > 1 and any(len(row.repeats) > 1 for row in rows)


def _groups(
    layout: SheetLayout, options: ImportOptions, reader: CellReader, notes: list[str]
) -> dict[Key, _Group]:
    groups: dict[Key, _Group] = {}
    gaps = []
    numbering = layout.repeat
    for index, column, key, arm in _entries(layout, options):
        cell = column.cells[index]
        group = groups.setdefault(key, _Group("", cell))
        repeats = group.arms.setdefault(arm, {})
        label = numbering.texts[index] if numbering else str(len(repeats))
        samples = repeats.setdefault(label, [])
        if cell.missing:
            gaps.append(cell)
            continue
        value, unit = reader.read(column, index)
        _check_unit(group, cell, unit)
        if column not in layout.statistics:
            samples.append(value)
            continue
        summary = group.summaries[arm] = {column.statistic: value}
        for other in layout.statistics[column]:
            if not other.cells[index].missing:
                figure, own_unit = reader.read(other, index, column.unit)
                if own_unit == unit:
                    summary.setdefault(other.statistic, figure)
    if gaps:
        more = ", ..." if len(gaps) > 8 else ""
        places = ", ".join(cell.place.split()[1] for cell in gaps[:8]) + more
        notes.append(f"Cells without a value were left out, and so are in no pair: {places}.")
    return groups


def _entries(
    layout: SheetLayout, options: ImportOptions
) -> Iterator[tuple[int, SheetColumn, Key, str]]:
    """Where each cell of measurements belongs."""
    benchmarks, arms, metrics, cases = layout.benchmark, layout.arm, layout.metric, layout.cases
    names = _names(layout, options)
    for index in range(len(layout.columns[0].cells)):
        benchmark = benchmarks.texts[index] if benchmarks else BENCHMARK
        case = tuple((column.name or "name", column.texts[index]) for column in cases)
        for column, (arm, metric) in names.items():
            if metrics:
                named = headers.read_heading(metrics.texts[index], minutes=True).name
                metric = f"{named} {metric}" if len(names) > 1 and arm == DEFAULT_ARM else named
            yield index, column, (benchmark, case, metric), arms.texts[index] if arms else arm


def _names(layout: SheetLayout, options: ImportOptions) -> dict[SheetColumn, tuple[str, str]]:
    """The arm and the metric of each column of values, unless other columns give them."""
    values, metric, is_long = layout.values, options.metric or "", layout.arm is not None
    names = {}
    for column in values:
        name = column.subject if layout.statistics.get(column) else column.name
        nameless = not name or headers.is_value(name)
        if layout.columns_are == "repeats":
            names[column] = DEFAULT_ARM, metric
        elif layout.columns_are == "metrics" and len(values) > 1:
            names[column] = DEFAULT_ARM, name or column.name
        elif is_long:
            names[column] = DEFAULT_ARM, metric or ("" if nameless else name)
        elif len(values) == 1 and (nameless or name.lower() == metric.lower()):
            names[column] = DEFAULT_ARM, metric
        else:
            names[column] = name or column.name, metric
    return names


def _check_unit(group: _Group, cell: ParsedCell, unit: str) -> None:
    if not group.unit:
        group.unit, group.first = unit, cell
    elif unit != group.unit:
        raise cell.error(
            f"is in {unit}, so it cannot be compared with {group.first.place}, in {group.unit}",
            "Name the columns of one metric with --columns.",
        )


def _can_pair(groups: dict[Key, _Group], layout: SheetLayout, notes: list[str]) -> bool:
    for group in groups.values():
        labels = [set(repeats) for repeats in group.arms.values()]
        if layout.repeat is None and len(set(map(len, labels))) > 1:
            notes.append("The arms have different numbers of rows, so they were not paired.")
            return False
        if any(not own & labels[0] for own in labels):
            notes.append("The arms share no repeat, so they were not paired.")
            return False
    return True


def _rows(
    key: Key, group: _Group, options: ImportOptions, paired: bool, mark: str | None
) -> Iterator[ImportedRow]:
    benchmark, case, name = key
    if not group.unit:
        raise UsageError(f"{group.first.place} and those like it hold no numbers", "Delete them.")
    name = name or _METRIC_NAMES.get(group.unit, "value")
    metric = Metric(
        name, cast(Unit, group.unit), options.better or _direction(name, group.unit), "median"
    )
    labels = list(dict.fromkeys(label for repeats in group.arms.values() for label in repeats))
    if all(label.isdecimal() for label in labels):
        labels.sort(key=int)  # A table sorted by its values must not look like drift.
    values = {column: typed(ungrouped(text, mark) if mark else text) for column, text in case}
    for arm, repeats in group.arms.items():
        samples = [repeats.get(label, []) for label in labels]
        if arm in group.summaries:
            yield ImportedRow(benchmark, metric, (), arm, values, group.summaries[arm])
        elif any(samples):
            kept = samples if paired else [repeat for repeat in samples if repeat]
            yield ImportedRow(benchmark, metric, kept, arm, values)


def _direction(name: str, unit: str) -> Better:
    more = unit in ("count", "ratio") and re.search(_MORE_IS_BETTER, name.lower())
    return "higher" if more or unit in ("B/s", "1/s") else "lower"


IMPORTER = Importer(
    "table",
    "They come from a table, in which each row is a repeat or belongs to one.",
    is_table,
    read,
    fallback=True,
    tabular=True,
)
