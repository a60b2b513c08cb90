"""A LaTeX document. Each table needs only booktabs, array and graphicx, so it can be lifted out."""

import re
from collections.abc import Iterator, Mapping, Sequence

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
    unique_slug,
)
from benchctl_reports.formats.tex_text import escape

PREAMBLE = r"""\documentclass[10pt,a4paper]{article}
\usepackage[margin=19mm]{geometry}
\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}
\usepackage{array,booktabs,graphicx,float}
\usepackage[font=small,labelfont=bf,skip=4pt]{caption}
\usepackage[colorlinks,linkcolor=blue,bookmarks=false]{hyperref}
% Tables and figures stay where the text has them.
\floatplacement{table}{H}
\floatplacement{figure}{H}
\setlength{\parindent}{0pt}
\setlength{\parskip}{5pt}
\setcounter{secnumdepth}{2}
\renewcommand{\labelitemi}{$\bullet$}
\sloppy
\raggedbottom
\begin{document}"""
HEADINGS = ("section", "subsection", "subsubsection")
#: About what a line holds in a table's type, and what the gap between two columns takes of it.
LINE_LETTERS, GAP_LETTERS = 112, 2.5
#: A table that is wider than this many lines gets its intervals under its numbers.
MOST_SHRINKING = 1.27
#: A longer table goes on in another, since a float cannot break across pages.
MOST_LINES = 44


def typeset(report: Report, links: Mapping[Plot, str]) -> str:
    title = rf"{{\LARGE\bfseries {escape(report.title)}\par}}"
    parts = [PREAMBLE, title, rf"{{\small {escape(report.byline)}\par}}"]
    body = _blocks(report.blocks, 0, "", links, _Labels(report.name))
    return "\n\n".join([*parts, *body, r"\end{document}"]) + "\n"


class _Labels:
    """Gives each table and figure a label of its own, which a later run of the spec gets again."""

    def __init__(self, report: str) -> None:
        self.report = report
        self.taken: dict[str, set[str]] = {"tab": set(), "fig": set()}

    def new(self, kind: str, subject: str) -> str:
        slug = unique_slug(f"{self.report} {re.sub(r' [(].*?[)]', '', subject)}", self.taken[kind])
        self.taken[kind].add(slug)
        return rf"\label{{{kind}:{slug}}}"


def _blocks(
    blocks: Sequence[Block], depth: int, within: str, links: Mapping[Plot, str], labels: _Labels
) -> Iterator[str]:
    for block in blocks:
        match block:
            case Section(folded=True, blocks=[Grid() as grid]):
                yield from _tables(grid, _caption(within, block.title, depth), labels)
            case Section():
                name = HEADINGS[2 if block.folded else min(depth, 2)]
                yield rf"\{name}{{{escape(block.title)}}}"
                inner = within if block.folded else block.title
                yield from _blocks(block.blocks, depth + 1, inner, links, labels)
            case Paragraph():
                targets = (rf"\hyperlink{{{to}}}{{{escape(text)}}}" for text, to in block.links)
                yield _led(block) + (f" {', '.join(targets)}." if block.links else "")
            case Items():
                items = map(_item, block.items)
                yield _environment("itemize", r"\setlength{\itemsep}{0pt}", *items)
            case Grid() if block.columns:
                yield from _tables(block, _caption(within, block.caption, depth), labels)
            case Code():
                lines = (_code_line(line) for line in block.text.splitlines())
                yield _environment("flushleft", r"\small\ttfamily\setlength{\parskip}{0pt}", *lines)
            case Plot() if block in links:
                yield _environment(
                    "figure",
                    r"\centering",
                    rf"\includegraphics[width=\linewidth]{{{links[block]}}}",
                    rf"\caption{{{escape(block.caption)}}}",
                    labels.new("fig", block.name),
                )


def _caption(within: str, caption: str, depth: int) -> str:
    """A table that is lifted out should still say which benchmark it is of."""
    return f"{within}: {caption}" if caption and depth > 1 else caption or within


def _environment(name: str, *lines: str) -> str:
    return "\n".join([rf"\begin{{{name}}}", *lines, rf"\end{{{name}}}"])


def _led(block: Paragraph | Item) -> str:
    lead = rf"\textbf{{{escape(block.lead)}}} " if block.lead else ""
    return lead + _tied(_breakable(_signs(escape(block.text))))


def _item(item: Item) -> str:
    target = rf"\hypertarget{{{item.anchor}}}{{}}" if item.anchor else ""
    aside = rf" \emph{{{escape(item.aside)}}}" if item.aside else ""
    return rf"\item {target}{_led(item)}{aside}"


