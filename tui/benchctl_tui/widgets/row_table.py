"""What a table of a run's rows holds: their order, its columns, and the row that leads a group."""

from collections.abc import Iterator, Sequence

from benchctl import BudgetResult, Result, Row, Verdict
from benchctl_reports.content import cells
from benchctl_reports.text import numbers, wording
from benchctl_reports.text.answers import Answer
from benchctl_reports.text.wording import counted, place
from benchctl_tui.text import badge, badge_width, muted, plain
from benchctl_tui.widgets.facts import Place, identify
from benchctl_tui.widgets.table import Column


def main_first(result: Result) -> list[Row]:
    judged = {(budget.benchmark, budget.metric) for budget in result.budgets}
    return sorted(
        result.results, key=lambda r: r.secondary and (r.benchmark, r.metric) not in judged
    )


def chief_row(rows: Sequence[Row], result: Result, answers: Sequence[Answer]) -> Row:
    """One that does not pass; or else what an answer tells of, in its own case or in this one."""
    budget = wording.deciding(_budgets(result, rows))
    told = [
        answer.row for answer in answers if answer.row and answer.benchmark == rows[0].benchmark
    ]

    def claim(row: Row) -> tuple[bool, ...]:
        return (
            bool(budget and budget.verdict != "pass" and identify(budget) == identify(row)),
            bool(told) and identify(row) == identify(told[0]),
            bool(told) and (row.metric, row.arm) == (told[0].metric, told[0].arm),
            row.metric == rows[0].metric and row.versus is not None,
        )

    return max(rows, key=claim)


def _budgets(result: Result, rows: Sequence[Row]) -> list[BudgetResult]:
    places = set(map(identify, rows))
    return [budget for budget in result.budgets if identify(budget) in places]


def row_columns(
    result: Result, rows: Sequence[Row], groups: Sequence[Sequence[Row]]
) -> Iterator[Column[Row]]:
    """`groups` holds, for each of the rows, those that it stands for; or is empty."""
    members = dict(zip(map(identify, rows), groups, strict=False))
    by_benchmark = len({row.benchmark for row in rows}) > 1
    if groups:
        yield _group_column(rows, by_benchmark)
        yield Column("holds", lambda row: muted(_size(members[identify(row)])), optional=True)
    elif by_benchmark:
        yield Column("benchmark", lambda row: row.benchmark, elastic=True)
    if by_benchmark if groups else len({row.case_label for row in rows}) > 1:
        cases = [*dict.fromkeys(row.case_label for row in rows)]
        yield Column(
            "case",
            lambda row: wording.case_name(row.case_texts),
            lambda row: cases.index(row.case_label),
            brief=lambda row: ", ".join(row.case_texts.values()),
            elastic=True,
        )
    yield Column("metric", lambda r: muted(r.metric) if r.secondary else r.metric, elastic=True)
    yield Column("arm", lambda row: place(row.arm), elastic=True)
    yield from _figures()
    verdicts = _verdicts(result, members)
    yield Column(
        "budget",
        lambda row: badge(verdicts.get(identify(row))),
        lambda row: -wording.SEVERITY[v] if (v := verdicts.get(identify(row))) else None,
        width=badge_width(verdicts[at] for at in map(identify, rows) if at in verdicts),
    )
    if not groups:
        yield from _spread()


def _group_column(rows: Sequence[Row], by_benchmark: bool) -> Column[Row]:
    def name(row: Row) -> str:
        return row.benchmark if by_benchmark else wording.case_name(row.case_texts)

    title = "benchmark" if by_benchmark else "case"
    return Column(
        title, lambda row: plain(f"▸ {name(row)}", "bold"), rows.index, elastic=True, fills=True
    )


def _size(rows: Sequence[Row]) -> str:
    cases = len({row.case_label for row in rows})
    return counted(cases, "case") if cases > 1 else counted(len(rows), "row")


def _verdicts(result: Result, members: dict[Place, Sequence[Row]]) -> dict[Place, Verdict]:
    """The worst that counts, of each row; of one that stands for a group, the group's."""
    budgets = reversed(wording.worst_first(b for b in result.budgets if not b.advisory))
    verdicts = {identify(budget): budget.verdict for budget in budgets}
    for at, rows in members.items():
        if worst := wording.deciding(_budgets(result, rows)):
            verdicts[at] = worst.verdict
    return verdicts


def _figures() -> Iterator[Column[Row]]:
    yield Column("value", wording.value, lambda r: r.value, brief=lambda r: cells.value(r).text)
    yield Column(
        "change",
        lambda row: wording.change(row.versus, row.unit) if row.versus else "",
        lambda row: row.versus and row.versus.relative,
        brief=lambda r: cells.change(r.versus, r.unit).text if r.versus else "",
        goes_last=True,
    )
    # Without this word, an unclear change would read as a finding.
    yield Column("is", lambda r: badge(r.versus.change if r.versus else None), goes_last=True)


def _spread() -> Iterator[Column[Row]]:
    yield Column(
        "pooled mean ± SD",
        lambda r: "" if r.batched else numbers.spread(r.samples.mean, r.samples.stdev, r.unit),
        lambda r: None if r.batched else r.samples.mean,
        optional=True,
    )
    yield Column(
        "pooled p95",
        lambda r: "" if r.batched else numbers.estimate(r.samples.p95, None, r.unit),
        lambda r: None if r.batched else r.samples.p95,
        optional=True,
    )
