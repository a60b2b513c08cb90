"""The columns that are left: those that tell rows apart, and those that only ride along."""

import re
from collections import Counter

from benchctl import ImportOptions
from benchctl_plugins.importers.table import headers
from benchctl_plugins.importers.table.column import SheetColumn
from benchctl_plugins.importers.table.layout import ColumnRole, Doubt, SheetLayout
from benchctl_plugins.importers.table.roles.measurements import columns_are
from benchctl_plugins.importers.table.roles.patterns import MAYBE_SWEPT


def assign(layout: SheetLayout, options: ImportOptions) -> None:
    rest = layout.having(None)
    texts = [column for column in rest if column.holds_names]
    across = options.columns_are or (columns_are(layout) if layout.values[1:] else None)
    if not layout.arm and across != "arms":
        _assign_arm(layout, texts)
    # A name that says what was measured tells the rows apart before any other column does.
    for column in sorted(texts, key=lambda column: not headers.is_subject(column.name)):
        if column not in layout.roles:
            _assign_text(layout, column)
    finest = max((column.decimals for column in layout.values), default=0)
    for column in sorted(
        layout.having(None), key=lambda c: (c.is_counted, not c.looks_swept(finest))
    ):
        _assign_numbers(layout, column, finest, chosen=bool(options.columns))


def _assign_arm(layout: SheetLayout, texts: list[SheetColumn]) -> None:
    names = [c for c in texts if _repeats_itself(c) or headers.is_subject(c.name)]
    names = [c for c in names if not c.constant] or (names if len(names) == 1 else [])
    compared = [column for column in names if headers.is_compared(column.name)]
    if len(compared) == 1 or len(names) == 1:
        layout.roles[(compared or names)[0]] = "arm"
    elif names:
        first, second = [*compared, *(column for column in names if column not in compared)][:2]
        layout.roles[first] = "arm"
        readings: list[dict[SheetColumn, ColumnRole]] = [{first: "arm"}, {second: "arm"}]
        message = f"or '{first.header.text}' could hold the arms"
        layout.doubts.append(Doubt(second.header, message, readings))


def _repeats_itself(column: SheetColumn) -> bool:
    texts = [text for text in column.texts if text]
    return len(set(texts)) < len(texts) or 1 < len(texts) <= len(column.cells) / 2


def _assign_text(layout: SheetLayout, column: SheetColumn) -> None:
    keys = [*layout.labels, *layout.having("repeat")]
    unique = layout.tells_rows_apart([column])
    if column.constant:
        layout.ignore(column, f"always {column.texts[0][:30]}")
    elif layout.follows(column, layout.labels):
        _assign_follower(layout, column)
    elif headers.is_subject(column.name) or headers.is_parameter(column.name):
        layout.roles[column] = "case"
    elif not all(column.texts):
        layout.doubt(column, "has gaps, so it could give cases or be a remark", "ignored", "case")
    elif not layout.repeat and all(map(headers.is_one_repeat, column.texts)):
        layout.roles[column] = "repeat"
    elif layout.repeat and layout.tells_rows_apart(keys):
        roles: tuple[ColumnRole, ...] = ("ignored", "case") if unique else ("case", "ignored")
        layout.doubt(column, "could give cases, or be a remark on each repeat", *roles)
    elif layout.repeat or not layout.tells_rows_apart([*keys, column]):
        layout.roles[column] = "case"
    else:
        numbered = len({re.sub(r"\d+", "", text) for text in column.texts}) == 1
        pooled: ColumnRole = "repeat" if numbered else "ignored"
        arm: tuple[ColumnRole, ...] = () if layout.arm or layout.values[1:] else ("arm",)
        layout.doubt(column, "could name cases, or the repeats of one", "case", pooled, *arm)


def _assign_follower(layout: SheetLayout, column: SheetColumn) -> None:
    """A column that the labels determine is kept if it describes the case, and not the arm."""
    cases = [label for label in layout.labels if label is not layout.arm]
    names_case = headers.is_subject(column.name) or _repeats_itself(column)
    if names_case and all(column.texts) and layout.follows(column, cases):
        layout.roles[column] = "case"
    else:
        layout.ignore(column, "tells no rows apart")


def _assign_numbers(layout: SheetLayout, column: SheetColumn, finest: int, *, chosen: bool) -> None:
    keys = [*layout.labels, *layout.having("repeat")]
    swept = column.looks_swept(finest)
    if column.constant:
        layout.ignore(column, f"always {column.texts[0]}")
    elif not (chosen or swept) and _may_be_value(layout, column):
        layout.doubt(column, "has no unit, but could be a measurement too", "ignored", "value")
    elif layout.follows(column, layout.labels) or (column.counts_up and chosen):
        layout.ignore(column)
    elif _is_crossed(layout, column) and not layout.tells_rows_apart(keys):
        _assign_crossed(layout, column)
    elif column.counts_up and not layout.repeat:
        message = "counts up row by row, so it could number the rows, or be swept"
        layout.doubt(column, message, "ignored", "case")
    elif headers.is_parameter(column.name) or (swept and not layout.repeats_restart(layout.labels)):
        layout.doubt(column, MAYBE_SWEPT, "case", "ignored")
    elif not (layout.repeat or column.kind) and column.whole and finest and column.is_wide:
        layout.doubt(column, "could be a measurement or a swept parameter", "ignored", "case")
    else:
        layout.ignore(column)


def _assign_crossed(layout: SheetLayout, column: SheetColumn) -> None:
    """Without a column of repeats, 1, 2, 3 in each arm could be theirs."""
    if (
        not layout.repeat
        and column.is_counted
        and layout.tells_rows_apart([*layout.labels, column])
    ):
        message = "counts up in each arm, so it could number the repeats, or be swept"
        layout.doubt(column, message, "repeat", "case")
    else:
        layout.roles[column] = "case"


def _may_be_value(layout: SheetLayout, column: SheetColumn) -> bool:
    """Without a unit beside columns that have one, it may be one more arm, or the only time."""
    if column.counts_up or any(headers.is_value(value.name) for value in layout.values):
        return False
    if column.kind == "s":
        return not (layout.arm and any(value.kind == "s" for value in layout.values))
    return not (layout.arm or column.kind)


def _is_crossed(layout: SheetLayout, column: SheetColumn) -> bool:
    """Each value comes with every arm, or in several repeats, as no measurement would."""
    if column.kind == "s" or not column.all_numbers:
        return False
    counts = Counter(column.texts)
    if layout.repeat and min(counts.values()) > 1:
        return layout.distinct_rows([*layout.labels, column]) <= len(column.cells) / 2
    if layout.arm and not layout.arm.constant:
        return layout.crosses(column, [layout.arm])
    return len(set(counts.values())) == 1 and min(counts.values()) > 1
