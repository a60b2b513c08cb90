"""Patterns that cast doubt on a column of values: it may be a setting, a counter or a clock."""

from benchctl_plugins.importers.table import headers
from benchctl_plugins.importers.table.column import SheetColumn
from benchctl_plugins.importers.table.layout import SheetLayout

MAYBE_SWEPT = "could be a swept parameter or a measurement"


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
    _doubt_other_settings(layout, [c for c in values if layout.roles[c] == "value"], finest)


def _doubt_other_settings(layout: SheetLayout, values: list[SheetColumn], finest: int) -> None:
    sizes = sorted(column.typical for column in values if column.decimals)
    all_parameters = all(headers.is_parameter(column.name) for column in values)
    for column in values:
        is_named = headers.is_parameter(column.name) and not all_parameters
        if column.dimension and (column.kind == "s" or layout.follows(column, layout.names)):
            continue
        if _is_fixed(column) and (finest or is_named):
            layout.doubt(column, "never varies, so it could be a setting", "ignored", "value")
        elif is_named and (column.whole or column.decimals < finest or column.dimension):
            layout.doubt(column, MAYBE_SWEPT, "case", "value")
        elif _is_far(column, sizes):
            _doubt_count(layout, column)


def _is_fixed(column: SheetColumn) -> bool:
    return column.constant and column.whole and len(column.cells) > 1


def _doubt_count(layout: SheetLayout, column: SheetColumn) -> None:
    message = "holds whole numbers unlike the others, so it could be a setting or a count"
    if layout.repeat or layout.tells_rows_apart(layout.names):
        layout.doubt(column, message, "ignored", "case", "value")
    else:
        layout.doubt(column, message, "case", "ignored", "value")


def _is_far(column: SheetColumn, sizes: list[float]) -> bool:
    """Whole numbers of no known kind, far from the sizes of the columns that have decimals."""
    if not column.whole or column.kind or not sizes:
        return False
    return not sizes[0] / 10 <= column.typical <= sizes[-1] * 10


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
    return layout.distinct_rows(names) > 1 and not column.constant and layout.crosses(column, names)


def _doubt_swept(layout: SheetLayout, column: SheetColumn) -> None:
    if column.is_counted and not layout.repeat:
        message = "counts up, so it could number the repeats, or be swept"
        layout.doubt(column, message, "repeat", "case", "value")
    else:
        layout.doubt(column, MAYBE_SWEPT, "case", "value")


def doubt_timestamps(layout: SheetLayout, candidates: list[SheetColumn]) -> None:
    if any(headers.is_value(column.name) for column in candidates):
        return
    # In a long table, a column without a unit is not measured beside one that has a unit.
    needs_unit = layout.arm and any(column.dimension for column in candidates)
    for column in _clocks(layout, candidates):
        if column.kind or not needs_unit:
            message = "only rises, so it could be a timestamp or a swept parameter"
            layout.doubt(column, message, "ignored", "case", "value")


def _clocks(layout: SheetLayout, candidates: list[SheetColumn]) -> list[SheetColumn]:
    names = layout.names
    rises = {column: column.rises(names) for column in candidates}
    # Beside a column of arms, unnamed whole numbers are no rival for the measurements.
    rivals = [column for column in candidates if column.kind or column.decimals or not layout.arm]
    steady = [column.typical for column in rivals if rises[column] is None]
    if not steady:
        return _creeping([c for c in candidates if c.numbers], names)
    # Measurements rise along a parameter too.
    is_swept = any(c.is_round and c.looks_swept(1) and not c.kind for c in candidates)
    return [c for c in candidates if _runs_like_a_clock(c, rises[c], min(steady), is_swept)]


def _creeping(columns: list[SheetColumn], names: list[SheetColumn]) -> list[SheetColumn]:
    """Along a sweep everything rises, but measurements multiply where a clock only creeps."""
    if not any(column.is_wide for column in columns):
        return []
    rising = [c for c in columns if not c.kind and (c.rises([]) or c.rises(names))]
    return [column for column in rising if max(column.numbers) < 1.01 * min(column.numbers)]


def _runs_like_a_clock(
    column: SheetColumn, rises: int | None, duration: float, is_swept: bool
) -> bool:
    if not rises or column.counts_up:
        return False
    narrow = max(column.numbers) < 1.1 * min(column.numbers)
    far = rises >= 3 and narrow and column.typical > 20 * duration
    return far or (not is_swept and rises >= (2 if headers.may_be_moment(column.name) else 8))
