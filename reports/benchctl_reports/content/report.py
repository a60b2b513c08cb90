"""The whole report: the answer first, then the evidence, then the reasons to doubt it."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from benchctl import (
    Result,
    Row,
    Run,
    Series,
    environment_differences,
    missing_extra,
)
from benchctl_reports import plots
from benchctl_reports.content import (
    budgets,
    comparison,
    doubts,
    findings,
    setting,
    statistics,
    tables,
)
from benchctl_reports.content.brief import describe_briefly
from benchctl_reports.content.cells import Measured
from benchctl_reports.content.explanation import explained_arms, remarks
from benchctl_reports.content.platforms import across_platforms
from benchctl_reports.document import (
    Block,
    Cell,
    Grid,
    Item,
    Items,
    Paragraph,
    Report,
    Section,
    sections,
)
from benchctl_reports.text import numbers, wording
from benchctl_reports.text.answers import answers
from benchctl_reports.text.names import for_people

#: A table of detail that is longer than this is folded.
MOST_UNFOLDED = 12
MOST_FLAME_GRAPHS = 6


def describe(
    results: Sequence[Result], runs: Sequence[Run], with_plots: bool = True, brief: bool = False
) -> Report:
    """The runs, where given, are the results' own, and supply raw samples to plot."""
    if with_plots and (command := missing_extra("plots")):
        logging.getLogger("benchctl").warning("plots are left out. To get them, run: %s", command)
        with_plots = False
    if brief:
        return describe_briefly(results, with_plots)
    stored: Sequence[Run | None] = runs or [None] * len(results)
    parts = [_RunReport(*pair, with_plots) for pair in zip(results, stored, strict=True)]
    parts = list({part.result.id: part for part in parts}.values())
    if len(parts) > 1:
        return _several(parts)
    [part] = parts
    result = part.result
    blocks = [
        *([Paragraph(result.description)] if result.description else []),
        *sections(
            ("Findings", part.findings()),
            ("Budgets", part.budgets()),
            ("Results", [*across_platforms([part.original]), *part.benchmarks()]),
            ("Where the time went", part.explanation()),
            ("Caveats", _caveats(result)),
            ("Environment", setting.environment(result.environment)),
            ("Method", setting.method([result])),
            ("To reproduce", setting.reproduction(result, part.run)),
        ),
    ]
    label = f" ({result.label})" if result.label else ""
    return Report(
        f"Benchmark report: {result.name}{label}", findings.byline(result), blocks, result.name
    )


class _RunReport:
    """The sections that tell of one run."""

    def __init__(self, result: Result, run: Run | None, with_plots: bool) -> None:
        self.original, self.run, self.with_plots = result, run, with_plots
        self.result = result = for_people(result)
        self.measured = Measured.each(result)

    def findings(self) -> Iterator[Block]:
        result = self.result
        yield from findings.verdict(result)
        if told := answers(result):
            yield Items([Item(answer.text) for answer in told])
        if revisions := wording.revisions(result):
            yield Paragraph(f"{'; '.join(revisions)}.", "Measured.")
        yield from findings.not_measured(result)
        yield from doubts.warning(result)

    def budgets(self) -> Iterator[Block]:
        if not self.result.budgets:
            yield Paragraph(budgets.NONE_SET)
            return
        rows = [row for measured in self.measured if measured.budgets for row in measured.rows]
        deciding = budgets.deciding_verdicts(self.measured)
        yield tables.with_legend(deciding, rows)
        every = tables.with_legend(budgets.every_verdict(self.measured), rows)
        if len(every.rows) > len(deciding.rows):
            yield Section(f"All {len(every.rows)} verdicts", [every], folded=True)

    def benchmarks(self, prefix: str = "") -> Iterator[Block]:
        for measured in self.measured:
            if measured.rows or measured.tables:
                blocks = self._benchmark(measured, prefix)
                yield Section(measured.info.name, _with_legends(blocks, measured.rows))
        yield from (tables.own_table(t) for t in self.result.tables if t.benchmark is None)

    def explanation(self) -> Iterator[Block]:
        """What `benchctl explain` has found, if it was run."""
        if not (found := self.run and self.run.explanation()):
            return
        names = {info.name for info in self.result.benchmarks}
        arms = (arm for arm in explained_arms(found) if arm.profile.benchmark in names)
        for at, arm in enumerate(arms):
            yield Paragraph(arm.answer)
            if arm.changes:
                yield arm.grid(found.repeats)
                if self.with_plots and at < MOST_FLAME_GRAPHS:
                    yield plots.flame_graph(arm)
        yield from map(Paragraph, remarks(found))

    def _series(self, row: Row) -> list[Series]:
        """The store knows an arm by its name in full."""
        pairs = zip(self.result.results, self.original.results, strict=True)
        original = next(original for shown, original in pairs if shown is row)
        return self.run.series(original) if self.run else []

    def _benchmark(self, measured: Measured, prefix: str) -> Iterator[Block]:
        info = measured.info
        facts = filter(None, (setting.given_settings(info), wording.repeats(measured.rows)))
        yield Paragraph(f"{info.description} Scenario {info.scenario}: {'; '.join(facts)}.".strip())
        if measured.rows:
            yield from tables.main_tables(measured)
            yield from map(Paragraph, setting.grounds(measured))
        yield from map(tables.own_table, measured.tables)
        if self.with_plots and measured.rows:
            for plot in plots.of_benchmark(measured, self._series):
                yield replace(plot, name=f"{prefix} {info.name} {plot.name}")
        if minor := list(tables.minor_tables(measured)):
            yield from [Section("Other metrics", minor, True)] if measured.swept else minor
        tests = statistics.tests(measured)
        if 0 < len(tests.rows) <= MOST_UNFOLDED:
            yield tests
        elif tests.rows:
            yield _folded(tests)
        for grid in (statistics.samples(measured), statistics.repeats(measured)):
            if grid.rows:
                yield _folded(grid)
        if set_up := list(setting.set_up(measured)):
            yield Section("Set-up", set_up, folded=True)


