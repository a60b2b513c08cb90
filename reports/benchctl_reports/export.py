"""Writing a report, with its plots, to files."""

import logging
import os
import re
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import click

from benchctl import BenchctlError, Registry, ReportFormat, Result, Run, UsageError, missing_extra
from benchctl_reports import selection
from benchctl_reports.formats import DocumentFormat

ALIASES = {"markdown": "md", "tex": "latex", "htm": "html", "xml": "junit", "txt": "terminal"}


@dataclass(frozen=True)
class Choices:
    """What the user may choose about a report, besides its format."""

    title: str | None = None
    plots: bool = True
    #: Where plots are saved. A format that refers to its plots has a folder beside it by default.
    plot_folder: Path | None = None
    #: `svg`, `pdf` or `png`; by default, what suits the format.
    plot_format: str | None = None
    #: The short document, in place of the whole one.
    brief: bool = False
    #: Globs for the benchmarks to tell of; by default, all.
    only: Sequence[str] = ()


def write_report(
    runs: Sequence[Run],
    format_name: str,
    path: Path,
    registry: Registry,
    choices: Choices | None = None,
) -> list[Path]:
    """Returns the files written, the report first. Raises UsageError if one cannot be."""
    if os.path.isdir(path):
        raise UsageError(f"{path} is a folder", "Name the file to write, such as report.html.")
    chosen = find_format(format_name, registry)
    text, pictures = compose(runs, chosen, path, registry, choices or Choices())
    for file, data in {path: click.unstyle(text).encode(errors="replace"), **pictures}.items():
        save(file, data)
    return [path, *pictures]


def compose(
    runs: Sequence[Run],
    chosen: ReportFormat,
    path: Path | None,
    registry: Registry,
    choices: Choices,
) -> tuple[str, dict[Path, bytes]]:
    """The text of a report that will lie at `path`, and the files of its plots."""
    from benchctl_reports.content.report import describe

    results = [run.result(registry) for run in runs]
    if choices.only:
        results = selection.only(results, choices.only)
        runs = [run for run in runs if run.id in {result.id for result in results}]
    document = chosen if isinstance(chosen, DocumentFormat) else None
    if choices.brief and not document:
        remedy = "Choose md, html or latex, or leave --brief out."
        raise UsageError(f"--brief shortens a document, which {chosen.name} is not", remedy)
    kinds = document.pictures if document else ()
    folder = _plot_folder(choices, path, refers=bool(kinds))
    if not (document or folder):
        return _render(chosen, results, runs), {}
    embeds = document is not None and not kinds
    report = describe(results, runs, choices.plots and (embeds or bool(folder)), choices.brief)
    report = replace(report, title=choices.title or report.title)
    kind = choices.plot_format or (*kinds, "svg")[0]
    pictures, links = {}, {}
    for plot, stem in report.plots().items() if folder else ():
        from benchctl_reports.plots.saving import picture

        file = Path(str(folder), f"{stem}.{kind}")
        pictures[file] = picture(plot, kind)
        if kind in kinds:
            links[plot] = _relative(file, path)
    return document.typeset(report, links) if document else _render(chosen, results, runs), pictures


def _plot_folder(choices: Choices, path: Path | None, refers: bool) -> Path | None:
    """Where plots are saved, if anywhere. `refers`: the format can refer to their files."""
    folder = choices.plot_folder
    if (folder or choices.plot_format) and (command := missing_extra("plots")):
        raise UsageError("plots need the extra `plots`", f"Install it with: {command}")
    if folder is None and path and not _is_stream(path) and (refers or choices.plot_format):
        folder = path.with_name(re.sub(r"[^A-Za-z0-9_-]+", "-", path.stem) + "-plots")
    if folder is None and choices.plot_format:
        raise UsageError("--plot-format needs a place for the plots", "Add --plots DIR or -o FILE.")
    return folder if choices.plots else None


def _render(chosen: ReportFormat, results: Sequence[Result], runs: Sequence[Run]) -> str:
    try:
        text = chosen.render(results, runs)
        if not isinstance(text, str):
            raise TypeError(f"its render gave {type(text).__name__}, not text")
        return text
    except BenchctlError:
        raise
    except (Exception, SystemExit) as error:
        *_, last = traceback.extract_tb(error.__traceback__)
        at = "" if last.filename == __file__ else f" (at {Path(last.filename).name}:{last.lineno})"
        raise BenchctlError(
            f"the report format {chosen.name} failed: {type(error).__name__}: {error}{at}",
            "That is a fault of its plugin; --debug shows the traceback.",
        ) from error


def append_summary(result: Result, path: str) -> None:
    """Adds a run's Markdown report to a file, such as a CI job's summary. Failing stops nothing."""
    from benchctl_reports.content.report import describe
    from benchctl_reports.formats.markdown import typeset

    text = typeset(describe([result], (), with_plots=False), {})
    try:
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.write(f"{text}\n")
    except OSError as error:
        log = logging.getLogger("benchctl")
        log.warning("cannot add to BENCHCTL_SUMMARY, %s: %s", path, error.strerror)


def find_format(name: str, registry: Registry) -> ReportFormat:
    spellings = (name, name.lower(), ALIASES.get(name.lower(), name))
    known = (spelling for spelling in spellings if spelling in registry.report_formats)
    return registry.report_format(next(known, name))


def format_for(path: Path, registry: Registry) -> str:
    """The name of the format that a file's name implies."""
    formats = registry.report_formats.values()
    fitting = [f for f in formats if f.suffix and path.name.lower().endswith(f.suffix)]
    if fitting:
        return max(fitting, key=lambda fit: len(fit.suffix)).name
    if alias := ALIASES.get(path.suffix.lower()[1:]):
        return alias
    raise UsageError(
        f"the name {path.name or path} does not tell the format",
        f"Add --format with one of: {', '.join(sorted(f.name for f in formats))}.",
    )


def save(path: Path, data: bytes) -> None:
    """An earlier file stays whole unless the new one is."""
    try:
        if _is_stream(path):
            path.write_bytes(data)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".benchctl-{os.getpid()}.part")
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
    except OSError as error:
        raise UsageError(
            f"cannot write {path}: {error.strerror or error}", "Choose another place for it."
        ) from error


def _is_stream(path: Path) -> bool:
    """A device or a pipe, which must be written to and not replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def _relative(file: Path, report: Path | None) -> str:
    try:
        return Path(os.path.relpath(file, report.parent if report else ".")).as_posix()
    except ValueError:  # on another drive
        return file.absolute().as_posix()
