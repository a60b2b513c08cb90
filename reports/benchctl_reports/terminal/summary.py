"""The answer first, then the figures, then the reasons to doubt them."""

from collections.abc import Iterator
from itertools import groupby

from benchctl import BenchmarkInfo, BudgetResult, Comparison, Result, Row
from benchctl_reports import numbers, wording
from benchctl_reports.terminal.layout import COLOURS, columns, paragraph, styled

#: Past this many, the budgets that pass are counted instead of listed.
MOST_BUDGETS = 12


def summary(result: Result) -> Iterator[str]:
    for answer in wording.answers(result):
        yield from (styled(line, bold=True) for line in paragraph(answer))
    if result.runs:
        yield from _comparison(result)
    else:
        for benchmark in result.benchmarks:
            yield from _benchmark(result, benchmark)
    yield from _caveats(result)
    yield from _problems(result)
    if not result.runs:
        yield ""
        yield from _footer(result)


def _benchmark(result: Result, benchmark: BenchmarkInfo) -> Iterator[str]:
    rows = [row for row in result.results if row.benchmark == benchmark.name]
    if not rows:
        return
    given = (item for item in benchmark.settings.items() if item[0] not in benchmark.defaults)
    settings = ", ".join(f"{name}={value}" for name, value in given)
    title = f"{benchmark.name} ({benchmark.scenario})" + (f": {settings}" if settings else "")
    yield ""
    yield from (styled(line, "cyan") for line in paragraph(title))
    budgets = [budget for budget in result.budgets if budget.benchmark == benchmark.name]
    judged = {budget.metric for budget in budgets}
    main = [row for row in rows if not row.secondary or row.metric in judged]
    yield from _main_table(main or rows, benchmark)
    if minor := [row for row in rows if main and row.secondary and row.metric not in judged]:
        yield ""
        yield from _minor_table(minor, benchmark)
    for table in (table for table in result.tables if table.benchmark == benchmark.name):
        yield ""
        yield from (styled(line, bold=True) for line in paragraph(table.title))
        blank = [""] * len(table.columns)
        cells = [[*map(numbers.cell, row), *blank][: len(blank)] for row in table.rows]
        yield from columns(table.columns, cells)
        yield from (styled(line, dim=True) for line in paragraph(table.note, hanging=""))
    if budgets:
        yield ""
        yield from _budget_table(budgets)


def _main_table(rows: list[Row], benchmark: BenchmarkInfo) -> Iterator[str]:
    order = [metric.name for metric in benchmark.metrics]
    swept = len(benchmark.cases) > 1
    lines: list[list[str]] = []
    ordered = sorted(rows, key=lambda row: order.index(row.metric))
    for (metric, label), group in groupby(ordered, lambda row: (row.metric, row.case_label)):
        members = list(group)
        alone = len(benchmark.cases[0].params) == 1
        heading = f"{metric} ({_how(members[0])})"
        if alone and swept:
            lines += [] if [heading] in lines else [[heading]]
        elif not alone:
            lines.append([f"{heading} at {label}" if label else heading])
        for row in members:
            name = f"  {label}" if alone and swept else metric if alone else f"  {row.arm}"
            lines.append([name, wording.value(row), *_spread(row), *_change(row.versus, row)])
            for contrast in row.contrasts:
                lines.append([f"    vs {contrast.baseline}", "", "", "", *_change(contrast, row)])
    baseline = next(iter(benchmark.cases[0].params))
    level = f"{100 * rows[0].confidence:.3g}%"
    header = ["", f"value ({level} interval)", "mean ± SD", "p95", f"vs {baseline}", ""]
    yield from columns(header, lines)


def _how(row: Row) -> str:
    stat = "derived" if row.derived else "counted" if row.exact else row.stat
    return f"{stat}, higher is better" if row.better == "higher" else stat


def _spread(row: Row) -> list[str]:
    if row.counts:
        return [f"{row.counts.hits} of {row.counts.total}", ""]
    if row.exact or row.derived or row.samples.n <= len(row.repeats):
        return ["", ""]
    samples = row.samples
    return [
        numbers.spread(samples.mean, samples.stdev, row.unit),
        numbers.plain(samples.p95, row.unit),
    ]


def _change(versus: Comparison | None, row: Row) -> list[str]:
    return [wording.change(versus, row.unit), versus.change] if versus else ["", ""]


