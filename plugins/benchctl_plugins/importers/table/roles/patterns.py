"""Patterns that cast doubt on a column of values: it may be a setting, a counter or a clock."""

from benchctl_plugins.importers.table import headers
from benchctl_plugins.importers.table.column import SheetColumn
from benchctl_plugins.importers.table.layout import ColumnRole, SheetLayout

_SWEPT = "could be a swept parameter or a measurement"


def doubt_settings(layout: SheetLayout) -> None:
    values = [column for column in layout.values if not headers.is_one_repeat(column.name)]
    if len(values) < 2:
        return
    finest = max(column.decimals for column in values)
    # Measurements grow along a parameter, so they look swept until it has been set aside.
    for column in sorted(values, key=lambda c: (c.decimals, c.is_counted, not c.is_round))[:4]:
        if _looks_swept(layout, column, finest):
            _doubt_swept(layout, column)
            if layout.repeat is column or not layout.values[1:]:
                break
    values = [column for column in values if layout.roles[column] == "value"]
    sizes = sorted(column.typical for column in values if column.decimals)
    all_parameters = all(headers.is_parameter(column.name) for column in values)
    for column in values:
        is_named = headers.is_parameter(column.name) and not all_parameters
        if column.dimension and (column.kind == "s" or layout.follows(column, layout.names)):
            continue
        if column.constant and column.whole and column.cells[1:] and (finest or is_named):
            layout.doubt(column, "never varies, so it could be a setting", "ignored", "value")
        elif is_named and (column.whole or column.decimals < finest or column.dimension):
            layout.doubt(column, _SWEPT, "case", "value")
        elif column.whole and not column.kind and sizes and _is_far(column.typical, sizes):
            message = "holds whole numbers unlike the others, so it could be a setting or a count"
            told_apart = layout.repeat or layout.tells_rows_apart(layout.names)
            roles: tuple[ColumnRole, ...] = (
                ("ignored", "case") if told_apart else ("case", "ignored")
            )
            layout.doubt(column, message, *roles, "value")


def _is_far(size: float, others: list[float]) -> bool:
    return not others[0] / 10 <= size <= others[-1] * 10


def _looks_swept(layout: SheetLayout, column: SheetColumn, finest: int) -> bool:
    names = layout.names
    if layout.repeats_restart(names) or (names and layout.follows(column, names)):
        return column.counts_up and not column.kind
    if column.kind == "s":
        chosen = column.is_round and len(set(column.numbers)) > 2 and column.looks_swept(finest)
        return chosen and finest > 0
    return column.looks_swept(finest) or column.counts_up or _is_shared_by_arms(layout, column)


def _is_shared_by_arms(layout: SheetLayout, column: SheetColumn) -> bool:
    """Every arm has every one of its values."""
    names = layout.names
    groups, levels = layout.distinct_rows(names), len(set(column.texts))
    return groups > 1 and levels > 1 and layout.distinct_rows([*names, column]) == groups * levels


def _doubt_swept(layout: SheetLayout, column: SheetColumn) -> None:
    if column.is_counted and not layout.repeat:
        message = "counts up, so it could number the repeats, or be swept"
        layout.doubt(column, message, "repeat", "case", "value")
    else:
        layout.doubt(column, _SWEPT, "case", "value")


def doubt_timestamps(layout: SheetLayout, candidates: list[SheetColumn]) -> None:
    names = layout.names
    rises = {column: column.rises(names) for column in candidates}
    # Beside a column of arms, unnamed whole numbers are no rival for the measurements.
    rivals = [column for column in candidates if column.kind or column.decimals or not layout.arm]
    steady = [column.typical for column in rivals if rises[column] is None]
    if not steady or any(headers.is_value(column.name) for column in candidates):
        return
    # Measurements rise along a parameter too.
    is_swept = any(c.is_round and c.looks_swept(1) and not c.kind for c in candidates)
    # In a long table, a column without a unit is not measured beside one that has a unit.
    needs_unit = layout.arm and any(column.dimension for column in candidates)
    for column, count in rises.items():
        if not count or column.counts_up or (needs_unit and not column.kind):
            continue
        narrow = max(column.numbers) < 1.1 * min(column.numbers)
        far = count >= 3 and narrow and column.typical > 20 * min(steady)
        if far or (not is_swept and count >= (2 if headers.may_be_moment(column.name) else 8)):
            message = "only rises, so it could be a timestamp or a swept parameter"
            layout.doubt(column, message, "ignored", "case", "value")
