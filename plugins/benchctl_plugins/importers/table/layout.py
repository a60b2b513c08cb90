"""Decides what each column is for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from benchctl import ImportOptions, UsageError
from benchctl_plugins.importers.table import headers
from benchctl_plugins.importers.table.grid import Sheet, SheetColumn

_ALSO_ARMS = ("test", "sample", "measurement", "round", "index", "row", "i")
_CHOOSE = "Name the columns that hold the measurements, such as --columns before,after."


@dataclass
class SheetLayout:
    #: The columns of measurements: arms in a wide table, metrics in a long one.
    values: list[SheetColumn] = field(default_factory=list)
    #: Only a long table has this column.
    arm: SheetColumn | None = None
    repeat: SheetColumn | None = None
    benchmark: SheetColumn | None = None
    metric: SheetColumn | None = None
    unit: SheetColumn | None = None
    cases: list[SheetColumn] = field(default_factory=list)


def lay_out(grid: Sheet, options: ImportOptions, notes: list[str]) -> SheetLayout:
    _check_names(grid.columns)
    chosen = [_named(grid, name) for name in options.columns]
    rest = [column for column in grid.columns if not any(column is c for c in chosen)]

    def take(wanted: Callable[[str], bool]) -> SheetColumn | None:
        index = next((i for i, column in enumerate(rest) if wanted(column.name)), None)
        return None if index is None else rest.pop(index)

    layout = SheetLayout(
        arm=take(lambda name: name.lower() == "arm") or take(headers.is_arm),
        benchmark=take(lambda name: name.lower() == "benchmark"),
        metric=take(lambda name: name.lower() == "metric"),
        unit=take(lambda name: name.lower() in ("unit", "units")),
    )
    unused = [column for column in rest if headers.is_remark(column.name)]
    counters = [column for column in rest if _is_counter(column)]
    if counters:
        # Row numbers that pandas added give way to a column that the author named.
        layout.repeat = next((c for c in counters if not _is_unnamed(c)), counters[0])
    for column in filter(_is_unnamed, counters):
        if odd := next((c for c in column.cells if re.fullmatch(r"\d+[.,]\d*[1-9]", c.text)), None):
            raise odd.error("is in a column without a header", "Name the column.")
    rest = _without(rest, unused + ([layout.repeat] if layout.repeat else []))
    unused += [c for c in rest if c in counters and not _is_unnamed(c)]
    rest = _without(rest, counters)

    layout.values = chosen or _values(rest, layout, options, unused)
    rest = _without(rest, layout.values + unused)
    labels = [column for column in rest if not column.numeric and _repeats_itself(column)]
    if layout.arm is None and len(layout.values) == 1 and labels:
        if len(labels) > 1:
            raise labels[1].header.error(
                f"or '{labels[0].header.text}' could hold the arms",
                "Give the column of the arms the header 'arm'.",
            )
        layout.arm, rest = labels[0], _without(rest, labels)
    layout.cases = [column for column in rest if _is_case(column, layout)]
    unused += _without(rest, layout.cases)
    if layout.repeat is None and not chosen:
        _refuse_row_numbers(layout)
    if names := ", ".join(f"'{column.header.text}'" for column in unused):
        notes.append(f"These columns were not read as measurements: {names}.")
    return layout


def _without(columns: list[SheetColumn], others: list[SheetColumn]) -> list[SheetColumn]:
    taken = {column.header for column in others}
    return [column for column in columns if column.header not in taken]


def _check_names(columns: list[SheetColumn]) -> None:
    seen: dict[str, SheetColumn] = {}
    for column in columns:
        if (first := seen.setdefault(column.name.lower(), column)) is not column:
            message = f"has the same name as {first.header.place}"
            raise column.header.error(message, "Give each column its own name, in one header row.")


def _named(grid: Sheet, name: str) -> SheetColumn:
    for column in grid.columns:
        if name.lower() in (column.name.lower(), column.header.text.lower()):
            return column
    names = ", ".join(column.header.text for column in grid.columns[:30])
    raise UsageError(f"there is no column '{name}'", f"The columns are: {names}.")


def _is_unnamed(column: SheetColumn) -> bool:
    return not column.name or column.name.lower().startswith("unnamed")


def _is_counter(column: SheetColumn) -> bool:
    """An arm may be called `test` too, but repeats are numbered with small whole numbers."""
    if _is_unnamed(column):
        return True
    if column.unit or not headers.is_repeat(column.name):
        return False
    if column.name.lower() not in _ALSO_ARMS or not column.numeric:
        return True
    texts = {cell.text.removesuffix(".0") for cell in column.cells if cell.numeric}
    return all(text.isdecimal() and int(text) <= 2 * len(texts) for text in texts)


def _values(
    columns: list[SheetColumn],
    layout: SheetLayout,
    options: ImportOptions,
    unused: list[SheetColumn],
) -> list[SheetColumn]:
    numeric = [column for column in columns if column.numeric]
    if not numeric:
        raise UsageError("no column holds measurements", _CHOOSE)
    metric = (options.metric or "").lower()
    named = [c for c in numeric if headers.is_value(c.name) or c.name.lower() == metric]
    if len(named) == 1:
        return named
    if len(numeric) > 1 and (summary := [c for c in numeric[:2] if headers.is_statistic(c.name)]):
        raise summary[0].header.error(
            "looks like a summary, and samples cannot be made from one",
            f"Give one row per repeat. If this column does hold repeats: {_CHOOSE}",
        )
    if layout.arm is None:
        unused += [column for column in numeric[2:] if headers.is_derived(column.name)]
        numeric = _without(numeric, unused)
    with_units = [column for column in numeric if column.unit]
    if len(numeric) > 1 and layout.arm is not None:
        if not with_units:
            raise numeric[1].header.error(
                f"or '{numeric[0].header.text}' could hold the measurements",
                "Name that column with --columns, or put a unit in each metric's header.",
            )
        return with_units
    return numeric


def _repeats_itself(column: SheetColumn) -> bool:
    texts = [cell.text for cell in column.cells if cell.text]
    return len(set(texts)) < len(texts) or 1 < len(texts) <= len(column.cells) / 2


def _is_case(column: SheetColumn, layout: SheetLayout) -> bool:
    """A column whose values each mark several repeats, so that pooling them would mislead."""
    if any(headers.is_date(cell.text) for cell in column.cells[:1]):
        return False
    arms = len({cell.text for cell in layout.arm.cells}) if layout.arm else 1
    values = {cell.text for cell in column.cells}
    if layout.repeat is not None:
        keys = [c.cells for c in (layout.repeat, layout.arm, layout.benchmark, layout.metric) if c]
        rows = {tuple(cell.text for cell in row) for row in zip(*keys, strict=True)}
        if len(rows) == len(column.cells):
            return False  # Every row is told apart already.
        if not column.numeric and len(values) * len(rows) == len(column.cells):
            return len(values) > 1
    return 1 < len(values) <= len(column.cells) / arms / 2


def _refuse_row_numbers(layout: SheetLayout) -> None:
    if layout.arm is not None or len(layout.values) < 2:
        return
    first = layout.values[0]
    texts = [cell.text for cell in first.cells]
    if len(texts) > 2 and any(
        texts == [str(n) for n in range(start, start + len(texts))] for start in (0, 1)
    ):
        raise first.header.error(
            "counts up row by row, so it could number the repeats or be an arm",
            f"If it numbers the repeats, give it the header 'repeat'. Otherwise: {_CHOOSE}",
        )
