"""The roles that a header names, where the cells below bear it out."""

import re
from collections import Counter

from benchctl import ImportOptions, quote
from benchctl_plugins.importers.table import headers
from benchctl_plugins.importers.table.column import SheetColumn
from benchctl_plugins.importers.table.layout import ColumnRole, SheetLayout
from benchctl_plugins.importers.table.roles import stated

_RESERVED: dict[str, ColumnRole] = {
    "benchmark": "benchmark",
    "metric": "metric",
    "unit": "unit",
    "units": "unit",
}
_ALSO_ARMS = ("test", "sample", "measurement", "round", "index", "row", "i")


def assign(layout: SheetLayout, options: ImportOptions) -> None:
    for column in layout.having(None):
        if (role := _RESERVED.get(column.name.lower())) and not layout.having(role):
            layout.roles[column] = role
        elif _holds_units(column) and not layout.unit:
            layout.roles[column] = "unit"
        elif headers.is_remark(column.name):
            layout.ignore(column)
        elif all(headers.is_date(text) for text in column.texts if text) and not column.kind:
            layout.ignore(column, "dates")
    if not layout.arm and options.columns_are != "arms":
        _assign_arm(layout)
    _assign_repeat(layout)
    _assign_parameters(layout, options)
    _ignore_timestamps(layout)


def _holds_units(column: SheetColumn) -> bool:
    named = re.search(r"(?i)unit", column.name) is not None
    return named and all(map(headers.unit_alone, set(column.texts)))


def _assign_arm(layout: SheetLayout) -> None:
    # In `control,treatment` the second column is an arm, and holds none.
    named = [c for c in layout.having(None) if headers.is_arm(c.name) and not _is_measured(c)]
    if not named:
        return
    arm = min(named, key=lambda column: (column.name.lower() != "arm", column.constant))
    layout.roles[arm] = "arm"
    if arm.name.lower() != "arm" and sum(not column.constant for column in named) > 1:
        layout.notes.append(f"The arms were taken from '{arm.name}'; --arm-column names another.")


def _is_measured(column: SheetColumn) -> bool:
    if column.name.lower() == "arm" or not column.all_numbers:
        return False
    return column.kind == "s" or 2 * len(set(column.texts)) > len(column.cells) > 2


def _assign_repeat(layout: SheetLayout) -> None:
    counters = []
    for column in layout.having(None):
        if _is_unnamed(column):
            if odd := next(
                (c for c in column.cells if re.fullmatch(r"\d+[.,]\d*[1-9]", c.text)), None
            ):
                raise odd.error("is in a column without a header", "Name the column.")
        elif column.unit or not headers.is_repeat(column.name):
            continue
        if _numbers_repeats(column):
            counters.append(column)
        elif column.whole and column.name.lower() not in _ALSO_ARMS:
            if column.constant:
                layout.ignore(column, f"always {column.texts[0]}")
            elif layout.tells_rows_apart(layout.names):
                layout.ignore(column, "a count")
            else:
                message = "does not count up, so it may not number the repeats"
                layout.doubt(column, message, "case", "ignored", "repeat")
    # Row numbers that pandas added give way to a column that the author named.
    counters.sort(key=lambda column: (_is_unnamed(column), headers.is_within_repeat(column.name)))
    for column in counters:
        if layout.repeat:
            layout.ignore(column, "a counter")
        else:
            layout.roles[column] = "repeat"


def _is_unnamed(column: SheetColumn) -> bool:
    return not column.name or column.name.lower().startswith("unnamed")


def _numbers_repeats(column: SheetColumn) -> bool:
    """Repeats are numbered closely. `iterations` may be a count, and `test` an arm or a name."""
    name = column.name.lower()
    also_other = name in _ALSO_ARMS or name.endswith("s") or _is_unnamed(column)
    if not column.numbers:
        is_name = also_other or headers.is_subject(name)
        return not is_name or all(map(headers.is_one_repeat, column.texts))
    levels = set(column.numbers)
    if column.decimals:
        return not also_other
    if name.endswith("s"):
        return min(levels) <= 1 and max(levels) - min(levels) < len(levels)
    if name in _ALSO_ARMS:
        return max(levels) <= 2 * len(levels)
    return not column.looks_swept(0) or max(levels) - min(levels) < 2 * len(levels)


def _assign_parameters(layout: SheetLayout, options: ImportOptions) -> None:
    numeric = [column for column in layout.having(None) if column.numeric]
    named = [column for column in numeric if _is_parameter(column, options)]
    if len(named) == len(numeric) and not layout.values:
        return  # Then these are what was measured.
    for column in named:
        if column.constant:
            if layout.values or any(c.dimension or headers.is_value(c.name) for c in numeric):
                _assign_constant(layout, column)
        elif _follows_arm(column, layout):
            continue
        elif column.holds_names or column.looks_swept(1) or _marks_several_rows(column, layout):
            layout.roles[column] = "case"


def _is_parameter(column: SheetColumn, options: ImportOptions) -> bool:
    if column.name.lower() == (options.metric or "").lower():
        return False
    return headers.is_parameter(column.name) and column.dimension in ("", "B", "count")


def _assign_constant(layout: SheetLayout, column: SheetColumn) -> None:
    if not (layout.arm and column.unit):  # Beside a column of arms, that is one more metric.
        layout.ignore(column, f"always {column.texts[0]}")


def _follows_arm(column: SheetColumn, layout: SheetLayout) -> bool:
    """No two arms share a value, so it is a result, as the size of a key is."""
    arm = layout.arm
    if arm is None or arm.constant:
        return False
    pairs = layout.distinct_rows([arm, column])
    return pairs == layout.distinct_rows([column]) or (
        bool(column.unit) and pairs == layout.distinct_rows([arm])
    )


def _marks_several_rows(column: SheetColumn, layout: SheetLayout) -> bool:
    """Unlike a measurement, whose values differ from one repeat to the next."""
    if layout.repeat is None:
        return min(Counter(column.texts).values()) > 1
    return not layout.tells_rows_apart([layout.repeat, *layout.names])


def _ignore_timestamps(layout: SheetLayout) -> None:
    numeric = [column for column in layout.having(None) if column.numeric]
    groups = layout.names
    moments = [c for c in numeric if headers.is_moment(c.name) and c.dimension in ("", "s")]
    if moments and len(moments) == len(numeric) and not layout.values:
        _refuse_only_timestamps(layout, moments)
        return
    for column in moments:
        rises = column.rises(groups)
        if rises or (rises == 0 and (column.rises([]) or 0) > 1 and len(column.name) > 1):
            layout.ignore(column, "a timestamp")
        elif (column.dimension or len(column.name) > 1) and not column.constant:
            layout.doubt(column, "could be a timestamp or a measurement", "ignored", "value")


def _refuse_only_timestamps(layout: SheetLayout, moments: list[SheetColumn]) -> None:
    rises = [column.rises(layout.names) or column.rises([]) or 0 for column in moments]
    if all(rises) and sum(rises) > 3:  # Durations rise that often by chance only seldom.
        names = stated.spellings(layout.columns)
        raise moments[0].header.error(
            "only rises, as a timestamp does, and no other column holds durations",
            "Add a column of durations. If these are durations already: "
            + quote("--columns", ",".join(names[column] for column in moments)),
        )
