"""The parts of a result that are read rather than plotted, in the command line's words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from textwrap import wrap

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from benchctl import BudgetResult, Explanation, Problem, Result, Row, Run
from benchctl_reports.content import setting
from benchctl_reports.content.budgets import every_verdict
from benchctl_reports.content.cells import Measured
from benchctl_reports.content.doubts import caveats
from benchctl_reports.content.explanation import explained_arms, remarks
from benchctl_reports.content.statistics import (
    SAMPLE_COLUMNS,
    TEST_COLUMNS,
    comparison_figures,
    sample_figures,
)
from benchctl_reports.content.tables import own_table
from benchctl_reports.document import Cell, Grid
from benchctl_reports.terminal.layout import fitting
from benchctl_reports.text import numbers, wording
from benchctl_reports.text.answers import Answer
from benchctl_reports.text.wording import plain_lines
from benchctl_tui.text import badge, cell_text, lines, muted, pairs, plain, table_of

#: Benchmark, case, metric and arm.
Place = tuple[str, str, str, str]

BATCHED = "block means; the spread below and the plots are theirs, not single calls'"
LOG_TAIL = 20_000
MOST_BUDGETS = 200
#: What the C++ library loguru, and so liblsl, writes before a message: time, thread, file, level.
LOGURU_PREFIX = re.compile(
    r"^\d{4}-\d\d-\d\d [\d:.]+ \( *[\d.]+s\) \[.*?\] *\S+:\d+ +(?P<level>\w+)\| ?", re.MULTILINE
)
LOG_LEVELS = {"WARN": "warning: ", "ERR": "error: ", "FATL": "fatal: "}


def answer(answers: Sequence[Answer], width: int, height: int) -> Text:
    """As many whole answers as fit, and always the first: half of one would mislead."""
    texts = [f"• {found.text}" if len(answers) > 1 else found.text for found in answers]
    most = fitting((len(wrap(text, max(20, width - 2))) for text in texts), height)
    shown = [plain(text, "" if at else "bold") for at, text in enumerate(texts[:most])]
    if answers[most:]:
        shown[-1].append_text(muted(f"  (and {len(answers) - most} more)"))
    return lines(shown)


def statistics(result: Result, row: Row) -> RenderableType:
    """The row's lines of the reports' tables, each turned on its side."""
    level = "exact" if row.exact else f"{wording.level(row)} interval"
    how = f"{row.stat}, {level}, {wording.repeats([row])}, {row.better} is better"
    items: list[tuple[str, str | Text | None]] = [
        ("value", Text.assemble(plain(wording.value(row), "bold"), "  ", muted(how)))
    ]
    for budget in result.budgets:
        if identify(budget) == identify(row):
            told = f"{wording.verdict(budget)}: {wording.limit(budget)}"
            items.append(("budget", badge(budget.verdict, told)))
    for versus in wording.comparisons(row):
        test = "paired t" if versus.paired else "Welch's t"
        items.append((f"vs {versus.baseline}", f"{test}, sequential" if row.sequential else test))
        items += _named(
            [f"  {name}" for name in TEST_COLUMNS], comparison_figures(versus, row.unit)
        )
    values, symbol = numbers.series(row.repeats, row.unit)
    metrics = [m for info in result.benchmarks if info.name == row.benchmark for m in info.metrics]
    items += [
        ("counts", f"{row.counts.hits} of {row.counts.total}" if row.counts else None),
        ("taken", _how_taken(result, row)),
        ("samples", BATCHED if row.batched else None),
        *_named(SAMPLE_COLUMNS, sample_figures(row)),
        ("repeats", numbers.with_symbol(", ".join(values), symbol)),
        ("systematic error", numbers.plain(row.uncertainty, row.unit) if row.uncertainty else None),
        ("assumes", row.assumption),
        *(("metric", metric.description) for metric in metrics if metric.name == row.metric),
    ]
    return pairs(items)


def _how_taken(result: Result, row: Row) -> str | None:
    turns = next((info.turns for info in result.benchmarks if info.name == row.benchmark), None)
    if row.sustained:
        return "in sustained stretches" + (", without turns" if turns else "")
    return f"in turns of {numbers.plain(turns, 's')}, beside the other arms" if turns else None


def identify(row: Row | BudgetResult) -> Place:
    return row.benchmark, row.case_label, row.metric, row.arm


def _named(names: Sequence[str], cells: Sequence[Cell]) -> list[tuple[str, Text]]:
    named = zip(names, cells, strict=True)
    return [(name, cell_text(cell)) for name, cell in named if cell.text != numbers.MISSING]


def budgets(result: Result) -> RenderableType:
    """The reports' table, the worst verdicts first. To fit, each budget's name is a caption."""
    grid = every_verdict(Measured.each(result))
    rows = sorted(grid.rows, key=lambda row: [*map(str, wording.SEVERITY)].index(row[-1].tone))
    named = grid.columns.index("budget") + 1 if rows else 0
    groups = defaultdict(list)
    for row in rows[:MOST_BUDGETS]:
        groups[": ".join(map(str, row[:named]))].append(row[named:])
    grids = [Grid(caption, grid.columns[named:], own) for caption, own in groups.items()]
    rest = len(rows) - MOST_BUDGETS
    more = f"And {rest} more, none of them worse. " if rest > 0 else ""
    return Group(_spaced(grids), muted(more + grid.note))


def doubts(result: Result | None, problems: Sequence[Problem] = ()) -> list[RenderableType]:
    """What was not measured, then the caveats; each with its remedy."""
    found = []
    for problem, where in wording.grouped_problems(problems):
        title = badge("failed", f"not measured ({where}):" if where else "not measured:")
        found.append(_remedied(title, problem.message, problem.remedy))
    for item in caveats(result) if result else ():
        found.append(_remedied(badge("warn", item.lead), item.text, item.aside))
    return found


def _remedied(title: Text, message: str, remedy: str) -> RenderableType:
    head = Text.assemble(title, " ", plain(message))
    return Group(head, Padding(muted(f"→ {remedy}"), (0, 0, 0, 2))) if remedy else head


def environment(result: Result) -> RenderableType:
    commit = result.git.commit and result.git.commit[:12] + (" (dirty)" if result.git.dirty else "")
    about = [("run", result.id), ("command", result.command), ("commit", commit)]
    about += [(arm, str(revision)) for arm, revision in result.revisions.items()]
    about += [("imported from", result.source), ("benchctl", result.benchctl)]
    parts: list[RenderableType] = [pairs(about)]
    for benchmark in result.benchmarks:
        parts += [Text(), plain(f"{benchmark.name} ({benchmark.scenario})", "bold")]
        parts.append(pairs([*benchmark.settings.items(), ("method", benchmark.method)]))
    return Group(*parts, Text(), _spaced(setting.environment(result.environment)))


def tables(result: Result) -> RenderableType:
    return _spaced(map(own_table, result.tables))


def explanation(found: Explanation) -> RenderableType:
    parts: list[RenderableType] = []
    for arm in explained_arms(found):
        parts.append(plain(arm.answer, "bold"))
        if arm.changes:
            parts.append(_spaced([arm.grid(found.repeats)]))
    return Group(*parts, *map(muted, remarks(found)))


def _spaced(grids: Iterable[Grid]) -> RenderableType:
    return Group(*(Padding(table_of(grid), (0, 0, 1, 0)) for grid in grids))


def logs(run: Run) -> Text:
    """The end of each log."""
    parts = []
    for source in run.logs():
        parts += [plain(source, "bold"), plain(log_text(run.log_text(source)[-LOG_TAIL:]))]
    return lines(parts)


def log_text(text: str) -> str:
    text = plain_lines(Text.from_ansi(text.replace("\r\n", "\n").rstrip("\r")).plain).rstrip("\n")
    return LOGURU_PREFIX.sub(lambda found: LOG_LEVELS.get(found["level"], ""), text)
