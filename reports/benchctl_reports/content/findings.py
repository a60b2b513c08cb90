"""How every report begins: which run it is of, its verdict, and what was not measured."""

from collections.abc import Iterator, Sequence

from benchctl import Result, UsageError, compare
from benchctl_reports.content import doubts
from benchctl_reports.document import Block, Item, Items, Paragraph
from benchctl_reports.text import wording
from benchctl_reports.text.answers import answers
from benchctl_reports.text.names import for_people


def byline(result: Result) -> str:
    parts = [
        f"Run {result.id}",
        f"{result.date[:10]} {result.date[11:16]} UTC",
        f"imported from {result.source}" if result.source else result.status,
        "quick" if result.quick else "",
        f"seed {result.seed}" if result.seed is not None and not result.source else "",
        f"benchctl {result.benchctl}" if result.benchctl else "",
    ]
    return ", ".join(filter(None, parts))


def verdict(result: Result, lead: str = "") -> Iterator[Block]:
    if result.verdict:
        counted = [budget for budget in result.budgets if not budget.advisory]
        text = f"Of {wording.counted(len(counted), 'check')} against budgets: "
        text += f"{wording.tally(counted)}."
        if saved := sum(budget.by_allowance for budget in counted):
            text += f" Passing by the allowance only: {saved}."
        if advisory := [budget for budget in result.budgets if budget.advisory]:
            text += f" Advisory, and not counted: {wording.tally(advisory)}."
        title = f"Verdict on {lead} {result.verdict}." if lead else f"Verdict: {result.verdict}."
        yield Paragraph(text, title, result.verdict)


def not_measured(result: Result) -> Iterator[Block]:
    if result.problems:
        yield Paragraph("These parts have no figures below.", "Not measured.", "fail")
        yield Items(doubts.problems(result.problems))


def compared(results: Sequence[Result]) -> Result | None:
    """The first run against those that share a row with it, by the names that people read."""
    alike = [results[0], *(result for result in results[1:] if _share_rows(results[0], result))]
    if len(alike) < 2:
        return None
    found, names = for_people(compare(alike)), wording.short_names(results)
    for run in found.runs:
        run.label = names[run.id]
    return found


def _share_rows(first: Result, other: Result) -> bool:
    try:
        compare([first, other])
    except UsageError:
        return False
    return True


def between_runs(results: Sequence[Result]) -> Iterator[Block]:
    if found := compared(results):
        joint = (caveat.message for caveat in found.caveats if caveat.run is None)
        yield Items([Item(answer.text) for answer in answers(found)])
        yield Paragraph(" ".join(joint))
