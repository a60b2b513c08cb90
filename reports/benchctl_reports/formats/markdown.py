"""GitHub-flavoured Markdown that also reads well as text."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

from benchctl import one_line
from benchctl_reports.document import (
    BOLD_TONES,
    Block,
    Cell,
    Code,
    Grid,
    Item,
    Items,
    Paragraph,
    Plot,
    Report,
    Section,
)
from benchctl_reports.text.wording import plain_lines

#: An underscore between letters marks nothing up, so `push_time` stays as it is.
MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=//)")
LIST_MARK = re.compile(r"^\d*(?=[-+=]|(?<=\d)[.)](?: |$))")
#: Columns are padded to line up in an editor, but not to the length of a whole sentence.
MOST_PADDING = 40


def typeset(report: Report, links: Mapping[Plot, str]) -> str:
    parts = [f"# {escape(report.title)}", _start(report.byline), *_blocks(report.blocks, 2, links)]
    return "\n\n".join(parts) + "\n"


def escape(text: str) -> str:
    return html.escape(MARKUP.sub(r"\\\g<0>", one_line(text)), quote=False)


def _start(text: str) -> str:
    """Text at the start of a line, where a dash or a number would begin a list."""
    escaped = escape(text).strip()
    return LIST_MARK.sub(r"\g<0>\\", escaped) if re.match(r"[-+=]|\d+[.)]", escaped) else escaped


def _blocks(blocks: Sequence[Block], level: int, links: Mapping[Plot, str]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Section(folded=True):
                yield f"<details>\n<summary>{html.escape(one_line(block.title))}</summary>"
                yield from _blocks(block.blocks, level + 1, links)
                yield "</details>"
            case Section():
                yield f"{'#' * min(level, 6)} {escape(block.title)}"
                yield from _blocks(block.blocks, level + 1, links)
            case Paragraph():
                yield ("> " if block.tone else "") + _led(block) + _links(block)
            case Items():
                yield "\n".join(map(_item, block.items))
            case Grid():
                yield from _grid(block)
            case Code():
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
                yield f"{fence}{block.language}\n{plain_lines(block.text)}\n{fence}"
            case Plot() if block in links:
                yield f"![{escape(block.name.strip())}]({quote(links[block])})"
                yield f"*{escape(block.caption).strip()}*"


def _led(block: Paragraph | Item) -> str:
    lead = escape(block.lead).strip()
    return f"**{lead}** {escape(block.text)}" if lead else _start(block.text)


def _links(paragraph: Paragraph) -> str:
    links = ", ".join(f"[{escape(text)}](#{anchor})" for text, anchor in paragraph.links)
    return f" {links}." if links else ""


def _item(item: Item) -> str:
    anchor = f'<a id="{item.anchor}"></a>' if item.anchor else ""
    return f"- {anchor}{_led(item)} {escape(item.aside)}".rstrip()


def _grid(grid: Grid) -> Iterator[str]:
    if grid.caption:
        yield f"**{escape(grid.caption).strip()}**" + (
            f". {escape(grid.legend)}" if grid.legend else ""
        )
    elif grid.legend:
        yield escape(grid.legend)
    if grid.columns:
        header = [escape(column) for column in grid.columns]
        rows = [header, *([_cell(cell) for cell in row] for _, row in grid.grouped_rows())]
        widths = [
            min(MOST_PADDING, max(4, *map(len, column))) for column in zip(*rows, strict=True)
        ]
        numeric = [grid.is_numeric(at) for at in range(len(widths))]
        rule = ["-" * (w - 1) + (":" if n else "-") for w, n in zip(widths, numeric, strict=True)]
        lines = (
            (c.rjust(w) if n else c.ljust(w) for c, w, n in zip(row, widths, numeric, strict=True))
            for row in (header, rule, *rows[1:])
        )
        yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
    if grid.note:
        yield _start(grid.note)


def _cell(cell: Cell) -> str:
    text = escape(str(cell))
    return f"**{text}**" if cell.tone in BOLD_TONES else text
