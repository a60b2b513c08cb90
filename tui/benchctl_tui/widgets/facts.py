"""The parts of a result that are read rather than plotted, in the command line's words."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from textwrap import wrap
from typing import Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from benchctl import BudgetResult, Caveat, Comparison, Problem, Result, Row, Run
from benchctl_reports.content.cells import own
from benchctl_reports.text import numbers, sentences, wording
from benchctl_reports.text.wording import counted, place, plain_lines
from benchctl_tui.text import badge, grid, lines, muted, pairs, plain

BATCHED = " block means; the spread below and the plots are theirs, not single calls'"
LOG_TAIL = 20_000
MOST_BUDGETS = 200


def answer(result: Result, width: int, height: int) -> Text:
    """As many whole sentences as fit, and always the first: half of one would mislead."""
    answers = sentences.answers(result)
    used = accumulate(len(wrap(sentence, max(20, width - 2))) for sentence in answers)
    most = max(1, sum(total <= height for total in used))
    shown = [plain(sentence, "bold") for sentence in answers[:most]]
    if answers[most:]:
        shown[-1].append_text(muted(f"  (and {len(answers) - most} more)"))
    return lines(shown)


def budgets_of(result: Result, row: Row) -> list[BudgetResult]:
    here = (row.benchmark, row.case_label, row.arm, row.metric)
    return [b for b in result.budgets if (b.benchmark, b.case_label, b.arm, b.metric) == here]


def statistics(result: Result, row: Row) -> RenderableType:
    samples, unit = row.samples, row.unit
    quantiles = {"min": samples.min, "median": samples.median, "p95": samples.p95}
    quantiles |= {"p99": samples.p99, "max": samples.max}
    level = "exact" if row.exact else f"{100 * row.confidence:.3g}% interval"
    how = f"{row.stat}, {level}, {counted(len(row.repeats), 'repeat')}, {row.better} is better"
    items: list[tuple[str, str | Text | None]] = [
        ("value", Text.assemble(plain(wording.value(row), "bold"), "  ", muted(how)))
    ]
    for budget in budgets_of(result, row):
        told = f"{wording.verdict(budget)}: {wording.limit(budget)}"
        items.append(("budget", badge(budget.verdict, told)))
    for versus in filter(None, (row.versus, *row.contrasts)):
        items += _comparison(versus, unit)
    items += [
        ("counts", f"{row.counts.hits} of {row.counts.total}" if row.counts else None),
        ("samples", f"{samples.n:,}{BATCHED if row.batched else ''}"),
        ("mean ± SD", numbers.spread(samples.mean, samples.stdev, unit)),
        ("CoV", None if samples.cov is None else numbers.plain(samples.cov, "ratio")),
        *((name, numbers.plain(at, unit)) for name, at in quantiles.items() if at is not None),
        ("repeats", ", ".join(numbers.plain(value, unit) for value in row.repeats)),
        ("systematic error", numbers.plain(row.uncertainty, unit) if row.uncertainty else None),
        ("assumes", row.assumption),
    ]
    benchmark = next((b for b in result.benchmarks if b.name == row.benchmark), None)
    metrics = benchmark.metrics if benchmark else []
    items += [("metric", metric.description) for metric in metrics if metric.name == row.metric]
    return pairs(items)


def _comparison(versus: Comparison, unit: str) -> Iterator[tuple[str, str | Text | None]]:
    change = Text.assemble(wording.change(versus, unit), "  ", badge(versus.change))
    yield f"vs {versus.baseline}", change
    yield (
        "  difference",
        numbers.estimate(versus.difference, versus.difference_interval, unit, True),
    )
    test = {"t": versus.t, "p": versus.p, "Cohen's d": versus.cohens_d}
    figures = ", ".join(f"{name} {value:.3g}" for name, value in test.items() if value is not None)
    yield "  paired t" if versus.paired else "  Welch's t", figures
    if versus.p_adjusted is not None:
        yield "  adjusted p", f"{versus.p_adjusted:.3g}, of the test that decides the change"


def budgets(result: Result) -> RenderableType:
    if not result.budgets:
        return muted("This spec sets no budgets.")
    ordered = sorted(result.budgets, key=lambda budget: -wording.SEVERITY[budget.verdict])
    several = len(result.benchmarks) > 1
    rows: list[list[str | Text]] = [
        [
            place(b.benchmark if several else None, b.case_label, b.arm, f"{b.metric} ({b.stat})"),
            wording.limit(b),
            wording.budget_value(b),
            badge(b.verdict, wording.verdict(b)),
        ]
        for b in ordered[:MOST_BUDGETS]
    ]
    rest = len(ordered) - len(rows)
    more = [muted(f"And {rest} more, none of them worse.")] if rest else []
    return Group(grid(["of", "limit", "measured", "verdict"], rows), *more)


def doubts(
    caveats: Sequence[Caveat], problems: Sequence[Problem], benchmarks: int
) -> list[RenderableType]:
    """What was not measured, then the caveats; each with its remedy."""
    found = []
    for problem, where in wording.grouped_problems(problems):
        title = badge("failed", f"not measured ({where})" if where else "not measured")
        found.append(remedied(title, problem.message, problem.remedy))
    for caveat, where in wording.grouped_caveats(caveats, benchmarks):
        title = badge("warn", f"{caveat.code} ({where})" if where else caveat.code)
        found.append(remedied(title, caveat.message, caveat.remedy))
    return found


def remedied(title: Text, message: str, remedy: str) -> RenderableType:
    head = Text.assemble(title, ": ", plain(message))
    return Group(head, Padding(muted(f"→ {remedy}"), (0, 0, 0, 2))) if remedy else head


def environment(result: Result) -> RenderableType:
    commit = result.git.commit and result.git.commit[:12] + (" (dirty)" if result.git.dirty else "")
    about = [("run", result.id), ("command", result.command), ("commit", commit)]
    about += [("imported from", result.source), ("benchctl", result.benchctl)]
    parts: list[RenderableType] = [pairs(about)]
    for benchmark in result.benchmarks:
        parts += [Text(), plain(f"{benchmark.name} ({benchmark.scenario})", "bold")]
        parts.append(pairs([*benchmark.settings.items(), ("method", benchmark.method)]))
    for role, facts in result.environment.items():
        flat = {**facts, **facts.get("libraries", {}), "libraries": None}
        known = ((name, fact(value)) for name, value in flat.items() if value is not None)
        parts += [Text(), plain(role, "bold"), pairs(known)]
    return Group(*parts)


def fact(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(fact, value))
    return numbers.MISSING if value is None else str(value)


def tables(result: Result) -> RenderableType:
    parts: list[RenderableType] = []
    for table in result.tables:
        cells = ([str(own(cell)) for cell in row] for row in table.rows)
        parts += [plain(table.title, "bold"), grid(table.columns, cells), muted(table.note), Text()]
    return Group(*parts)


def logs(run: Run) -> Text:
    """The end of each log."""
    parts = []
    for source, path in run.logs().items():
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - LOG_TAIL))
            parts += [plain(source, "bold"), plain(log_text(file.read().decode(errors="replace")))]
    return lines(parts)


def log_text(text: str) -> str:
    return plain_lines(Text.from_ansi(text.replace("\r\n", "\n").rstrip("\r")).plain).rstrip("\n")