def _signs(text: str) -> str:
    return re.sub(r"(?<![^ ({])-(?=\d)", "$-$", text)


def _tied(text: str) -> str:
    """Keeps a number on one line with its unit, and with the sign before it."""
    text = re.sub(r"(?<=\d) (?=(\$\\mu\$s|[nm]?s|[kMG]?Hz|[kKMG]?i?B|/s)\b)", "~", text)
    return re.sub(r"(?<=\$\\[lg]eq\$) (?=\d)", "~", text)


def _breakable(text: str) -> str:
    """Lets a long path break after its slashes."""
    return re.sub(r"\S{30,}", lambda word: word[0].replace("/", r"/\allowbreak{}"), text)


def _code_line(line: str) -> str:
    """Not verbatim, which a spec could end early and which cannot wrap."""
    # Typewriter type has all of ASCII in its usual places.
    letters = (rf"\symbol{{{ord(c)}}}" if c in '\\{}_^~$<>|"' else escape(c) for c in line)
    text = "{}".join(re.split("(?<=-)(?=-)", "".join(letters)))
    return r"\mbox{}" + text.replace(" ", r"\ ") + r"\par"


def _tables(grid: Grid, caption: str, labels: _Labels) -> Iterator[str]:
    stacked = grid.least_letters() > LINE_LETTERS * MOST_SHRINKING
    widths = _widths(grid, stacked)
    # Such a column is two: the numbers, and what follows them.
    double = [not stacked and grid.has_tails(at) for at in range(len(widths))]
    columns = "".join(
        r"r@{\ }l" if double[at] else _column(grid, at, width, stacked)
        for at, width in enumerate(widths)
    )
    names = (
        rf"\multicolumn{{2}}{{c}}{{{escape(name)}}}" if both else escape(name)
        for name, both in zip(grid.columns, double, strict=True)
    )
    header = " & ".join(names) + r" \\"
    pages: list[list[str]] = [[]]
    used = 0
    for full, (starts, row) in zip(grid.rows, grid.grouped_rows(), strict=True):
        height = 1 + max(
            int(stacked and bool(cell.ends)) if cell.numeric else len(cell.text) // (width + 1)
            for cell, width in zip(full, widths, strict=True)
        )
        if used and used + height > MOST_LINES:
            pages.append([])
            used, starts, row = 0, False, list(full)
        used += height
        line = " & ".join(_cell(*pair, stacked) for pair in zip(row, double, strict=True)) + r" \\"
        pages[-1].append(rf"\addlinespace {line}" if starts else line)
    for page in pages:
        title = caption if page is pages[0] else f"{caption} (continued)"
        note = [rf"\par\smallskip{{\footnotesize {escape(grid.note)}\par}}"] if grid.note else []
        yield _environment(
            "table",
            r"\centering\small",
            rf"\caption{{{escape('. '.join(filter(None, (title, grid.legend))))}}}",
            labels.new("tab", caption),
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
            r"\toprule",
            header,
            r"\midrule",
            *page,
            r"\bottomrule",
            r"\end{tabular}}",
            *note,
        )


def _widths(grid: Grid, stacked: bool) -> list[int]:
    widths = [grid.letters(at, stacked) for at in range(len(grid.columns))]
    texts = [at for at in range(len(widths)) if not grid.is_numeric(at)]
    while texts and sum(widths) + GAP_LETTERS * len(widths) > LINE_LETTERS:
        widest = max(texts, key=widths.__getitem__)
        if widths[widest] <= 22:
            break
        widths[widest] -= 1
    return widths


def _column(grid: Grid, at: int, width: int, stacked: bool) -> str:
    if grid.is_numeric(at):
        return "r"
    if width >= grid.letters(at, stacked):
        return "l"
    return rf">{{\raggedright\arraybackslash}}p{{{width / LINE_LETTERS:.2f}\linewidth}}"


def _cell(cell: Cell, double: bool, stacked: bool) -> str:
    text, word = escape(cell.text), escape(cell.word)
    if cell.tone in BOLD_TONES:
        text, word = (part and rf"\textbf{{{part}}}" for part in (text, word))
    text = _signs(text) if cell.numeric else _tied(_breakable(text))
    ends = cell.ends and rf"{{\footnotesize({_signs(escape(cell.ends))})}}"
    if double:
        return f"{text} & {ends} {word}".rstrip()
    text = f"{text} {word}".rstrip()
    if stacked and ends:
        return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text}\\{ends}\end{{tabular}}"
    return text
