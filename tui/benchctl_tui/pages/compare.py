"""Compare: runs side by side, each against the first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from rich.console import Group
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from benchctl import Result, Row, compare
from benchctl_reports.content import cells, comparison
from benchctl_reports.document import Cell
from benchctl_reports.text import numbers, wording
from benchctl_reports.text.answers import answers
from benchctl_reports.text.names import for_people
from benchctl_reports.text.wording import counted, place
from benchctl_tui.pages.rows import RowsPage
from benchctl_tui.session import Session
from benchctl_tui.text import badge, lines, measured_commit, muted, plain, table_of, when
from benchctl_tui.widgets import facts
from benchctl_tui.widgets.charts import Bar, Chart, colour_of, intervals
from benchctl_tui.widgets.details import Details
from benchctl_tui.widgets.facts import Place
from benchctl_tui.widgets.table import Column, ItemTable

#: The rows that match each other, by run.
Match = dict[str, Row]


class ComparePage(RowsPage):
    GUIDE = (
        "Each marked run against the first. A regression is a change whose whole interval is "
        "worse than 5%, on the same machines. Separate runs are unpaired, so check what differs "
        "in their environments before you believe a small change."
    )
    PLOTS = {"intervals": Chart}
    TEXTS = ("environment", "caveats")
    BINDINGS = [
        Binding("escape", "back", "Back"),
        Binding("d", "detail", "Detail", tooltip="Show the next detail"),
        Binding("b", "rotate", "First run", tooltip="Compare against the next run instead"),
        Binding("x", "export", "Export", tooltip="Export a report of these runs"),
        Binding("c", "clear", "Unmark", tooltip="Unmark all runs"),
        Binding("slash", "search", "Search the rows", show=False),
    ]

    def __init__(
        self, session: Session, run_ids: Sequence[str] | None = None, row: Place | None = None
    ) -> None:
        """By default, the marked runs. The cursor starts on `row`."""
        super().__init__(session)
        self._first_row = row
        self._given = None if run_ids is None else list(run_ids)

    @property
    def run_ids(self) -> list[str]:
        return self.session.marked if self._given is None else self._given

    def body(self) -> ComposeResult:
        self.table = ItemTable[Match]([], _identify, lambda match: " ".join(_identify(match)))
        return self.around(self.table)

    def reload(self) -> None:
        run_ids = list(self.run_ids)
        if len(run_ids) < 2:
            marked = "One run is marked." if run_ids else "No run is marked."
            self.vacate(
                marked, "Press 3 for Results, and mark two runs or more with the space bar."
            )
        else:
            self.fetch(partial(self._read, run_ids), lambda found: self._show(*found))

    def _read(self, run_ids: Sequence[str]) -> tuple[Result, dict[str, str | None]]:
        """The comparison, and by run the commit that it measured."""
        results = [self.session.open(run)[1] for run in run_ids]
        return compare(results), {result.id: measured_commit(result) for result in results}

    def _show(self, compared: Result, commits: dict[str, str | None]) -> None:
        self.vacate(None)
        self.result = result = for_people(compared)
        pairs = zip(compared.results, result.results, strict=True)
        first: dict[Place | None, Place] = {
            facts.identify(own): facts.identify(shown) for own, shown in pairs
        }
        names = wording.run_names(result)
        self.fill("#answer", facts.answer(answers(result), self.size.width, self.size.height // 6))
        runs = (
            plain(f"{names[run.id]}  ", colour_of(at))
            + muted(place(run.name, when(run.date), commits.get(run.id), run.id))
            for at, run in enumerate(result.runs)
        )
        self.fill("#about", lines(runs))
        matches: dict[Place | None, Match] = {}
        for row in sorted(result.results, key=lambda row: row.secondary):
            matches.setdefault(facts.identify(row), {})[str(row.run)] = row
        self.table.plan = list(_columns(result))
        self.query_one("#rows").styles.max_height = len(matches) + 4
        self.table.show(
            sorted(matches.values(), key=_is_sound), matches.get(first.get(self._first_row))
        )
        self._first_row = None
        differing = comparison.differences(result.differences, [names[r.id] for r in result.runs])
        but = ", but the machines are not" if result.differences else ""
        same = muted(f"The environments are the same{but}.")
        self.fill("#environment Static", table_of(differing) if differing.rows else same)
        doubts = facts.doubts(result)
        self.fill("#caveats Static", Group(*doubts))
        details = self.query_one(Details)
        differences = counted(len(differing.rows), "difference")
        details.get_tab("environment").label = f"Environment ({differences})"
        details.get_tab("caveats").label = f"Caveats ({len(doubts)})"

    @on(ItemTable.Moved)
    def _show_row(self) -> None:
        match, result = self.table.current, self.result
        self.query_one("#rows").border_title = counted(len(self.table.shown), "row")
        if match is None or result is None:
            return
        self.query_one("#rows").border_subtitle = plain(place(*_identify(match)))
        for chart in self.query(Chart):
            chart.show(partial(_draw, result, match, self.table.shown, self.table.cursor_row))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            return self._given is not None
        if action == "clear":
            return self._given is None and bool(self.run_ids)
        return not self.has_class("vacant") or action not in ("detail", "rotate", "export")

    def action_back(self) -> None:
        self.app.pop_screen()

    def action_rotate(self) -> None:
        self.run_ids.append(self.run_ids.pop(0))
        self.reload()

    def action_export(self) -> None:
        self.offer_export(list(self.run_ids))

    def action_clear(self) -> None:
        self.session.marked.clear()
        self.reload()


def _identify(match: Match) -> Place:
    return facts.identify(next(iter(match.values())))


def _draw(
    result: Result, match: Match, every: list[Match], cursor: int, width: int, height: int
) -> Text:
    """The row's value in each run; then, if there is room, the changes of the rows near it."""
    names, unit = wording.run_names(result), next(iter(match.values())).unit
    colours = {run.id: colour_of(at) for at, run in enumerate(result.runs)}
    rows = {run: row for run, row in match.items() if row.unit == unit}
    values = [
        Bar(
            names[run],
            row.value,
            row.interval,
            Cell(*numbers.estimate_parts(row.value, row.interval, unit)),
            colours[run],
        )
        for run, row in rows.items()
    ]
    parts = [intervals(values, unit, width)]
    for run, row in rows.items():
        if row.versus:
            told = f"{wording.change(row.versus, unit)}, speed-up {wording.speedup(row.versus)}"
            parts.append(plain(f"{names[run]}: {told}"))
    room = (height - 2 * len(rows) - 3) // (len(result.runs) - 1)
    start = max(0, min(cursor - room // 2, len(every) - room))
    changes = [
        Bar(
            ("►" if other is match else " ") + place(row.case_label, row.metric, row.arm),
            row.versus.relative,
            row.versus.relative_interval,
            replace(cells.change(row.versus, unit), text="", ends=""),
            colours[run],
        )
        for other in every[start : start + max(0, room)]
        for run, row in other.items()
        if row.versus and row.versus.relative is not None
    ]
    if len(changes) > 2:
        title = plain(f"\nChange against {names[result.runs[0].id]}", "bold")
        parts += [title, intervals(changes, "ratio", width, zero=True)]
    return lines(parts)


def _is_sound(match: Match) -> bool:
    return not any(row.versus and row.versus.regression for row in match.values())


def _value(run: str, whole: bool, match: Match) -> str:
    return wording.value(match[run]) if whole and run in match else cells.value(match.get(run)).text


def _change(run: str, whole: bool, match: Match) -> Text:
    row = match.get(run)
    if row is None or row.versus is None:
        return Text()
    cell = cells.change(row.versus, row.unit)
    return Text.assemble(
        badge(cell.word), " ", wording.change(row.versus, row.unit) if whole else cell.text
    )


def _size(run: str, relative: bool, match: Match) -> float | None:
    row = match.get(run)
    if row and relative:
        return row.versus.relative if row.versus else None
    return row.value if row else None


def _columns(result: Result) -> Iterator[Column[Match]]:
    names = wording.run_names(result)
    skip = 1 if len({row.benchmark for row in result.results}) == 1 else 0
    yield Column("row", lambda match: place(*_identify(match)[skip:]), elastic=True)
    for at, run in enumerate(run.id for run in result.runs):
        value, brief = partial(_value, run, True), partial(_value, run, False)
        yield Column(names[run], value, partial(_size, run, False), brief=brief)
        if at:
            change, short = partial(_change, run, True), partial(_change, run, False)
            yield Column("change", change, partial(_size, run, True), brief=short)
