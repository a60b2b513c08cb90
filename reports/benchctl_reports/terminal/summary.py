"""One screen: the answers, a table, the verdicts that need attention, and the caveats on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from benchctl import Result
from benchctl_reports.content import budgets, doubts, setting
from benchctl_reports.content.cells import Measured
from benchctl_reports.content.questions import Question, key_figures, other_main_metrics, questions
from benchctl_reports.document import Item
from benchctl_reports.terminal.details import details, footer
from benchctl_reports.terminal.grids import grid_lines, narrowed
from benchctl_reports.terminal.layout import fitting, paragraph, quiet_lines, styled
from benchctl_reports.text import wording
from benchctl_reports.text.answers import Answer, answers, untold
from benchctl_reports.text.names import for_people, shortened

MOST_LINES = 46
#: The lines of figures in the table.
MOST_FIGURES, FEWEST_FIGURES = 16, 3


class Room(NamedTuple):
    """What each part may take, so that none crowds the table out."""

    answer_lines: int
    verdicts: int
    caveat_lines: int
    problem_lines: int
    #: The lines of figures that the table keeps, whatever the rest takes.
    figures: int = FEWEST_FIGURES


#: Tried in turn, until the summary fits.
ROOMS = Room(14, 3, 11, 12, 8), Room(14, 2, 7, 12, 8), Room(12, 2, 7, 8), Room(8, 1, 4, 4)


def summary(original: Result) -> Iterator[str]:
    if original.runs:
        yield from details(original)
        return
    result = for_people(original)
    found = answers(result)
    for room in ROOMS:
        lines = _within(room, original, result, found)
        if len(lines) <= MOST_LINES:
            break
    yield from lines


def _within(room: Room, original: Result, result: Result, found: Sequence[Answer]) -> list[str]:
    told = found[: fitting((len(paragraph(answer.text)) for answer in found), room.answer_lines)]
    asked = questions(result, told)
    asked += other_main_metrics(asked)
    top = [line for answer in told for line in paragraph(answer.text, bold=True)]
    top += quiet_lines([untold(found[len(told) :]), *wording.revisions(result)])
    top += quiet_lines(_full_names(original, told))
    bearing = doubts.bearing_on(result, [row for question in asked for row in question.rows])
    shown = bearing if asked else result
    caveats = doubts.caveats(shown) if result.results or not result.problems else []
    bottom = [
        *_verdicts(result, asked, told, room.verdicts),
        *_items("Caveats", "yellow", caveats, room.caveat_lines),
        *_items("Not measured", "red", doubts.problems(result.problems), room.problem_lines),
        "",
        *footer(result),
        *_pointer(result, asked, shown),
    ]
    table = _table(result, asked, MOST_LINES - len(top) - len(bottom), room.figures)
    return [*top, *table, *bottom]


def _full_names(result: Result, told: Sequence[Answer]) -> Iterator[str]:
    """Of the shortened arms that the answers name."""
    for info in result.benchmarks:
        own = [answer for answer in told if answer.benchmark == info.name and answer.row]
        named = {name for a in own if a.row for name in (a.row.arm, a.against)}
        for arm, alias in shortened(result, info).items() if own else ():
            if alias in named:
                yield f"{alias}: {arm}"


def _table(result: Result, asked: Sequence[Question], room: int, fewest: int) -> list[str]:
    if not asked:
        return []
    asked = [question for question in asked if not question.is_flat] or asked
    by_pair = any(len(question.cases) > 1 and question.compares for question in asked)
    named = len(result.benchmarks) > 1
    grounds = [wording.basis(row for question in asked for row in question.rows)]
    if not named:
        info = asked[0].measured.info
        named = info.name not in (info.scenario, result.name)  # the spec gave it a name of its own
        given = setting.given_settings(info)
        grounds = [given and f"With {given}.", *setting.grounds(asked[0].measured)]
    for most in range(MOST_FIGURES, fewest - 1, -1):
        grid = key_figures(asked, most, by_pair, named)
        if any(question.is_long for question in asked):  # its names matter more than its values
            grid = replace(narrowed(grid), optional=grid.columns[grid.keys : -1])
        lines = ["", *grid_lines(grid, headed=len(asked) > 1), *quiet_lines(grounds)]
        if len(lines) <= room:
            break
    return lines


def _verdicts(
    result: Result, asked: Sequence[Question], told: Sequence[Answer], most: int
) -> Iterator[str]:
    """Those that do not pass, unless an answer has said all about them."""
    said = [answer.budgets[0] for answer in told if len(answer.budgets) == 1]
    # Of a suite's, an answer has the count, and the table marks those that fail.
    counted = {
        id(budget)
        for question in asked
        for answer in (question.answers if question.is_long else ())
        for budget in answer.budgets
        if "max_overhead" in budget.limit
    }
    advised = {budgets.title(b) for answer in told for b in answer.budgets if b.advisory}
    open_ = [
        budget
        for budget in result.budgets
        if budget.verdict != "pass" and budget not in said and id(budget) not in counted
        if budgets.title(budget) not in advised
    ]
    open_ = wording.advisory_last(open_)
    if open_:
        listed = result.model_copy(update={"budgets": open_[:most]})
        grid = budgets.every_verdict(Measured.each(listed))
        rest = open_[most:]
        note = f"Not shown: {wording.tally(rest)}. {grid.note}" if rest else grid.note
        yield ""
        yield from grid_lines(replace(grid, caption="Budgets that need attention", note=note))


def _joined(item: Item) -> str:
    """After several lines of a log, the remedy must not seem to be part of the last."""
    gap = "\n" if "\n" in item.text else " "
    return f"{item.lead} {item.text}{gap}{item.aside}".strip()


def _items(title: str, colour: str, items: list[Item], room: int) -> Iterator[str]:
    parts = [paragraph(_joined(item), "  ") for item in items]
    count = fitting(map(len, parts), room)
    if items:
        yield from ("", styled(title, colour, bold=True))
    yield from (line for lines in parts[:count] for line in lines)
    if rest := items[count:]:
        leads = dict.fromkeys(item.lead.partition(" (")[0].rstrip(":") for item in rest)
        named = ", ".join([*filter(None, leads)][:12])
        yield from paragraph(f"And {len(rest)} more{f': {named}' if named else ''}.", "  ")


def _pointer(result: Result, asked: Sequence[Question], shown: Result) -> list[str]:
    """Says what `show --all` would add."""
    told = {question.measured.info.name: question.measured for question in asked}
    metrics = {metric for measured in told.values() for metric in measured.by_metric}
    counts = {
        "benchmark": len({row.benchmark for row in result.results} - told.keys()),
        "metric": len(metrics - {question.metric for question in asked}),
        "table": len(result.tables),
        "caveat": len({c.code for c in result.caveats} - {c.code for c in shown.caveats}),
    }
    more = ", ".join(wording.counted(count, noun) for noun, count in counts.items() if count)
    is_partial = more or any(len(measured.rows) > FEWEST_FIGURES for measured in told.values())
    text = f"More in `benchctl show {result.id} --all`{f': {more}' if more else ''}."
    return paragraph(text, dim=True) if is_partial else []
