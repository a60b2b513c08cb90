"""Text that fits the width. Users' text never passes through a markup parser."""

import os
import sys
import unicodedata
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import click

from benchctl import one_line

WIDTH = 100
COLOURS = {"pass": "green", "better": "green", "warn": "yellow", "inconclusive": "yellow"}
COLOURS |= {"fail": "red", "worse": "red", "regression": "red"}


def styled(text: str, colour: str | None = None, bold: bool = False, dim: bool = False) -> str:
    text = one_line(text)
    if os.environ.get("NO_COLOR") or not (text and (colour or bold or dim) and sys.stdout.isatty()):
        return text
    return click.style(text, fg=colour, bold=bold or None, dim=dim or None)


def paragraph(text: str, indent: str = "", hanging: str = "  ", **look: Any) -> list[str]:
    """`look` is what `styled` takes."""
    return [
        styled(indent + (hanging if at else "") + wrapped, **look)
        for line in text.splitlines()
        for at, wrapped in enumerate(wrap(line, WIDTH - len(indent), len(hanging)))
    ]


def quiet_lines(texts: Iterable[str]) -> list[str]:
    """Remarks under an answer or a table."""
    return [line for text in texts for line in paragraph(text, "  ", "", dim=True)]


def fitting(heights: Iterable[int], room: int) -> int:
    """How many parts of so many lines fit. The first always does: half of one would mislead."""
    return max(1, sum(total <= room for total in accumulate(heights)))


def wrap(text: str, room: int, hanging: int = 0) -> list[str]:
    """Breaks at spaces, by the columns that letters take: some take two, and some none."""
    lines: list[str] = []
    rest = one_line(text).rstrip()
    while width(rest) > (limit := max(2, room - (hanging if lines else 0))):
        end = limit
        while width(rest[:end]) > limit:
            end -= 1
        space = rest.rfind(" ", 0, end + 1)
        end = space if space > 0 else end
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return [*lines, rest]


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide - sum(bool(unicodedata.combining(letter)) for letter in text)
