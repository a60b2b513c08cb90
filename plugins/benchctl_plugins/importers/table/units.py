"""The unit of a cell, from wherever the table or the user states it."""

from decimal import Decimal

from benchctl import ImportOptions, Unit
from benchctl_plugins.importers.common import measured_unit
from benchctl_plugins.importers.table import headers
from benchctl_plugins.importers.table.cells import ParsedCell, read_number
from benchctl_plugins.importers.table.column import SheetColumn
from benchctl_plugins.importers.table.layout import SheetLayout

_EXAMPLES = {"rate": "ops/s", "B": "MiB"}


class CellReader:
    """Reads a table's measurements in base units."""

    def __init__(self, layout: SheetLayout, options: ImportOptions, mark: str) -> None:
        self._units, self._metrics, self._mark = layout.unit, layout.metric, mark
        self._given = options.unit or ""
        # Where metrics have units of their own, --unit is for those that have none.
        several = layout.columns_are == "metrics" and len(layout.values) > 1
        self._given_to_all = not (layout.unit or layout.metric or several)

    def read(self, column: SheetColumn, index: int, default: str = "") -> tuple[float, Unit]:
        cell, stated = column.cells[index], self.symbol(column, index) or default or self._given
        number, own = read_number(cell, self._mark)
        if not own and not stated:
            example = _EXAMPLES.get(column.kind, "ms")
            raise cell.error(
                "has no unit",
                f"Pass one, such as --unit {example} (--unit count for plain numbers), "
                f"or put it in the header: '{column.name} ({example})'.",
            )
        unit, size = _unit(cell, own or stated)
        if stated and unit != _unit(cell, stated)[0]:
            raise cell.error(f"cannot be converted to {stated}", "Correct the cell or the unit.")
        return float(number * Decimal(repr(size))), unit

    def symbol(self, column: SheetColumn, index: int) -> str:
        """The unit that the table states for a cell, which nothing may contradict."""
        stated = [(column.unit, column.header)]
        if self._units:
            stated.append((self._units.texts[index], self._units.cells[index]))
        if self._metrics:
            cell = self._metrics.cells[index]
            stated.append((headers.read_heading(cell.text, minutes=True).unit, cell))
        symbol, source = (self._given if self._given_to_all else ""), "--unit"
        for text, cell in stated:
            if text and symbol and _unit(cell, text) != _unit(cell, symbol):
                remedy = "Leave out --unit, or correct the table."
                raise cell.error(f"gives the unit {text}, but {source} gives {symbol}", remedy)
            if text:
                symbol, source = text, cell.place
                _unit(cell, text)
        return symbol if source != "--unit" else ""


def _unit(cell: ParsedCell, symbol: str) -> tuple[Unit, float]:
    try:
        return measured_unit(symbol)
    except ValueError as error:
        raise cell.error(f"cannot be read: {error}", "Correct the cell.") from None
