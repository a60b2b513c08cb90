"""What a reviewer needs to check a result: the tests, the samples and the repeats."""

from collections.abc import Sequence
from dataclasses import replace

from benchctl import BudgetResult, Comparison, Row
from benchctl_reports.content import cells
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Cell, Grid
from benchctl_reports.text import numbers, wording

#: Two tests, each after the figure that it tests. The ratio's decides the change.
TEST_COLUMNS = ("difference", "t", "p", "d", "relative", "p of ratio", "adjusted", "change")
SAMPLE_COLUMNS = (
    "n",
    "min",
    "pooled median",
    "pooled p95",
    "pooled p99",
    "max",
    "pooled mean ± SD",
    "pooled CoV",
)
#: Follows a difference whose interval suggests another change than the ratio decided on.
DISSENT = "‡"


def comparison_figures(versus: Comparison, unit: str) -> list[Cell]:
    mark = DISSENT if wording.difference_dissents(versus) else ""
    return [
        replace(cells.difference(versus, unit), word=mark),
        cells.number(numbers.statistic(versus.t)),
        cells.number(numbers.p_value(versus.p)),
        cells.number(numbers.statistic(versus.cohens_d)),
        cells.estimate(versus.relative, versus.relative_interval, "ratio", signed=True),
        cells.number(numbers.p_value(versus.p_relative)),
        cells.number(numbers.p_value(versus.p_adjusted)),
        Cell(versus.change, tone=versus.change),
    ]


def tests_note(test: str, lines: Sequence[Sequence[Cell]]) -> str:
    note = (
        f"t and p are those of the difference, by {test}, and d is Cohen's, by the pooled SD. The "
        "ratio has a test of its own, on logarithms. Its p, adjusted by Holm's correction, decides "
        "the change; where there is no ratio, the difference's p is adjusted instead."
    )
    if any(cell.word == DISSENT for line in lines for cell in line):
        note += f" {DISSENT} The two tests disagree: a few slow repeats sway a difference more."
    return note


def tests(measured: Measured) -> Grid:
    pairs = [(row, versus) for row in measured.main_rows for versus in wording.comparisons(row)]
    # Arms that never differed leave nothing to test.
    pairs = [(row, v) for row, v in pairs if row.exact or v.difference or v.t is not None]
    named = {*measured.info.stats, *(budget.metric for budget in measured.budgets if budget.versus)}
    lines = [_test(measured, row, v, row.unit, row.metric in named) for row, v in pairs]
    lines += _budgets_tests(measured)
    test = "a paired t-test" if all(versus.paired for _, versus in pairs) else "Welch's t-test"
    note = tests_note(f"{test} over repeats", lines)
    if any(row.sequential for row, _ in pairs):
        note += " Where a case could stop early, a confidence sequence gives p and the intervals."
    columns = ["metric", "case", "arms", *TEST_COLUMNS]
    grid = Grid("Tests", columns, lines, note, keys=3)
    if len(lines) == len(pairs) and all(row.exact for row, _ in pairs):
        note = "The repeats agree exactly, so there is no noise to test."
        grid = Grid("Differences", columns, lines, note, keys=3).select([0, 1, 2, 3, 7, 10])
    return grid.without_empty_columns()


def _budgets_tests(measured: Measured) -> list[list[Cell]]:
    """Those of overheads that are judged by another statistic than the rows have."""
    lines = {
        (b.metric, b.stat, b.case_label, b.arm): _test(measured, b, b.versus, b.difference_unit)
        for b in measured.budgets
        if b.versus and b.difference_unit
    }
    return list(lines.values())


def _test(
    measured: Measured, of: Row | BudgetResult, versus: Comparison, unit: str, named: bool = True
) -> list[Cell]:
    """If it is `named`, the statistic follows the metric."""
    metric = f"{of.metric} ({of.stat})" if named else of.metric
    keys = metric, measured.case_name(of.case_label), f"{of.arm} vs {versus.baseline}"
    return [*map(Cell, keys), *comparison_figures(versus, unit)]


def sample_figures(row: Row) -> list[Cell]:
    s = row.samples
    figures = [cells.sample(value, row) for value in (s.min, s.median, s.p95, s.p99, s.max)]
    figures.append(cells.sample(s.mean, row, s.stdev))
    return [cells.number(f"{s.n:,}"), *figures, cells.estimate(s.cov, None, "ratio")]


def samples(measured: Measured) -> Grid:
    lines = [
        [*_keys(measured, row), *sample_figures(row)]
        for row in filter(cells.has_samples, measured.main_rows)
    ]
    columns = ["metric", "case", "arm", *SAMPLE_COLUMNS]
    note = "The samples of all repeats together, untrimmed. Other tables average each repeat's own."
    if any(row.batched for row in measured.main_rows):
        note += " Where calls were timed in blocks, a sample is a block's mean, and spreads less."
    return Grid("Samples", columns, lines, note, keys=3).without_empty_columns()


def repeats(measured: Measured) -> Grid:
    lines = []
    for row in measured.main_rows:
        values, symbol = numbers.series(row.repeats, row.unit)
        lines.append([*_keys(measured, row), Cell(symbol), Cell(", ".join(values))])
    columns = ["metric", "case", "arm", "unit", "each repeat, in order"]
    note = f"A value in the other tables is the mean of these: {wording.repeats(measured.rows)}."
    return Grid("Per-repeat values", columns, lines, note, keys=3).without_empty_columns()


def _keys(measured: Measured, row: Row) -> list[Cell]:
    return [Cell(row.metric), Cell(measured.case_name(row.case_label)), cells.arm(row.arm)]
