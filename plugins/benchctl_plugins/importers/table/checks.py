"""What would be read wrongly even though every column has its role."""

import unicodedata
from decimal import Decimal
from statistics import mean, median

from benchctl_plugins.importers.table.cells import ParsedCell, read_number
from benchctl_plugins.importers.table.layout import SheetLayout


def check_labels(layout: SheetLayout) -> None:
    for column in (layout.arm, layout.benchmark, layout.metric, layout.repeat, *layout.cases):
        spellings: dict[str, ParsedCell] = {}
        for cell in column.cells if column else ():
            if not cell.text:
                raise cell.error(
                    "should say what its row belongs to",
                    "Fill it in, or delete the row if it summarises the others.",
                )
            if (first := spellings.setdefault(_gist(cell.text), cell)).text != cell.text:
                message = f"is spelt almost like '{first.text}' in {first.place}"
                raise cell.error(message, "Spell them the same, or give them different names.")
    if layout.repeat is None:
        return
    cells = layout.repeat.cells
    words = [cell for cell in cells if not any(map(str.isdigit, cell.text))]
    if 0 < len(words) < len(cells):
        raise words[0].error("is not the number of a repeat", "Number the row, or delete it.")
    if layout.arm is None:
        keys = [c.cells for c in (layout.benchmark, layout.metric, *layout.cases) if c]
        seen: dict[tuple[str, ...], ParsedCell] = {}
        for row in zip(cells, *keys, strict=True):
            if (first := seen.setdefault(tuple(cell.text for cell in row), row[0])) is not row[0]:
                raise row[0].error(
                    f"numbers the same repeat as {first.place}",
                    "If another column tells these rows apart, name it with --arm-column or "
                    "--case-columns. If each row is a repeat, name this one in --ignore-columns.",
                )


def check_given_unit(layout: SheetLayout, unit: str | None) -> None:
    if unit is None or layout.unit or layout.columns_are != "metrics":
        return
    named = [column for column in layout.values if column.kind and not column.dimension]
    if other := next((column for column in named if column.kind != named[0].kind), None):
        raise other.header.error(
            f"and {named[0]} cannot both be in {unit}",
            "Name one of them with --columns, or put a unit in each header.",
        )


def _gist(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".,;:")


def refuse_unlabelled_total(layout: SheetLayout, mark: str) -> None:
    """Without a column of repeats, nothing but its figures shows that a row is a formula's."""
    cells = layout.values[0].cells
    if layout.repeat or layout.arm or layout.cases:
        return
    for index in range(max(2, len(cells) - 4), len(cells)):
        apart = cells[index].line > cells[index - 1].line + 1 == cells[index - 2].line + 2
        columns = [column.cells[: index + 1] for column in layout.values]
        if all(_summarises(column, mark, apart=apart) for column in columns):
            raise cells[index].error(
                "and the rest of its row look like a summary of the rows above",
                "Delete the row, or number the true repeats in a column headed 'repeat'.",
            )


def _summarises(cells: list[ParsedCell], mark: str, *, apart: bool) -> bool:
    if not cells[-1].numeric:
        return False
    *above, last = (read_number(cell, mark)[0] for cell in cells if cell.numeric)
    if len(set(above)) < 2:
        return False
    rounding = Decimal(1).scaleb(int(last.as_tuple().exponent)) / 2
    # A true repeat often lands on the mean, so a row that is not set apart must do so closely.
    if not apart and (len(above) < 3 or max(above) - min(above) < 500 * rounding):
        return False
    summaries = (sum(above), mean(above), *([median(above)] if apart else []))
    return any(abs(last - summary) <= rounding for summary in summaries)
