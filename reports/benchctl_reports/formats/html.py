"""One page that needs no other file, no network and no script."""

import re
from collections.abc import Mapping
from itertools import count
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from benchctl_reports.document import Grid, Plot, Report, Section, walk
from benchctl_reports.text.wording import plain_lines

#: About what the page's width holds.
LINE_LETTERS = 124
TEMPLATES = PackageLoader(__package__ or "", "templates")


def typeset(report: Report, links: Mapping[Plot, str]) -> str:
    return environment().get_template("report.html").render(context(report))


def environment() -> Environment:
    """For report.html, and for the site's pages, which extend it."""
    templates = Environment(
        loader=TEMPLATES,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_finalize,
    )
    templates.filters |= {
        "kind": lambda block: type(block).__name__,
        "svg": _svg,
        "layouts": _layouts,
        "minus": lambda text: re.sub(r"(?<![\w.])-(?=\d)", "−", text),
    }
    return templates


def context(report: Report) -> dict[str, Any]:
    """What report.html is filled with. A main section's anchor is its title, as in `#caveats`."""
    sections = (block for block in walk(report.blocks) if isinstance(block, Section))
    anchors = {id(section): f"s{number}" for number, section in enumerate(sections, 1)}
    main = {block.title.lower(): block for block in report.blocks if isinstance(block, Section)}
    anchors |= {id(section): title for title, section in main.items() if title.isalpha()}
    return {
        "report": report,
        "anchor": lambda section: anchors[id(section)],
        "figures": count(1).__next__,
    }


def _finalize(value: object) -> object:
    return plain_lines(value) if type(value) is str else value


def _layouts(grid: Grid) -> list[str]:
    """A `double` column lines up its numbers and what follows them. Wide tables stack the two."""
    roomy = grid.least_letters() <= LINE_LETTERS
    layouts = []
    for at in range(len(grid.columns)):
        if grid.is_numeric(at):
            layouts.append("double" if roomy and grid.has_tails(at) else "number")
        else:
            layouts.append("short" if roomy and grid.letters(at) <= 22 else "text")
    return layouts


def _svg(plot: Plot) -> Markup:
    from benchctl_reports.plots.saving import picture

    text = picture(plot, "svg").decode()
    text = text[text.index("<svg") :]
    # Within a page, the ids of groups would repeat, and a style would reach the whole page.
    text = re.sub(r'<g id="[^"]*"', "<g", re.sub(r"(?s)<style.*?</style>", "", text))
    text = re.sub(r' xmlns(:xlink)?="http://www.w3.org/[^"]*"', "", text)
    return Markup(re.sub(r"\s*\n\s*", " ", text))
