"""A comment for a pull request: the verdict and what changed, with the rest folded away."""

import html
from collections import Counter
from collections.abc import Iterator, Sequence

from benchctl import Result, Row, Run, one_line
from benchctl_reports.formats import markdown
from benchctl_reports.text import wording
from benchctl_reports.text.answers import CHANGES, answers
from benchctl_reports.text.names import for_people
from benchctl_reports.text.sentences import Narrator

#: Of the lines that stay in sight, and of the rows and letters of what is folded.
MOST_LISTED, MOST_ROWS, MOST_LETTERS = 7, 100, 160
MARKS = {"pass": "✅", "warn": "⚠️", "inconclusive": "❔", "fail": "❌", "failed": "❌"}


def render(results: Sequence[Result], runs: Sequence[Run]) -> str:
    results = [for_people(result) for result in results]
    rows = [row for result in results for row in result.results]
    items = [item for result in results for item in _problems(result)]
    if any(_has_headline(result) for result in results):
        items += [answer.text for result in results for answer in answers(result)]
    else:
        items += [item for result in results for item in _verdicts(result, "fail")]
        items += _changes(rows, "worse")
        items += [item for result in results for item in _verdicts(result, "inconclusive", "warn")]
        items += _changes(rows, "better")
    items = items or [answer.text for result in results for answer in answers(result)]
    lines = [f"### {_text(_heading(results))}", _text(_overview(results, rows)), ""]
    lines += [f"- {_text(item)}" for item in items[:MOST_LISTED]]
    if more := len(items[MOST_LISTED:]):
        lines.append(f"- And {more} more, below.")
    weighty = (c for result in results for c in result.caveats if not c.values_only)
    if codes := dict.fromkeys(caveat.code for caveat in weighty):
        lines.append(f"- **Caveats:** {_text(', '.join(codes))}.")
    return "\n".join([*lines, "", _details(results, rows)]) + "\n"


def _has_headline(result: Result) -> bool:
    """Between revisions, every change is listed whatever the spec asks about."""
    return len(result.revisions) < 2 and any(info.headline for info in result.benchmarks)


def _text(text: str) -> str:
    """Users' text, which must not notify whoever has the name after an @."""
    return markdown.escape(_cut(text, 2 * MOST_LETTERS)).replace("@", "@\u200b")


def _html(text: str, most: int = MOST_LETTERS) -> str:
    return html.escape(_cut(one_line(text), most), quote=False).replace("@", "@\u200b")


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _heading(results: Sequence[Result]) -> str:
    names = ", ".join(dict.fromkeys(result.name for result in results))
    verdicts = [result.verdict for result in results if result.verdict]
    verdict = max(verdicts, key=wording.SEVERITY.__getitem__, default=None)
    if unfinished := [result.status for result in results if result.status != "complete"]:
        return f"{MARKS['failed']} {names}: not all was measured ({unfinished[0]})"
    return f"{MARKS[verdict]} {names}: {verdict}" if verdict else f"{names}: no budget was set"


def _overview(results: Sequence[Result], rows: list[Row]) -> str:
    counts = Counter[str](row.versus.change for row in rows if row.versus and not row.secondary)
    tally = ", ".join(f"{counts[word]} {word}" for word in CHANGES if counts[word])
    names = [r.commit[:10] + ("+dirty" if r.dirty else "") for r in results[0].revisions.values()]
    told = ": ".join(filter(None, (" against ".join(reversed(names)), tally)))
    quick = " A quick run, too short to quote." if any(result.quick for result in results) else ""
    return f"{told or wording.counted(len(rows), 'figure')}.{quick}"


def _problems(result: Result) -> Iterator[str]:
    for problem, where in wording.grouped_problems(result.problems):
        first = problem.message.partition("\n")[0].rstrip(":")
        yield f"Not measured ({where}): {first}" if where else f"Not measured: {first}"


def _verdicts(result: Result, *wanted: str) -> Iterator[str]:
    """A failed overhead is left out where it is listed as a change; undecided ones share a line."""
    changed = {
        (r.benchmark, r.case_label, r.arm, r.metric) for r in result.results if _is_change(r)
    }
    counted: set[int] = set()
    for budget in wording.worst_first(result.budgets):
        place = budget.benchmark, budget.case_label, budget.arm, budget.metric
        is_told = budget.verdict == "fail" and "max_overhead" in budget.limit and place in changed
        is_told |= budget.value is None and bool(result.problems)
        if budget.verdict in wanted and not (budget.advisory or is_told or id(budget) in counted):
            narrator = Narrator(result, budget.benchmark)
            alike = [b for b in narrator.alike(budget, narrator.budgets) if b.verdict in wanted]
            more = budget.verdict != "fail" and len(alike) > 2
            counted.update(map(id, alike if more else ()))
            rest = (
                f". Besides: {wording.tally(b for b in alike if b is not budget)}" if more else ""
            )
            yield f"{budget.benchmark}: {narrator.budget(budget)}{rest}"


def _is_change(row: Row) -> bool:
    return bool(row.versus and row.versus.change in ("better", "worse") and not row.secondary)


def _by_importance(rows: list[Row]) -> list[Row]:
    def weight(row: Row) -> tuple[bool, bool, bool, float]:
        is_worse = bool(row.versus and row.versus.change == "worse")
        size = abs(row.versus.relative or 0) if row.versus else -1
        return not row.secondary, _is_change(row), is_worse, size

    return sorted(rows, key=weight, reverse=True)


def _changes(rows: list[Row], change: str) -> list[str]:
    return [
        f"{wording.place(row.benchmark, row.case_label, row.arm, row.metric)}: "
        f"{wording.change(row.versus, row.unit)} {row.versus.change} than {row.versus.baseline}, "
        f"at a {row.stat} of {wording.value(row)}"
        for row in _by_importance(rows)
        if row.versus and row.versus.change == change and not row.secondary
    ]


def _details(results: Sequence[Result], rows: list[Row]) -> str:
    """On one line, as HTML, since a Markdown table would need a line for each row."""
    table = "<tr><th>where<th>value<th>change"
    for row in _by_importance(rows)[:MOST_ROWS]:
        change = row.versus and f"{wording.change(row.versus, row.unit)} {row.versus.change}"
        where = wording.place(row.benchmark, row.case_label, row.arm, row.metric)
        table += f"<tr><td>{_html(where)}<td>{_html(wording.value(row))}<td>{_html(change or '')}"
    notes = [f"And {len(rows) - MOST_ROWS} more figures."] if rows[MOST_ROWS:] else []
    for result in results:
        caveats = wording.grouped_caveats(result.caveats, len(result.benchmarks))
        notes += [f"{caveat.code}: {caveat.message} {caveat.remedy}" for caveat, _ in caveats]
        notes.append(f"Run {result.id}, {wording.repeats(result.results)}. {result.command or ''}")
    listed = "".join(f"<li>{_html(note, 3 * MOST_LETTERS)}" for note in notes[:20])
    return (
        "<details><summary>All figures and caveats</summary>"
        f"<table>{table}</table><ul>{listed}</ul></details>"
    )
