"""One run: its answers, its rows by benchmark and case, and the row under the cursor."""

import sys
from functools import partial

import numpy as np
from rich.console import Group
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import DataTable

from benchctl import Explanation, Result, Row, Run
from benchctl_reports.text import wording
from benchctl_reports.text.answers import Answer, answers
from benchctl_reports.text.names import for_people
from benchctl_reports.text.wording import place
from benchctl_tui.messages import ResumeRun
from benchctl_tui.outline import Outline, Path
from benchctl_tui.pages.rows import RowsPage
from benchctl_tui.session import Session
from benchctl_tui.text import badge, measured_commit, muted, plain, when
from benchctl_tui.widgets import facts
from benchctl_tui.widgets.charts import Chart, Strip, colour_of, histograms
from benchctl_tui.widgets.details import Details
from benchctl_tui.widgets.facts import Place, identify
from benchctl_tui.widgets.plot import MARKERS, PlotPane, Points
from benchctl_tui.widgets.row_table import chief_row, main_first, row_columns
from benchctl_tui.widgets.table import ItemTable, Search

#: More rows than this are grouped.
MOST_FLAT = 8


class RunPage(RowsPage):
    GUIDE = (
        "The answers come first. Under them, enter opens a benchmark and then a case, each of "
        "which is listed by its chief row and its worst verdict; a search looks through all their "
        "rows. A row is one arm's metric: the mean over repeats, its interval in brackets, and "
        "its change against the baseline. The plots show the row's arm (marked ►) beside the "
        "others of its case, on one scale."
    )
    HEADINGS = ("about", "answer")
    PLOTS = {"distribution": Chart, "repeats": PlotPane}
    TEXTS = (
        *("statistics", "budgets", "caveats", "answers", "functions"),
        *("environment", "tables", "logs"),
    )
    BINDINGS = [
        Binding("o", "enter", "Open", key_display="enter", tooltip="Open this benchmark or case"),
        Binding("escape", "leave", "Back"),
        Binding("d", "detail(1)", "Detail", tooltip="Show the next detail"),
        Binding("D", "detail(-1)", "Show the previous detail", show=False),
        Binding("z", "zoom", "Zoom", tooltip="Give the details the whole page, or not"),
        Binding("x", "export", "Export", tooltip="Export a report of this run"),
        Binding("u", "resume", "Resume", tooltip="Resume this run"),
        Binding("space", "mark", "Mark or unmark this run for comparing", show=False),
        Binding("slash", "search", "Search the rows", show=False),
    ]

    def __init__(self, session: Session, run_id: str) -> None:
        super().__init__(session)
        self._run_id = run_id
        self._stored: Run | None = None
        self._answers: list[Answer] = []
        self._outline = Outline[Row](lambda row: (row.benchmark, row.case_label), MOST_FLAT)
        #: The groups that the table lists, by the place of the row that stands for each.
        self._groups: dict[Place, Path] = {}
        #: By its place among the rows for people, each row by the names that the store has.
        self._own_rows: dict[Place, Row] = {}

    def body(self) -> ComposeResult:
        self.table = ItemTable[Row]([], identify, self._words)
        return self.around(self.table)

    def _words(self, row: Row) -> str:
        return " ".join([*identify(row), *identify(self._own_rows[identify(row)])])

    def reload(self) -> None:
        def read() -> tuple[Run, Result, Result, Text, Explanation | None]:
            run, own = self.session.open(self._run_id)
            return run, own, for_people(own), facts.logs(run), run.explanation()

        if self.result is None or self.result.status != "complete":
            self.fetch(read, lambda found: self._show(*found))

    def on_resize(self) -> None:
        self._show_answer()

    def _show(
        self, run: Run, own: Result, result: Result, logs: Text, explained: Explanation | None
    ) -> None:
        self._stored, self.result, self._answers = run, result, answers(result)
        self._own_rows = dict(zip(map(identify, result.results), own.results, strict=True))
        self._outline.show(main_first(result))
        self._show_level(self.table.current)
        self.fill("#answers Static", facts.answer(self._answers, 0, sys.maxsize))
        doubts = facts.doubts(result, result.problems)
        self.fill(
            "#caveats Static", Group(*doubts) if doubts else muted("This run has no caveats.")
        )
        self.fill("#budgets Static", facts.budgets(result))
        self.fill("#environment Static", facts.environment(result))
        self.fill("#tables Static", facts.tables(result))
        self.fill("#logs Static", logs)
        self.fill("#functions Static", facts.explanation(explained) if explained else Text())
        details = self.query_one(Details)
        details.offer("functions", explained is not None)
        details.get_tab("caveats").label = f"Caveats ({len(doubts)})"
        details.offer("answers", len(self._answers) > 1)
        details.offer("budgets", bool(result.budgets))
        details.offer("tables", bool(result.tables))
        details.offer("logs", bool(logs))
        self.set_class(not result.results, "zoomed")
        if result.problems or (self._groups and not explained):
            details.active = "caveats"
        elif explained:
            details.active = "functions"

    def _show_level(self, cursor: Row | None = None) -> None:
        """Lists the groups within the open one, or its rows; in a search, all that match."""
        if (result := self.result) is None:
            return
        groups = {} if self.query_one(Search).value else self._outline.groups()
        chiefs = {path: chief_row(rows, result, self._answers) for path, rows in groups.items()}
        self._groups = {identify(row): path for path, row in chiefs.items()}
        rows = list(chiefs.values()) or self._outline.within
        self.table.lay_out(row_columns(result, rows, list(groups.values())))
        self.table.show(rows, cursor)
        self.query_one("#rows").styles.max_height = len(rows) + 4
        self.set_class(bool(groups), "grouped")
        self._show_answer()
        self.refresh_bindings()

    @on(Search.Changed)
    def _search(self) -> None:
        self._show_level()

    @on(DataTable.RowSelected)
    def action_enter(self) -> None:
        if (row := self.table.current) and self._groups:
            self._outline.enter(self._groups[identify(row)])
            self._show_level(row)
            if not self._groups:
                self.query_one(Details).show_first()

    def action_leave(self) -> None:
        if self._outline.is_at_top:
            self.app.pop_screen()
            return
        left = self._outline.leave()
        self._show_level()
        for row in self.table.shown:
            if self._groups.get(identify(row)) == left:
                self.table.show(self.table.items, row)

    def _show_answer(self) -> None:
        if result := self.result:
            width, height = self.size
            is_open = not self._outline.is_at_top
            benchmarks = {row.benchmark for row in self._outline.within}
            told = [a for a in self._answers if a.benchmark in benchmarks or not is_open]
            has_room = self._groups and not self.has_class("zoomed")
            self.fill("#answer", facts.answer(told, width, height // (3 if has_room else 6)))
            self.query_one("#answer").display = bool(told)
            marked = "marked" if result.id in self.session.marked else None
            quick = "quick" if result.quick else None
            notes = place(result.label, when(result.date), quick, marked, measured_commit(result))
            state = badge(result.status if result.status != "complete" else None)
            parts = [badge(result.verdict), state, plain(result.name), muted(notes)]
            self.fill("#about", Text("  ").join(filter(None, parts)))

    @on(ItemTable.Moved)
    def _show_row(self) -> None:
        row, result, run = self.table.current, self.result, self._stored
        panel = self.query_one("#rows")
        panel.border_title, panel.border_subtitle = "No row matches", ""
        if row is None or result is None or run is None:
            return
        # A narrow table cuts names and drops intervals, so its frame gives both in full.
        panel.border_title = plain(" / ".join(filter(None, map(place, identify(row)))))
        versus = row.versus
        change = f"{wording.change(versus, row.unit)} vs {versus.baseline}" if versus else None
        position = f"{self.table.cursor_row + 1} of {len(self.table.shown)}"
        panel.border_subtitle = plain(place(wording.value(row), change, position))
        self.fill("#statistics Static", facts.statistics(result, row))
        family = [other for other in result.results if identify(other)[:3] == identify(row)[:3]]
        # Where there is no room for all, the baseline and the row's own arm must stay.
        kept = sorted(
            enumerate(family), key=lambda at: at[0] > 0 and len(family) > 5 and at[1] != row
        )
        labels = {r.arm: f"{'►' if r is row else ' '}{r.arm}" for r in family}
        plotted = kept[: len(MARKERS)]
        points = [
            Points(
                other.arm,
                _by_repeat(other, 0.6 * ((position + 0.5) / len(plotted) - 0.5)),
                MARKERS[position],
                colour_of(at),
                joined=other is row,
            )
            for position, (at, other) in enumerate(plotted)
        ]
        for plot in self.query(PlotPane):
            plot.show(points, row.unit, "repeat")

        def read() -> list[Strip]:
            return [
                Strip(labels[r.arm], _samples(run, self._own_rows[identify(r)]), colour_of(at))
                for at, r in kept
            ]

        self.fetch(read, partial(self._show_samples, row), "samples")

    def _show_samples(self, row: Row, strips: list[Strip]) -> None:
        for chart in self.query(Chart):
            if any(np.size(strip.values) for strip in strips):
                chart.show(partial(histograms, strips, row.unit))
            else:
                chart.say(
                    "This row has no raw samples: it is derived, or was imported as a summary."
                )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "enter":
            return bool(self._groups)
        if action == "resume":
            return self.result is not None and self.result.status in ("interrupted", "failed")
        return self.result is not None or action not in ("export", "mark")

    def action_zoom(self) -> None:
        self.toggle_class("zoomed")
        self._show_answer()
        self.set_focus(self.query_one(Details).reader if self.has_class("zoomed") else self.table)

    def action_export(self) -> None:
        self.offer_export([self._run_id])

    def action_mark(self) -> None:
        self.toggle_mark(self._run_id)
        self._show_answer()

    def action_resume(self) -> None:
        if self.result:
            self.post_message(ResumeRun(self._run_id, self.result.name))


def _by_repeat(row: Row, aside: float) -> dict[float, float]:
    """Each arm stands a little `aside`, or equal values would hide each other."""
    return {n + aside: value for n, value in enumerate(row.repeats, 1) if value is not None}


def _samples(run: Run, row: Row) -> np.ndarray:
    taken = [series.values for series in run.series(row) if series.traits.reported is None]
    return np.concatenate(taken) if taken else np.empty(0)