def _several(parts: list[_RunReport]) -> Report:
    results = [part.original for part in parts]
    names = wording.short_names(results)
    compared = findings.compared(results)
    places = {
        names[result.id] + (f": {role}" if len(result.environment) > 1 else ""): facts
        for result in results
        for role, facts in result.environment.items()
    }
    blocks = sections(
        ("Findings", _joint_findings(results, compared, names)),
        ("Comparison", _comparison(results, compared, names, parts[0].with_plots)),
        ("Environments", setting.environment(places)),
    )
    for part in parts:
        result, name = part.result, names[part.result.id]
        own = [
            Paragraph(f"{result.description} {findings.byline(result)}.".strip()),
            *part.findings(),
            *sections(("Budgets", part.budgets())),
            *part.benchmarks(name),
            *sections(
                ("Where the time went", part.explanation()),
                ("Caveats", _caveats(result)),
                ("To reproduce", setting.reproduction(result, part.run)),
            ),
        ]
        blocks.append(Section(name if name == result.name else f"{name}: {result.name}", own))
    blocks += sections(("Method", setting.method(results)))
    title = ", ".join(dict.fromkeys(result.name for result in results))
    return Report(f"Benchmark report: {title}", f"{len(results)} runs, side by side", blocks, title)


def _joint_findings(
    results: list[Result], compared: Result | None, names: dict[str, str]
) -> Iterator[Block]:
    items = [Item(answer.text) for answer in answers(compared)] if compared else []
    for result in results:
        items += [Item(answer.text, f"{names[result.id]}:") for answer in answers(result)[:1]]
    yield Items(items)
    lines = [
        [
            Cell(names[result.id]),
            Cell(result.id),
            Cell(result.name),
            Cell(result.date[:10]),
            Cell((result.git.commit or "")[:10] + (", changed" if result.git.dirty else "")),
            Cell(result.verdict or numbers.MISSING, tone=result.verdict or ""),
            Cell(", ".join(dict.fromkeys(caveat.code for caveat in result.caveats))),
        ]
        for result in results
    ]
    columns = ["run", "id", "spec", "date", "commit", "verdict", "caveats"]
    yield Grid("", columns, lines).without_empty_columns()


def _comparison(
    results: list[Result], compared: Result | None, names: dict[str, str], with_plots: bool
) -> Iterator[Block]:
    across = list(across_platforms(results))
    rows = [row for result in results for row in result.results]
    yield from across
    yield from _with_legends(comparison.overheads([*map(for_people, results)], names), rows)
    if compared:
        benchmarks = Measured.each(compared)
        first = names[results[0].id]
        yield Paragraph(
            f"Each run against {first}. A speed-up above 1× is a change for the better."
        )
        for measured in benchmarks:
            yield from _with_legends(comparison.speedups(compared, measured, names), measured.rows)
            yield from plots.of_comparison(measured, names, first) if with_plots else ()
        if (tests := comparison.tests(benchmarks, names)).rows:
            yield Section("Tests", [tests], folded=True)
        joint = [caveat for caveat in compared.caveats if caveat.run is None]
        yield from _caveats(compared.model_copy(update={"caveats": joint}))
    elif not across:
        yield Paragraph("The later runs share no benchmark, case, arm and metric with the first.")
    runs = [names[result.id] for result in results]
    if (differences := comparison.differences(environment_differences(results), runs)).rows:
        yield from differences.split(4)


def _caveats(result: Result) -> Iterator[Block]:
    if grouped := doubts.caveats(result, spelled_out=True):
        yield Items(grouped)
    if len(result.caveats) > len(grouped):
        lines = [
            [Cell(c.code), Cell(wording.place(c.benchmark, c.case_label, c.arm)), Cell(c.message)]
            for c in sorted(result.caveats, key=lambda caveat: caveat.code)
        ]
        yield _folded(Grid("Every caveat", ["caveat", "where", "message"], lines, keys=2))


def _with_legends(blocks: Iterable[Block], rows: Sequence[Row]) -> list[Block]:
    found: list[Block] = []
    for block in blocks:
        if isinstance(block, Section):
            block = replace(block, blocks=_with_legends(block.blocks, rows))
        found.append(tables.with_legend(block, rows) if isinstance(block, Grid) else block)
    return found


def _folded(grid: Grid) -> Section:
    return Section(grid.caption, [replace(grid, caption="")], folded=True)
