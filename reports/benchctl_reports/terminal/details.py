"""All of a result: the answers, every table, and every reason to doubt them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from benchctl import Result
from benchctl_reports.content import budgets, comparison, doubts, setting, tables
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Grid, Item
from benchctl_reports.terminal.grids import grid_lines, narrowed
from benchctl_reports.terminal.layout import COLOURS, paragraph, quiet_lines, styled
from benchctl_reports.text import wording
from benchctl_reports.text.answers import answers
from benchctl_reports.text.names import for_people


def details(result: Result) -> Iterator[str]:
    result = for_people(result)
    for answer in answers(result):
        yield from paragraph(answer.text, bold=True)
    yield from quiet_lines(wording.revisions(result))
    benchmarks = Measured.each(result)
    if result.runs:
        yield from _comparison(result, benchmarks)
    else:
        for measured in benchmarks:
            yield from _benchmark(measured) if measured.rows else ()
        yield from _grids(tables.own_table(t) for t in result.tables if t.benchmark is None)
    if result.results or not result.problems:
        yield from doubt_lines("Caveats", "yellow", doubts.caveats(result))
    yield from doubt_lines("Not measured", "red", doubts.problems(result.problems))
    if not result.runs:
        yield ""
        yield from footer(result)


def _grids(grids: Iterable[Grid]) -> Iterator[str]:
    for grid in grids:
        yield ""
        yield from grid_lines(grid)


def _benchmark(measured: Measured) -> Iterator[str]:
    info = measured.info
    settings = setting.given_settings(info)
    title = f"{info.name} ({info.scenario})" + (f": {settings}" if settings else "")
    yield ""
    yield from paragraph(title, colour="cyan")
    yield from list(_grids(tables.main_tables(measured)))[1:]
    yield from quiet_lines(setting.grounds(measured))
    yield from _grids(map(tables.own_table, measured.tables))
    if not measured.swept:
        yield from _grids(map(narrowed, tables.minor_tables(measured)))
    elif measured.minor:
        also = f"`benchctl report` also has: {', '.join(measured.minor)}."
        yield from ["", *paragraph(also, dim=True)]
    if measured.budgets:
        verdicts = budgets.deciding_verdicts([measured])
        yield from _grids([replace(verdicts, caption="Budgets")])


def _comparison(result: Result, benchmarks: list[Measured]) -> Iterator[str]:
    names = wording.run_names(result)
    yield ""
    for run in result.runs:
        yield from paragraph(f"{names[run.id]}: {run.id}, {run.name}, {run.date[:10]}")
    for measured in benchmarks:
        yield from _grids(map(narrowed, comparison.speedups(result, measured, names)))
    differences = comparison.differences(result.differences, [names[r.id] for r in result.runs])
    yield from _grids([differences] if differences.rows else [])


def doubt_lines(title: str, colour: str, items: list[Item]) -> Iterator[str]:
    if items:
        yield ""
        yield styled(title, colour, bold=True)
    for item in items:
        yield from paragraph(f"{item.lead} {item.text}" if item.lead else item.text, "  ")
        yield from paragraph(item.aside, "    ", "", dim=True)


def footer(result: Result) -> Iterator[str]:
    label = f" ({result.label})" if result.label else ""
    state = f"imported from {result.source}" if result.source else result.status
    verdict = f" Verdict: {result.verdict}." if result.verdict else ""
    repeats = wording.repeats(result.results)
    text = f"{result.name}{label}: run {result.id}, {state}, {repeats}.{verdict}"
    yield from paragraph(text, colour=COLOURS.get(str(result.verdict)))
