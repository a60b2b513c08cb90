"""The roles that the user states."""

import re
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from benchctl import ImportOptions, UsageError
from benchctl_plugins.importers.table.column import SheetColumn
from benchctl_plugins.importers.table.layout import ColumnRole, SheetLayout

#: The field of ImportOptions that states each role.
FIELDS: dict[ColumnRole, str] = {
    "arm": "arm_column",
    "case": "case_columns",
    "repeat": "repeat_column",
    "value": "columns",
    "ignored": "ignore_columns",
}


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def assign(layout: SheetLayout, options: ImportOptions) -> None:
    layout.roles |= roles_in(options, layout.columns)
    if options.arm_column and options.columns_are == "arms":
        raise UsageError("--arm-column and --columns-are arms both give the arms", "Keep one.")
    _check_names([column for column in layout.having(None, "value", "case") if column.name])


def roles_in(options: ImportOptions, columns: list[SheetColumn]) -> dict[SheetColumn, ColumnRole]:
    roles: dict[SheetColumn, ColumnRole] = {}
    for role, field in FIELDS.items():
        names: str | Sequence[str] = getattr(options, field) or ()
        for name in [names] if isinstance(names, str) else names:
            if (other := roles.setdefault(_named(columns, name), role)) != role:
                both = f"{flag(FIELDS[other])} and {flag(field)}"
                raise UsageError(f"{both} both name the column '{name}'", "Give it one role.")
    return roles


def spellings(columns: list[SheetColumn]) -> dict[SheetColumn, str]:
    """How an option names each column: by its header, or else by its place, as `#3`."""
    counts = Counter(column.header.text.lower() for column in columns)
    return {
        column: text
        if counts[(text := column.header.text).lower()] == 1
        and re.fullmatch(r"[^,#-][^,]{0,60}", text)
        and text.isprintable()
        else column.position
        for column in columns
    }


def _named(columns: list[SheetColumn], name: str) -> SheetColumn:
    for spell in (attrgetter("header.text"), attrgetter("name"), attrgetter("position")):
        for column in columns:
            if spell(column).lower() == name.lower():
                return column
    names = ", ".join(column.header.text for column in columns[:30])
    raise UsageError(f"there is no column '{name}'", f"The columns are: {names}.")


def _check_names(columns: list[SheetColumn]) -> None:
    seen: dict[str, SheetColumn] = {}
    for column in columns:
        if (first := seen.setdefault(column.name.lower(), column)) is not column:
            raise column.header.error(
                f"has the same name as {first.header.place}",
                "Give each column its own name, in one header row, or leave this one out: "
                f"--ignore-columns '{column.position}'",
            )
