"""A table's cells to rows of repeats, paired by the table's own rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import cast

from benchctl import (
    Better,
    Imported,
    ImportedRow,
    Importer,
    ImportOptions,
    InputFile,
    Metric,
    Unit,
    UsageError,
    unit_of,
)
from benchctl_plugins.importers.common import typed
from benchctl_plugins.importers.table import headers
from benchctl_plugins.importers.table.cells import MARKS, ParsedCell, decimal_mark, read_number
from benchctl_plugins.importers.table.checks import check_labels, refuse_unlabelled_total
from benchctl_plugins.importers.table.grid import MAX_ROWS, SheetColumn, read_grid
from benchctl_plugins.importers.table.layout import SheetLayout, lay_out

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


def detect(file: InputFile) -> bool:
    return file.json is None


def read(file: InputFile) -> Imported:
    options = file.options
    grid = read_grid(file.text, options.decimal)
    notes = list(grid.notes)
    layout = lay_out(grid, options, notes)
    cells = [cell for column in layout.values for cell in column.cells]
    if len(cells) > MAX_ROWS and layout.arm is None:
        message = f"a wide table may hold at most {MAX_ROWS:,} values, as each becomes a trial"
        raise UsageError(message, "Split it, or summarise each repeat.")
    check_labels(layout)
    mark = MARKS[options.decimal] if options.decimal else decimal_mark(cells, grid.delimiter)
    refuse_unlabelled_total(layout, mark)
    groups: dict[Key, _Group] = {}
    gaps = []
    for index, column, key, arm in _entries(layout, options):
        cell = column.cells[index]
        samples = []
        symbol = _symbol(layout, column, index, options)
        if cell.missing:
            gaps.append(cell)
        else:
            number, own = read_number(cell, mark)
            samples = [float(number * _size(cell, own, symbol, column))]
            symbol = own or symbol
        group = groups.setdefault(key, _Group("", cell))
        if samples:
            _check_unit(group, cell, unit_of(symbol)[0])
        repeats = group.arms.setdefault(arm, {})
        label = layout.repeat.cells[index].text if layout.repeat else str(len(repeats))
        repeats.setdefault(label, []).extend(samples)
    if gaps:
        places = ", ".join(cell.place.split()[1] for cell in gaps[:8]) + (", ..." * (len(gaps) > 8))
        notes.append(f"Cells without a value were left out, and so are in no pair: {places}.")
    paired = not options.unpaired and _can_pair(groups, layout, notes)
    rows = [row for key, group in groups.items() for row in _rows(key, group, options, paired)]
    return Imported(rows, paired=paired, notes=notes)


def _entries(
    layout: SheetLayout, options: ImportOptions
) -> Iterator[tuple[int, SheetColumn, Key, str]]:
    """Where each cell of measurements belongs."""
    for index in range(len(layout.values[0].cells)):
        benchmark = layout.benchmark.cells[index].text if layout.benchmark else BENCHMARK
        case = tuple((column.name, column.cells[index].text) for column in layout.cases)
        for column in layout.values:
            arm, metric = column.name, options.metric or ""
            if layout.arm:
                arm = layout.arm.cells[index].text
                if len(layout.values) > 1 or not (metric or headers.is_value(column.name)):
                    metric = column.name
            elif len(layout.values) == 1 and (
                arm.lower() == metric.lower() or headers.is_value(arm)
            ):
                arm = "default"
            if layout.metric:
                metric = headers.split_unit(layout.metric.cells[index].text)[0]
            yield index, column, (benchmark, case, metric), arm


def _symbol(layout: SheetLayout, column: SheetColumn, index: int, options: ImportOptions) -> str:
    """The unit that the table or the user states for a cell."""
    stated = [(column.unit, column.header)]
    if layout.unit:
        stated.append((layout.unit.cells[index].text, layout.unit.cells[index]))
    if layout.metric:
        cell = layout.metric.cells[index]
        stated.append((headers.split_unit(cell.text)[1], cell))
    # Where metrics have units of their own, --unit is for those that have none.
    several = layout.unit or layout.metric or (layout.arm and len(layout.values) > 1)
    symbol, source = ("", "") if several else (options.unit or "", "--unit")
    for text, cell in stated:
        if text and symbol and _unit(cell, text) != _unit(cell, symbol):
            remedy = "Leave out --unit, or correct the table."
            raise cell.error(f"gives the unit {text}, but {source} gives {symbol}", remedy)
        if text:
            symbol, source = text, cell.place
            _unit(cell, text)
    return symbol or options.unit or ""


_known_unit = cache(unit_of)


def _unit(cell: ParsedCell, symbol: str) -> tuple[str, float]:
    try:
        return _known_unit(symbol)
    except ValueError as error:
        raise cell.error(f"cannot be read: {error}", "Correct the cell.") from None


def _size(cell: ParsedCell, own: str, stated: str, column: SheetColumn) -> Decimal:
    if not own and not stated:
        raise cell.error(
            "has no unit",
            f"Pass one, such as --unit ms (--unit count for plain numbers), "
            f"or put it in the header: '{column.name} (ms)'.",
        )
    unit, size = _unit(cell, own or stated)
    if stated and unit != _unit(cell, stated)[0]:
        raise cell.error(f"cannot be converted to {stated}", "Correct the cell or the unit.")
    return Decimal(repr(size))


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


def _rows(key: Key, group: _Group, options: ImportOptions, paired: bool) -> Iterator[ImportedRow]:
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
    for arm, repeats in group.arms.items():
        samples = [repeats.get(label, []) for label in labels]
        if any(samples):
            kept = samples if paired else [repeat for repeat in samples if repeat]
            yield ImportedRow(benchmark, metric, kept, arm, {k: typed(v) for k, v in case})


def _direction(name: str, unit: str) -> Better:
    more = unit in ("count", "ratio") and re.search(_MORE_IS_BETTER, name.lower())
    return "higher" if more or unit in ("B/s", "1/s") else "lower"


IMPORTER = Importer(
    "table",
    "They come from a table, in which each row is a repeat or belongs to one.",
    detect,
    read,
    fallback=True,
    tabular=True,
)
