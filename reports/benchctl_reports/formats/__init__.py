"""One module for each format. They are imported only when one is used."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from benchctl import ReportFormat

if TYPE_CHECKING:
    from benchctl import Result, Run
    from benchctl_reports.document import Plot, Report


@dataclass(frozen=True)
class DocumentFormat(ReportFormat):
    """A format that sets the whole description of the report, plots included."""

    #: Gets the paths by which the text can refer to the plots that were saved.
    typeset: Callable[[Report, Mapping[Plot, str]], str]
    #: The kinds of picture that it can refer to, the best first; none if it embeds its plots.
    pictures: tuple[str, ...]


def built_in() -> Iterator[ReportFormat]:
    yield _document("md", "markdown", ".md", "Markdown, fit to commit.", ("svg", "png"))
    yield _document("html", "html", ".html", "One self-contained page, with plots.", ())
    yield _document("latex", "latex", ".tex", "A document of booktabs tables.", ("pdf", "png"))
    yield _data("csv", ".csv", "Tidy CSV: a line for each figure, in base units.")
    yield _data("samples", ".samples.csv", "Tidy CSV: a line for each raw sample.")
    yield _data("json", ".json", "The result, as --json prints it.")
    yield _data("comment", ".comment.md", "A few lines of Markdown, for a pull request.")
    yield _data("junit", ".xml", "JUnit XML: a test for each budget.")


def _document(
    name: str, module: str, suffix: str, description: str, pictures: tuple[str, ...]
) -> DocumentFormat:
    typeset = partial(_call, module, "typeset")

    def render(results: Sequence[Result], runs: Sequence[Run]) -> str:
        from benchctl_reports.content.report import describe

        return typeset(describe(results, runs, with_plots=not pictures), {})

    return DocumentFormat(name, suffix, description, render, typeset, pictures)


def _data(name: str, suffix: str, description: str) -> ReportFormat:
    return ReportFormat(name, suffix, description, partial(_call, name, "render"))


def _call(module: str, function: str, *arguments: object) -> str:
    return str(getattr(import_module(f"{__name__}.{module}"), function)(*arguments))
