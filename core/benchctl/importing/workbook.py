"""One sheet of an .xlsx workbook, as the CSV that the table importer reads."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import time, timedelta
from decimal import Decimal
from typing import Any

import click

from benchctl.api.importer import ImportOptions
from benchctl.errors import UsageError
from benchctl.importing.limits import MAX_BYTES, too_large
from benchctl.installing import missing_extra, quote
from benchctl_spec.units import UnitError, unit_of

#: Empty cells count too: a tiny file can name a cell that lies billions of rows down.
MAX_PLACES = 5_000_000
#: Parsing costs time and memory for each XML tag. The largest table needs about half of these.
MAX_TAGS = 2_000_000

_SAVE_AS_CSV = "Save the sheet as CSV."


def sheet_as_csv(data: bytes, options: ImportOptions) -> tuple[str, str]:
    """The sheet's name, and its text with a line for each row."""
    try:
        archive = _unpacked(data)
        if install := missing_extra("xlsx"):
            remedy = f"Save the sheet as CSV, or install it with: {install}"
            raise UsageError("reading a workbook needs the extra xlsx", remedy)
        import openpyxl

        with warnings.catch_warnings(action="ignore"):  # They are about styles and drawings.
            book = openpyxl.load_workbook(archive, read_only=True, data_only=True, keep_links=False)
            sheet = _chosen(book.worksheets, options.sheet)
            return sheet.title, _csv(sheet, "," if options.decimal == "comma" else ".")
    except UsageError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        raise UsageError(
            f"this is not an .xlsx workbook, or it is damaged ({str(error)[:80]})", _SAVE_AS_CSV
        ) from error


def _unpacked(data: bytes) -> io.BytesIO:
    """The archive without compression, so that no part can grow beyond the size it declares."""
    plain, tags = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(plain, "w") as copy:
        parts = {part.filename: part for part in archive.infolist()}
        if sum(part.file_size for part in parts.values()) > MAX_BYTES:
            raise too_large()
        for name, part in parts.items():
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("it is compressed as no workbook is")
            with archive.open(part) as stream:
                content = stream.read(part.file_size)
            if (tags := tags + content.count(b"<")) > MAX_TAGS:
                raise UsageError("the workbook has too many cells", _SAVE_AS_CSV)
            copy.writestr(name, content)
    return plain


def _chosen(sheets: list[Any], name: str | None) -> Any:
    if name is None:
        shown = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        matching = [sheet for sheet in shown if any(map(any, _rows(sheet, ".")))]
    else:
        shown = sheets
        matching = [sheet for sheet in sheets if sheet.title.lower() == name.lower()]
    if len(matching) == 1:
        return matching[0]
    if name is None and not matching:
        raise UsageError("the workbook is empty", "Check that it was saved.")
    lines = "".join(f"\n  {quote('--sheet', sheet.title)}" for sheet in (matching or shown)[:30])
    problem = "the workbook has several sheets" if name is None else f"there is no sheet '{name}'"
    raise UsageError(problem, f"Add the one to read:{lines}")


def _csv(sheet: Any, mark: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in _rows(sheet, mark):
        writer.writerow(row)
        if text.tell() > MAX_BYTES:
            raise too_large()
    return text.getvalue().rstrip("\n") + "\n"


def _rows(sheet: Any, mark: str) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state them wrongly, which would cut the sheet short.
    places = 0
    for cells in sheet.iter_rows():
        if (places := places + len(cells) + 1) > MAX_PLACES:
            raise UsageError(
                f"the sheet '{sheet.title}' spans more than {MAX_PLACES:,} cells",
                "Copy the table to a new workbook.",
            )
        row, size = [], 0
        for cell in cells:
            row.append(_cell_text(cell, mark))
            if (size := size + len(row[-1])) > MAX_BYTES:  # Cells can share one long text.
                raise too_large()
        while row and not row[-1]:
            row.pop()
        yield row


def _cell_text(cell: Any, mark: str) -> str:
    """A number comes whole, however its cell rounds it, and with the unit that its cell shows."""
    value = cell.value
    if isinstance(value, time) and "h" not in cell.number_format.lower():
        value = timedelta(0, value.second, value.microsecond, 0, value.minute, value.hour)
    if isinstance(value, timedelta):
        return f"{value.total_seconds()} s".replace(".", mark)
    if type(value) not in (int, float):
        return "" if value is None else " ".join(click.unstyle(str(value)).split())
    shown = cell.number_format.partition(";")[0]
    literal = "".join(map("".join, re.findall(r'"([^"]*)"|\\(.)', shown))).strip()
    bare = re.sub(r'"[^"]*"|\\.', "", shown)
    number, unit = Decimal(repr(value)), literal if _is_unit(literal) else ""
    if "%" in bare:
        number, unit = number * 100, "%"
    elif unit and (thousands := re.search(r"[0#](,+)\s*$", bare)):
        number /= 1000 ** len(thousands[1])
    return f"{str(number).replace('.', mark)} {unit}".rstrip()


def _is_unit(symbol: str) -> bool:
    try:
        unit_of(symbol)
    except UnitError:
        return False
    return True
