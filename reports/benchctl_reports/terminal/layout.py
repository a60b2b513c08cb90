"""Plain-text columns that fit the width. Users' text never passes through a markup parser."""

import os
import re
import sys
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

import click

WIDTH = 100
GAP = "  "
COLOURS = {"pass": "green", "better": "green", "warn": "yellow", "inconclusive": "yellow"}
COLOURS |= {"fail": "red", "worse": "red", "regression": "red"}


def styled(text: str, colour: str | None = None, bold: bool = False, dim: bool = False) -> str:
    if os.environ.get("NO_COLOR") or not sys.stdout.isatty():
        return text
    return click.style(text, fg=colour, bold=bold or None, dim=dim or None)


def paragraph(text: str, indent: str = "", hanging: str = "  ") -> list[str]:
    return [
        wrapped
        for line in text.splitlines()
        for wrapped in textwrap.wrap(
            _harmless(line),
            WIDTH,
            initial_indent=indent,
            subsequent_indent=indent + hanging,
            break_on_hyphens=False,
        )
    ]


def columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """A row of one cell is a heading. Empty columns go, and the widest ones wrap if need be."""
    full = [row for row in rows if len(row) > 1]
    kept = [at for at in range(len(header)) if at == 0 or any(row[at] for row in full)]
    cells = [[_harmless(row[at]) for at in kept] for row in (header, *full)]
    widths = [max(_width(row[at]) for row in cells) for at in range(len(kept))]
    while sum(widths) + len(GAP) * (len(widths) - 1) > WIDTH and max(widths) > 6:
        widths[widths.index(max(widths))] -= 1
    remaining = iter(cells)
    yield from (styled(line, dim=True) for line in _lines(next(remaining), widths, False))
    for row in rows:
        yield from paragraph(row[0]) if len(row) == 1 else _lines(next(remaining), widths, True)


def _lines(row: Sequence[str], widths: Sequence[int], coloured: bool) -> Iterator[str]:
    wrapped = [
        [text] if _width(text) <= width else textwrap.wrap(text, width, break_on_hyphens=False)
        for text, width in zip(row, widths, strict=True)
    ]
    for depth in range(max(map(len, wrapped))):
        parts = []
        for at, (lines, width) in enumerate(zip(wrapped, widths, strict=True)):
            text = lines[depth] if depth < len(lines) else ""
            colour = COLOURS.get(re.split("[ ,]", row[at])[0]) if coloured and at else None
            parts.append((styled(text, colour) if colour else text) + " " * (width - _width(text)))
        yield GAP.join(parts).rstrip()


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide - sum(bool(unicodedata.combining(letter)) for letter in text)


def _harmless(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
