"""The refusal of a table that can be read in several ways, with the options that give each."""

from dataclasses import replace
from typing import Any

from benchctl import ImportOptions, UsageError, quote
from benchctl_plugins.importers.table.checks import check_given_unit, check_labels
from benchctl_plugins.importers.table.column import SheetColumn
from benchctl_plugins.importers.table.layout import ColumnRole, SheetLayout
from benchctl_plugins.importers.table.roles import lay_out
from benchctl_plugins.importers.table.roles.stated import FIELDS, flag, roles_in, spellings
from benchctl_plugins.importers.table.units import CellReader

MOST_READINGS = 4
#: Settling one doubt can raise another, but seldom twice.
_ROUNDS = 4

Roles = dict[SheetColumn, ColumnRole]


def refusal(layout: SheetLayout, options: ImportOptions) -> UsageError:
    """Each reading on offer has been laid out, so its options are known to give it."""
    offers: dict[str, str] = {}
    readings = [reading for doubt in layout.doubts for reading in doubt.readings]
    for number, reading in enumerate(readings[: 2 * MOST_READINGS]):
        try:
            if found := _settle(layout, options, reading):
                settled, stated = found
                _check(settled, options)
                offers.setdefault(settled.describe(reasons=False), _flags(stated, options))
        except UsageError as error:
            if number == 0:  # No options can mend that, and the rest would be poor advice.
                return error
    lines = ["Add the options of the reading that is true:"] if offers else []
    for description, flags in list(offers.items())[:MOST_READINGS]:
        lines += [f"  {flags}", f"      {description}"]
    flags = ", ".join(map(flag, FIELDS.values()))
    lines.append(f"These state any {'other ' if offers else ''}reading: {flags}.")
    return layout.doubts[0].cell.error(layout.doubts[0].message, "\n".join(lines))


def _check(layout: SheetLayout, options: ImportOptions) -> None:
    """Raises what would refuse this reading, apart from a missing unit or a bad cell."""
    check_labels(layout)
    check_given_unit(layout, options.unit)
    reader = CellReader(layout, options, mark=".")
    for column in layout.values:
        reader.symbol(column, 0)


def _settle(
    layout: SheetLayout, options: ImportOptions, reading: Roles
) -> tuple[SheetLayout, ImportOptions] | None:
    """The layout with this reading, and the likeliest one of each further doubt, if it has any."""
    for _ in range(_ROUNDS):
        options = _stating(layout, options, reading)
        layout = lay_out(layout.columns, options)
        if not layout.doubts:
            return (layout, options) if layout.values else None
        reading = {c: role for doubt in layout.doubts for c, role in doubt.readings[0].items()}
    return None


def _stating(layout: SheetLayout, options: ImportOptions, reading: Roles) -> ImportOptions:
    roles = roles_in(options, layout.columns)
    if "value" in reading.values():  # --columns names all of them, or none.
        doubted = {c for doubt in layout.doubts for other in doubt.readings for c in other}
        roles |= {column: "value" for column in layout.values if column not in doubted}
    roles |= reading
    names = spellings(layout.columns)
    fields: dict[str, Any] = {}
    for role, field in FIELDS.items():
        named = tuple(names[column] for column in layout.columns if roles.get(column) == role)
        fields[field] = named if field.endswith("s") else next(iter(named), None)
    return replace(options, **fields)


def _flags(stated: ImportOptions, given: ImportOptions) -> str:
    words = []
    for field in FIELDS.values():
        if (names := getattr(stated, field)) and names != getattr(given, field):
            words += [flag(field), names if isinstance(names, str) else ",".join(names)]
    return quote(*words)
