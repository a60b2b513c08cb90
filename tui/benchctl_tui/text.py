"""Users' text as Rich objects, which no markup parser sees. A colour always comes with a word."""

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from benchctl import BenchctlError
from benchctl_reports.text.wording import plain_lines

if TYPE_CHECKING:
    from benchctl import Result, RunEntry
    from benchctl_reports.document import Cell, Grid

MUTED = "bright_black"
_BADGES = {
    "pass": ("✓", "green"),
    "warn": ("!", "yellow"),
    "inconclusive": ("?", "yellow"),
    "fail": ("✗", "red"),
    "better": ("+", "green"),
    "worse": ("−", "red"),
    "regression": ("✗", "bold red"),
    "same": ("=", ""),
    "unclear": ("?", MUTED),
    "accepted": ("✓", MUTED),
    "recovered": ("·", MUTED),
    "complete": ("·", MUTED),
    "running": ("►", "blue"),
    "interrupted": ("■", "yellow"),
    "failed": ("✗", "red"),
    "damaged": ("✗", "red"),
    "ready": ("✓", "green"),
    "broken": ("✗", "red"),
    "not here": ("!", "yellow"),
}


def explain(error: Exception) -> str:
    return str(error) if isinstance(error, BenchctlError) else f"{type(error).__name__}: {error}"


def plain(text: object, style: str = "") -> Text:
    # As a span: Textual would read a base style's `green` as the CSS colour, not the theme's.
    return Text.assemble((plain_lines(str(text)), style))


def muted(text: object) -> Text:
    return plain(text, MUTED)


def badge(word: str | None, text: str | None = None) -> Text:
    """`✓ pass`: a verdict, change or status, or a longer `text` in its style."""
    if word is None:
        return Text()
    sign, style = _BADGES.get(word, ("·", MUTED))
    return plain(f"{sign} {text or word}", style)


def badge_width(words: Iterable[str]) -> int:
    """What a column needs to show each of these whole."""
    return max((badge(word).cell_len for word in set(words)), default=0)


def lines(parts: Iterable[Text]) -> Text:
    return Text("\n").join(parts)


def when(date: str | datetime) -> str:
    """In local time."""
    try:
        moment = datetime.fromisoformat(date) if isinstance(date, str) else date
        return f"{moment.astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError, OSError):
        return str(date)


def outcome(run: "RunEntry | Result") -> str:
    """The verdict of a complete run, and otherwise its status."""
    return (run.status == "complete" and run.verdict) or run.status


def measured_commit(result: "Result") -> str | None:
    """`1a2b3c4d5e Parse dates lazily`, if the run built that revision."""
    revision = result.revisions.get("change")
    return str(revision) if revision else None


def pairs(items: Iterable[tuple[str, str | Text | None]]) -> Table:
    """Names beside their values. Those without a value are left out."""
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, max_width=28)
    table.add_column(overflow="fold")
    for name, value in items:
        if value:
            table.add_row(muted(name), value if isinstance(value, Text) else plain(value))
    return table


def table_of(grid: "Grid") -> RenderableType:
    """One of the reports' tables."""
    table = Table(box=None, padding=(0, 2, 0, 0), header_style="bold", pad_edge=False)
    for title in grid.columns:
        table.add_column(plain(title), overflow="fold")
    for row in grid.rows:
        table.add_row(*map(cell_text, row))
    parts: list[RenderableType] = [plain(grid.caption, "bold"), table, muted(grid.note)]
    return Group(*(part for part in parts if part))


def cell_text(cell: "Cell") -> Text:
    """A figure takes its tone's colour only: the sign of `worse` would read as its own."""
    if cell.numeric and cell.tone in _BADGES:
        return plain(cell, _BADGES[cell.tone][1])
    return badge(cell.tone, str(cell)) if cell.tone else plain(cell)
