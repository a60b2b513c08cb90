"""A table in 100 columns. A figure is never broken: the table gives way instead."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchctl import one_line
from benchctl_reports.document import Cell, Grid
from benchctl_reports.terminal.layout import COLOURS, WIDTH, paragraph, styled, width, wrap

GAP = "  "
INDENT = "  "
#: Text is not wrapped narrower than this, while there is another way.
NARROWEST = 18


def grid_lines(grid: Grid, headed: bool = False) -> Iterator[str]:
    """If it is `headed`, the texts of its first column become headings over their rows."""
    yield from paragraph(grid.caption, bold=True)
    if grid.columns:
        for at, part in enumerate(_fitted(grid, headed)):
            yield from [""] if at else []
            yield from _table(*part)
    yield from paragraph(grid.note, INDENT, "", dim=True)


def fits(grid: Grid) -> bool:
    return _fits(_natural(grid))


def narrowed(grid: Grid) -> Grid:
    """Values lose their intervals, where the table would not fit otherwise. Changes keep theirs."""
    if fits(grid):
        return grid
    rows = [
        [
            cell if cell.tone or column == "speed-up" else replace(cell, ends="")
            for column, cell in zip(grid.columns, row, strict=True)
        ]
        for row in grid.rows
    ]
    return replace(grid, rows=rows)


def _fitted(grid: Grid, headed: bool) -> list[tuple[Grid, list[str]]]:
    """Tables that fit, each with the heading that every row stands under, if any."""
    headings = [row[0].text if headed else "" for row in grid.rows]
    grid = grid.select(range(1, len(grid.columns))) if headed else grid
    for name in grid.optional:
        if name in grid.columns[grid.keys :] and not fits(grid):
            grid = grid.select([at for at, column in enumerate(grid.columns) if column != name])
    while not fits(grid) and _makes_headings(grid):
        told = (_told(grid.columns[0], row[0].text) for row in grid.rows)
        headings = [", ".join(filter(None, pair)) for pair in zip(headings, told, strict=True)]
        grid = grid.select(range(1, len(grid.columns)))
    for most in range(len(grid.columns) - grid.keys, 1, -1):
        parts = grid.split(most)
        if all(_fits(_widths(part, NARROWEST)) for part in parts):
            return [(part, headings) for part in parts]
    return [(part, headings) for part in grid.split(1)]


def _makes_headings(grid: Grid) -> bool:
    """Whether the first column is long and repeats itself enough to become headings."""
    leads = {row[0].text for row in grid.rows}
    longest = max(map(len, leads), default=0)
    return grid.keys > 1 and (longest > 30 or (longest > 5 and len(leads) < len(grid.rows)))


def _told(column: str, text: str) -> str:
    return f"{column}={text}" if text[:1].isdigit() else text


def _fits(widths: Sequence[int]) -> bool:
    return len(INDENT) + sum(widths) + len(GAP) * (len(widths) - 1) <= WIDTH


def _natural(grid: Grid) -> list[int]:
    texts = [grid.columns, *_texts(grid, grid.rows)]
    return [max(1, *(width(row[at]) for row in texts)) for at in range(len(grid.columns))]


def _widths(grid: Grid, narrowest: int) -> list[int]:
    widths, texts = _natural(grid), _texts(grid, grid.rows)
    least = [
        max(
            [narrowest, *(width(row[at]) for row in texts if narrowest > 2 and grid.is_numeric(at))]
        )
        for at in range(len(widths))
    ]
    while not _fits(widths) and (loose := [at for at, w in enumerate(widths) if w > least[at]]):
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _texts(grid: Grid, rows: Sequence[Sequence[Cell]]) -> list[list[str]]:
    """Within a column, numbers end at the same place, and the words after them line up."""
    columns = []
    for at in range(len(grid.columns)):
        figures = [row[at] for row in grid.rows if row[at].numeric]
        number = max((len(cell.text) for cell in figures), default=0)
        ends = max((len(cell.ends) + 3 for cell in figures if cell.ends and cell.tone), default=0)
        columns.append([_text(row[at], number, ends) for row in rows])
    return [list(row) for row in zip(*columns, strict=True)]


def _text(cell: Cell, number: int, ends: int) -> str:
    if not cell.numeric:
        return one_line(str(cell))
    figure = cell.text.rjust(number) + (f" ({cell.ends})" if cell.ends else "")
    return one_line(f"{figure.ljust(number + ends if cell.tone else 0)} {cell.word}".rstrip())


def _table(grid: Grid, headings: list[str]) -> Iterator[str]:
    widths = _widths(grid, NARROWEST)
    widths = widths if _fits(widths) else _widths(grid, 2)
    header = _row([Cell()] * len(widths), grid.columns, widths)
    yield from (styled(line, dim=True) for line in header if line)
    rows = grid.rows if any(headings) else [row for _, row in grid.grouped_rows()]
    for at, (row, texts) in enumerate(zip(rows, _texts(grid, rows), strict=True)):
        if headings[at] and (at == 0 or headings[at] != headings[at - 1]):
            yield from paragraph(headings[at], " ")
        yield from _row(row, texts, widths)


def _row(row: Sequence[Cell], texts: Sequence[str], widths: Sequence[int]) -> Iterator[str]:
    wrapped = [wrap(text, room) for text, room in zip(texts, widths, strict=True)]
    for depth in range(max(map(len, wrapped))):
        parts = []
        for cell, lines, room in zip(row, wrapped, widths, strict=True):
            text = lines[depth] if depth < len(lines) else ""
            parts.append(styled(text, COLOURS.get(cell.tone)) + " " * (room - width(text)))
        yield (INDENT + GAP.join(parts)).rstrip()
