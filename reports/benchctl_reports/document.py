"""The description of a report, which every format for people draws from. All text is plain."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from benchctl_reports.text import numbers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: What a format without colour sets in bold.
BOLD_TONES = ("fail", "regression")


@dataclass(frozen=True)
class Cell:
    """A text or a figure in a table."""

    text: str = ""
    #: The ends of the interval, as in `104 to 112`.
    ends: str = ""
    #: What follows the number: a mark, or a word such as `worse`.
    word: str = ""
    #: A verdict or a change, for formats that have colour. The text says it as well.
    tone: str = ""
    numeric: bool = False
    #: The figure that it shows, until its table has chosen the unit and the digits.
    raw: numbers.RawFigure | None = field(default=None, compare=False)
    #: Figures of one kind share a unit. By default, those of one column do.
    kind: Hashable = field(default=None, compare=False)

    def __str__(self) -> str:
        return " ".join(filter(None, (self.text, self.ends and f"({self.ends})", self.word)))


@dataclass(frozen=True)
class Grid:
    """A table, which each view lays out in its own way."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    #: How many leading columns say what a row is about.
    keys: int = 1
    #: Columns that a narrow view may leave out, the least needed first.
    optional: Sequence[str] = ()
    #: Follows the caption in a document: what the brackets are, and how many repeats.
    legend: str = ""

    def __post_init__(self) -> None:
        """Writes the figures that belong together in one unit, with digits that tell them apart."""
        groups: dict[Hashable, dict[tuple[int, int], numbers.RawFigure]] = {}
        for down, row in enumerate(self.rows):
            for across, cell in enumerate(row):
                if raw := cell.raw:
                    key = cell.kind or across, raw.unit, raw.signed
                    groups.setdefault(key, {})[down, across] = raw
        rows = [list(row) for row in self.rows]
        for group in groups.values():
            written = numbers.together(list(group.values()))
            for (down, across), (text, ends) in zip(group, written, strict=True):
                rows[down][across] = replace(rows[down][across], text=text, ends=ends, raw=None)
        object.__setattr__(self, "rows", rows)

    def select(self, kept: Sequence[int]) -> Grid:
        return replace(
            self,
            columns=[self.columns[at] for at in kept],
            rows=[[row[at] for at in kept] for row in self.rows],
            keys=sum(at < self.keys for at in kept),
        )

    def without_empty_columns(self) -> Grid:
        every = range(len(self.columns))
        return self.select([at for at in every if any(str(row[at]) for row in self.rows)])

    def split(self, most: int) -> list[Grid]:
        """Grids of at most so many columns besides the keys, which each of them repeats."""
        rest = range(self.keys, len(self.columns))
        if len(rest) <= most:
            return [self]
        size = math.ceil(len(rest) / math.ceil(len(rest) / most))  # as even as they can be
        chunks = [rest[start : start + size] for start in range(0, len(rest), size)]
        return [
            replace(
                self.select([*range(self.keys), *chunk]),
                caption=self.caption if chunk is chunks[0] else f"{self.caption} (continued)",
                note=self.note if chunk is chunks[-1] else "",
            )
            for chunk in chunks
        ]

    def is_numeric(self, column: int) -> bool:
        return any(row[column].numeric for row in self.rows)

    def has_tails(self, column: int) -> bool:
        """Whether something follows the numbers of a column, and is best lined up on its own."""
        return any(row[column].ends or row[column].word for row in self.rows)

    def letters(self, column: int, stacked: bool = False) -> int:
        """A column's width; `stacked`, with each interval on a line of its own."""
        lengths = (
            max(len(f"{c.text} {c.word}"), len(c.ends)) if stacked and c.ends else len(str(c))
            for c in (row[column] for row in self.rows)
        )
        return max([len(self.columns[column]), *lengths])

    def least_letters(self) -> int:
        """The width with gaps, if long texts wrap and figures do not."""
        every = range(len(self.columns))
        return sum(2 + min(self.letters(at), 99 if self.is_numeric(at) else 22) for at in every)

    def grouped_rows(self) -> Iterator[tuple[bool, list[Cell]]]:
        """Whether each row starts a group, and its cells with repeated leading keys blanked."""
        previous: Sequence[Cell] = ()
        leads = [row[0] for row in self.rows] if self.keys > 1 else []
        has_groups = len(set(leads)) < len(leads)
        for row in self.rows:
            same = 0
            while previous and same < self.keys - 1 and row[same] == previous[same]:
                same += 1
            yield has_groups and bool(previous) and not same, [*[Cell()] * same, *row[same:]]
            previous = row


@dataclass(frozen=True)
class Paragraph:
    text: str
    #: Set in bold before the text.
    lead: str = ""
    tone: str = ""
    #: Listed after the text: words, each with the anchor of the item that it leads to.
    links: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Item:
    text: str
    lead: str = ""
    #: Follows in a quieter voice.
    aside: str = ""
    #: Lets a paragraph link to it: letters, digits and dashes.
    anchor: str = ""


@dataclass(frozen=True)
class Items:
    items: Sequence[Item]


@dataclass(frozen=True)
class Code:
    text: str
    language: str = ""


@dataclass(eq=False)
class Plot:
    """A figure that is drawn only if a format asks for it."""

    #: Becomes the file's name, once `Report.plots` has made it safe and unique.
    name: str
    caption: str
    draw: Callable[[Figure], None]


@dataclass(frozen=True)
class Section:
    """Blocks under a heading."""

    title: str
    blocks: Sequence[Block]
    #: Detail for look-up, which stays closed where a format can fold.
    folded: bool = False


Block = Paragraph | Items | Grid | Code | Plot | Section


@dataclass(frozen=True)
class Report:
    """A whole report, before any format has set it."""

    title: str
    byline: str
    blocks: Sequence[Block] = field(default_factory=list)
    #: Starts the labels of its tables and figures, so that two reports can share a paper.
    name: str = ""

    def plots(self) -> dict[Plot, str]:
        """Each plot with a stem for its file, which cannot leave the folder or meet another."""
        stems: dict[Plot, str] = {}
        for plot in (block for block in walk(self.blocks) if isinstance(block, Plot)):
            stems[plot] = unique_slug(plot.name, stems.values())
        return stems


def unique_slug(text: str, taken: Collection[str]) -> str:
    """Its letters and digits, in lower case and joined by dashes; numbered if that is taken."""
    slug = base = "-".join(re.findall("[a-z0-9]+", text.lower()))[-80:].lstrip("-")
    number = 1
    while slug in taken:
        number += 1
        slug = f"{base}-{number}"
    return slug


def sections(*titled: tuple[str, Iterable[Block]]) -> list[Block]:
    """Those that have something in them."""
    return [Section(title, blocks) for title, content in titled if (blocks := list(content))]


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from walk(block.blocks)