def _minor_table(rows: list[Row], benchmark: BenchmarkInfo) -> Iterator[str]:
    metrics = list(dict.fromkeys(row.metric for row in rows))
    if len(benchmark.cases) > 1:
        also = f"Also measured: {', '.join(metrics)}. `benchctl report` and --json have them."
        yield from (styled(line, dim=True) for line in paragraph(also, hanging=""))
        return
    arms = list(benchmark.cases[0].params)
    values = {(row.metric, row.arm): wording.value(row) for row in rows}
    lines = [[m, *(values.get((m, arm), numbers.MISSING) for arm in arms)] for m in metrics]
    yield from columns(["", *(arms if len(arms) > 1 else ["value"])], lines)


def _budget_table(budgets: list[BudgetResult]) -> Iterator[str]:
    shown = budgets
    if len(budgets) > MOST_BUDGETS:
        shown = [budget for budget in budgets if budget.verdict != "pass"]
    lines: list[list[str]] = []
    groups: dict[str, list[BudgetResult]] = {}
    for budget in budgets:
        groups.setdefault(f"{budget.metric} ({budget.stat}) {wording.limit(budget)}", []).append(
            budget
        )
    for title, group in groups.items():
        listed = [budget for budget in group if shown is budgets or budget.verdict != "pass"]
        lines.append([title])
        for budget in listed:
            place = ", ".join(filter(None, (budget.case_label, budget.arm)))
            lines.append([f"  {place}", wording.budget_value(budget), wording.verdict(budget)])
        if rest := len(group) - len(listed):
            saved = sum(budget.by_allowance for budget in group)
            passed = f"pass, {saved} by the allowance only" if saved else "pass"
            lines.append([f"  the other {rest}" if listed else f"  all {rest}", "", passed])
    yield from columns(["budget", "measured", "verdict"], lines)


def _comparison(result: Result) -> Iterator[str]:
    names = wording.run_names(result)
    yield ""
    for run in result.runs:
        yield from paragraph(f"{names[run.id]}: {run.id}, {run.name}, {run.date[:10]}")
    main = [row for row in result.results if not row.secondary] or result.results
    for benchmark, rows in groupby(main, lambda row: row.benchmark):
        lines: list[list[str]] = []
        for place, group in groupby(rows, lambda row: (row.metric, row.case_label, row.arm)):
            lines.append([", ".join(part for part in place if part and part != "default")])
            for row in group:
                line = [f"  {names[str(row.run)]}", wording.value(row), "", "", ""]
                if versus := row.versus:
                    word = "regression" if versus.regression else versus.change
                    line[2:] = [wording.speedup(versus), wording.change(versus, row.unit), word]
                lines.append(line)
        yield ""
        yield from columns([benchmark, "value (interval)", "speed-up", "change", ""], lines)
    if result.differences:
        yield ""
        lines = [
            [f"{d.role}: {d.fact}", *(numbers.MISSING if v is None else str(v) for v in d.values)]
            for d in result.differences
        ]
        yield from columns(["environment", *(names[run.id] for run in result.runs)], lines)


def _caveats(result: Result) -> Iterator[str]:
    if result.caveats:
        yield ""
        yield styled("Caveats", "yellow", bold=True)
    for caveat, place in wording.grouped_caveats(result.caveats, len(result.benchmarks)):
        where = f" ({place})" if place else ""
        yield from paragraph(f"{caveat.code}{where}: {caveat.message}", "  ")
        yield from (styled(line, dim=True) for line in paragraph(caveat.remedy, "    ", ""))


def _problems(result: Result) -> Iterator[str]:
    if result.problems:
        yield ""
        yield styled("Not measured", "red", bold=True)
    for problem in result.problems:
        place = ", ".join(filter(None, (problem.benchmark, problem.case_label, problem.arm)))
        yield from paragraph(f"{place}: {problem.message}" if place else problem.message, "  ")
        yield from (styled(line, dim=True) for line in paragraph(problem.remedy, "    ", ""))


def _footer(result: Result) -> Iterator[str]:
    counts = sorted({len(row.repeats) for row in result.results})
    repeats = " to ".join(map(str, dict.fromkeys(counts[:1] + counts[-1:]))) or "no"
    label = f" ({result.label})" if result.label else ""
    state = f"imported from {result.source}" if result.source else result.status
    noun = "repeat" if counts == [1] else "repeats"
    verdict = f" Verdict: {result.verdict}." if result.verdict else ""
    text = f"{result.name}{label}: run {result.id}, {state}, {repeats} {noun}.{verdict}"
    yield from (styled(line, COLOURS.get(str(result.verdict))) for line in paragraph(text))
