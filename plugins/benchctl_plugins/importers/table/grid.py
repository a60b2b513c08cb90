"""Finds the table in a file: its delimiter, its header and its rows of data."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice, pairwise

from benchctl import InputFile, UsageError
from benchctl_plugins.importers.table import headers
from benchctl_plugins.importers.table.cells import ParsedCell, tidy
from benchctl_plugins.importers.table.column import SheetColumn

MAX_CELLS = 200_000
MAX_ROWS = 50_000

Row = list[ParsedCell]

#: In order of preference: a comma also turns up inside numbers, and a space inside anything.
_DELIMITERS = ("\t", ";", "|", ",", " ")
_ONE_COLUMN = "\x1f"
_HEADER_REMEDY = "Put a row that names every column directly above the numbers."


@dataclass(frozen=True)
class Sheet:
    delimiter: str
    columns: list[SheetColumn]
    notes: list[str]


def is_table(file: InputFile) -> bool:
    """Whether the text starts as rows of even width, unlike a log or prose."""
    if file.json is not None or file.sheet:
        return file.json is None
    delimiter, text = _delimited(file)
    try:
        sample = islice(_rows(text[:200_000], delimiter), 1000)
        rows = [row for row in sample if not row[0].text.startswith("#") or row[1:]]
    except UsageError:
        return delimiter not in (" ", _ONE_COLUMN)
    return _are_even(rows, delimiter)


def _are_even(rows: list[Row], delimiter: str) -> bool:
    widths = Counter(len(row) for row in rows if _has_number(row))
    if not widths:
        return False
    width = max(widths, key=lambda width: (widths[width], width))
    body = [row for row in dropwhile(lambda row: len(row) != width, rows) if row[0].text != "#"]
    if delimiter not in (" ", _ONE_COLUMN):
        return 2 * sum(len(row) > 1 or row[0].numeric for row in body) >= len(body)
    even = [row for row in body if len(row) == width and _has_number(row)]
    bare = all(cell.numeric for row in even for cell in row)
    return 2 * len(even) >= len(body) and (bare or _has_header(rows, width))


def _has_header(rows: list[Row], width: int) -> bool:
    try:
        return abs(len(rows[_header_index(rows)]) - width) <= 1
    except UsageError:
        return False


def _delimited(file: InputFile) -> tuple[str, str]:
    """The delimiter, and the text without a line that declares it."""
    if declared := re.match(r'"?sep=(.)"?\n', file.text):
        return declared[1], file.text[declared.end() - 1 :]
    return "," if file.sheet else _delimiter(file.text, file.options.decimal), file.text


def read_grid(file: InputFile) -> Sheet:
    delimiter, text = _delimited(file)
    if text.count(delimiter if delimiter != " " else "\n") + text.count("\n") > MAX_CELLS:
        raise UsageError(
            f"a table may have at most {MAX_CELLS:,} cells", "Split it, or summarise each repeat."
        )
    if text.count("\n") > MAX_ROWS + 1:
        raise UsageError(
            f"a table may have at most {MAX_ROWS:,} rows", "Split it, or summarise each repeat."
        )
    rows = list(_rows(text, delimiter))
    start = _header_index(rows)
    header, body = rows[start], rows[start + 1 :]
    if header[0].text == "#" and delimiter == " " and len(header) > len(body[0]):
        header = [cell._replace(column=cell.column - 1) for cell in header[1:]]  # numpy's savetxt
    units: Row = []
    if _is_unit_row(body[0]):
        units, body = body[0], body[1:]
    notes: list[str] = []
    if start and _filled(rows[start - 1]) >= len(header) > 1:
        notes.append(f"Line {header[0].line} was read as the header, and those above as a title.")
    body = _data_rows(header, body, notes)
    return Sheet(delimiter, _columns(header, units, body, file.options.unit, notes), notes)


def _columns(
    header: Row, units: Row, body: list[Row], stated_unit: str | None, notes: list[str]
) -> list[SheetColumn]:
    width = max(map(len, [header, *body]))
    if width * len(body) > 5 * MAX_CELLS:  # Short rows are filled up.
        raise UsageError(f"a table may have at most {MAX_CELLS:,} cells", "Split it.")
    minutes = _min_is_minutes(header, stated_unit)
    columns = []
    titles = _padded(header, width)
    table = zip(*(_padded(row, width) for row in body), strict=True)
    for title, cells in zip(titles, table, strict=True):
        below = headers.unit_alone(units[title.column].text) if title.column < len(units) else ""
        heading = headers.read_heading(title.text.removeprefix("# "), minutes=minutes and not below)
        name, unit, subject, statistic = heading
        if unit.lower() == "min" and not stated_unit:
            notes.append(
                f"'{title.text}' was read as minutes. If it is a minimum, pass its --unit."
            )
        filled = next((cell for cell in cells if cell.text), None)
        if filled and not title.text and any(other.text for other in titles[: title.column]):
            raise filled.error(
                "is in a column without a header",
                "Name the column. If commas mark decimals, separate the columns with semicolons.",
            )
        if filled:
            columns.append(SheetColumn(title, name, below or unit, subject, statistic, list(cells)))
        elif title.text:
            notes.append(f"The column '{title.text}' is empty.")
    return columns


def _min_is_minutes(header: Row, stated_unit: str | None) -> bool:
    """Not beside other statistics, another unit from the user, or what never takes minutes."""
    titles = [cell.text for cell in header if cell.text]
    if stated_unit:
        return stated_unit.lower().startswith("min")
    marked = [title for title in titles if re.search(r"(?i)[(\[]min[)\]]", title)]
    return bool(marked) and not (
        any(headers.read_heading(title, minutes=True).statistic for title in titles)
        or any(re.search(r"(?i)latency|rtt|cycles|memory|throughput", title) for title in marked)
    )


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that hold something, without their trailing empty cells."""
    lines = (line.strip(" \n") + "\n" for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for fields in reader:
            if any("\n" in field and delimiter in field for field in fields[-1:]) and line > 1:
                spilt = ParsedCell(fields[-1].partition("\n")[0], line, len(fields) - 1)
                if fields[-1].count("\n") > 1 or fields[-1].endswith("\n"):
                    raise spilt.error("starts with a quote that is not closed", "Close the quote.")
            row = [ParsedCell(tidy(field), line, column) for column, field in enumerate(fields)]
            line = reader.line_num + 1
            while row and not row[-1].text:
                row.pop()
            if any(cell.text.strip("-=:+–—") for cell in row):  # Not blank, and not a rule.
                yield row
    except csv.Error as error:
        raise UsageError(f"line {line}: {error}", "Check the quotes on this line.") from None


def _delimiter(text: str, decimal: str | None) -> str:
    sample = text[:100_000]
    scores = dict.fromkeys(_DELIMITERS, 0)
    for delimiter in scores:
        if delimiter not in sample:
            continue
        try:
            for row in islice(_rows(sample, delimiter), 200):
                count = sum(cell.numeric for cell in row)
                scores[delimiter] += count if len(row) > 1 and count > (delimiter == " ") else 0
        except UsageError:
            scores[delimiter] = max(scores[delimiter], 1)
    # Decimal commas under a header of one word are one column.
    if decimal == "comma" and not re.search(r'[^\d\s],|,[^\d\s]|"', sample):
        scores[","] = 0
    best = max(scores.values())
    if not best and (trailing := re.search(r"[0-9]([\t;|,])\1*$", sample, re.MULTILINE)):
        return trailing[1]
    return next(d for d, score in scores.items() if 2 * score >= best) if best else _ONE_COLUMN


def _header_index(rows: list[Row]) -> int:
    """The header is the first row as wide as the data, which names things and has data below."""
    with_numbers = list(islice((row for row in rows if _has_number(row)), 1000))
    if not with_numbers:
        raise UsageError("there are no numbers in this table", "See `benchctl import --help`.")
    counts = Counter(_filled(row) for row in with_numbers)
    width = max(counts, key=lambda count: (counts[count], count))
    for index, (row, below) in enumerate(pairwise(rows)):
        # pandas and R leave the header of their row numbers empty.
        filled = _filled(row) + (not row[0].text and len(row) > 1)
        if filled >= width and _heads(row, below):
            return index
        if filled >= width and sum(cell.numeric for cell in row) > 1:
            break
    first = next(row for row in with_numbers if _filled(row) >= width)
    remedy = _HEADER_REMEDY
    if any(re.fullmatch(r"[0-9]+", cell.text) for cell in first[1:]):
        remedy += " If commas mark decimals, separate the columns with semicolons"
        remedy += " (or, for one column, pass --decimal comma)."
    raise first[-1].error("has no header above it", remedy)


def _heads(row: Row, below: Row) -> bool:
    """Numbers can be names too, as in `run,64,256`."""
    labelled = len(row) > 2 and any(headers.is_repeat(cell.text) for cell in row[:2])
    data_below = _is_unit_row(below) or _has_number(below) or all(c.missing for c in below)
    return data_below and (labelled or not _has_number(row))


def _is_unit_row(row: Row) -> bool:
    units = [bool(headers.unit_alone(cell.text)) for cell in row if not cell.missing]
    return any(units) and all(units[1:]) and not _has_number(row)


def _data_rows(header: Row, body: list[Row], notes: list[str]) -> list[Row]:
    """Without repeated headers, a spreadsheet's rows of totals, and remarks below the table."""
    titles = [cell.text for cell in header]
    if again := [row[0].line for row in body if [cell.text for cell in row] == titles]:
        notes.append(f"The header comes again on line {again[0]}; all rows were read as one table.")
    body = [row for row in body if [cell.text for cell in row] != titles]
    rows, totals = _without_comments_and_totals(titles, body, notes)
    while rows and _is_remark(rows[-1], header):
        remark = next(cell for cell in rows.pop() if cell.text)
        notes.append(f"Line {remark.line} ('{remark.text[:40]}') has no numbers, and was left out.")
    if not rows:
        raise header[0].error("has no rows of data below it", "Give one row per repeat.")
    _note_totals(totals, rows, body, notes)
    return rows


def _without_comments_and_totals(
    titles: list[str], body: list[Row], notes: list[str]
) -> tuple[list[Row], Row]:
    """The rows that remain, and the labels of the totals."""
    firsts = [next(cell for cell in row if cell.text) for row in body]
    counts = Counter(first.text for first in firsts)
    hash_numbered = 2 * sum(
        bool(re.fullmatch(r"# ?[0-9]+", text)) for text in counts.elements()
    ) > len(body)
    rows, totals = [], []
    for row, first in zip(body, firsts, strict=True):
        title = titles[first.column] if first.column < len(titles) else ""
        # `sum` and `max` can name arms, and then come as often as other names do.
        alone = counts[first.text] == 1 and (len(counts) < len(body) or not headers.is_label(title))
        is_name = first.numeric or (not alone and not headers.is_repeat(title))
        if re.match(r"#(?!N/A|[A-Z/0]+[!?]|#)", first.text) and not (hash_numbered and row[1:]):
            if _has_number(row):
                notes.append(f"Line {first.line} starts with #, and was left out.")
        elif not is_name and headers.is_total(first.text):
            totals.append(first)
        else:
            rows.append(row)
    return rows, totals


def _note_totals(totals: Row, rows: list[Row], body: list[Row], notes: list[str]) -> None:
    if totals:
        labels = ", ".join(f"'{cell.text}' (line {cell.line})" for cell in totals[:10])
        notes.append(f"Rows that summarise the others were left out: {labels}.")
    for label in totals:
        above_last = label.line + 1 == rows[-1][0].line
        if above_last and not any(row[0].line == label.line and row[1:] for row in body):
            raise label.error("may label the numbers below it", "Delete the summary's rows.")


def _is_remark(row: Row, header: Row) -> bool:
    filled = [cell for cell in row if cell.text]
    short = len(filled) == 1 or len(filled) < _filled(header)
    return short and not any(cell.numeric or cell.text[0].isdigit() for cell in filled)


def _padded(row: Row, width: int) -> Row:
    return row + [ParsedCell("", row[0].line, column) for column in range(len(row), width)]


def _has_number(row: Row) -> bool:
    return any(cell.numeric for cell in row)


def _filled(row: Row) -> int:
    return sum(bool(cell.text) for cell in row)
