"""One run: its answer, its rows, and all that is known of the row under the cursor."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from rich.console import Group
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from benchctl import Explanation, Result, Row, Run
from benchctl_reports.content import cells
from benchctl_reports.text import numbers, wording
from benchctl_reports.text.wording import place
from benchctl_tui.messages import ResumeRun
from benchctl_tui.pages.rows import RowsPage
from benchctl_tui.session import Session
from benchctl_tui.text import badge, muted, plain, when
from benchctl_tui.widgets import facts
from benchctl_tui.widgets.charts import Chart, Strip, colour_of, histograms
from benchctl_tui.widgets.details import Details
from benchctl_tui.widgets.facts import identify
from benchctl_tui.widgets.plot import MARKERS, PlotPane, Points
from benchctl_tui.widgets.table import Column, ItemTable


class RunPage(RowsPage):
    GUIDE = (
        "The answer comes first. Each row is one arm's metric: the mean over repeats, its "
        "interval in brackets, and its change against the baseline. The plots show the row's "
        "arm (marked ►) beside the others of its case, on one scale."
    )
    PLOTS = {"distribution": Chart, "repeats": PlotPane}
    TEXTS = ("statistics", "budgets", "caveats", "functions", "environment", "tables", "logs")
    BINDINGS = [
        Binding("escape", "app.pop_screen", "Back"),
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

    def body(self) -> ComposeResult:
        self.table = ItemTable[Row]([], identify, lambda row: " ".join(identify(row)))
        return self.around(self.table)

    def reload(self) -> None:
        def read() -> tuple[Run, Result, Text, Explanation | None]:
            run, result = self.session.open(self._run_id)
            return run, result, facts.logs(run), run.explanation()

        if self.result is None or self.result.status != "complete":
            self.fetch(read, lambda found: self._show(*found))

    def on_resize(self) -> None:
        self._show_answer()

    def _show(self, run: Run, result: Result, logs: Text, explained: Explanation | None) -> None:
        self._stored, self.result = run, result
        self._show_answer()
        judged = {(budget.benchmark, budget.metric) for budget in result.budgets}
        self.query_one("#rows").styles.max_height = len(result.results) + 4
        self.table.plan = list(_columns(result))
        self.table.show(
            sorted(
                result.results, key=lambda r: r.secondary and (r.benchmark, r.metric) not in judged
            )
        )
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
        details.offer("budgets", bool(result.budgets))
        details.offer("tables", bool(result.tables))
        details.offer("logs", bool(logs))
        self.set_class(not result.results, "zoomed")
        if result.problems:
            details.active = "caveats"
        self.refresh_bindings()

    def _show_answer(self) -> None:
        if result := self.result:
            width, height = self.size
            most = height // 2 if self.has_class("zoomed") else height // 8
            self.fill("#answer", facts.answer(result, width, most))
            marked = "marked" if result.id in self.session.marked else None
            notes = place(
                result.label, when(result.date), "quick" if result.quick else None, marked
            )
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
        panel.border_title = plain(place(*identify(row)))
        versus = row.versus
        change = f"{wording.change(versus, row.unit)} vs {versus.baseline}" if versus else None
        position = f"row {self.table.cursor_row + 1} of {len(self.table.shown)}"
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
            return [Strip(labels[r.arm], _samples(run, r), colour_of(at)) for at, r in kept]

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


def _columns(result: Result) -> Iterator[Column[Row]]:
    verdicts = {
        identify(b): b.verdict
        for b in sorted(result.budgets, key=lambda b: wording.SEVERITY[b.verdict])
        if not b.advisory
    }
    cases = list(dict.fromkeys(row.case_label for row in result.results))
    positions = {label: at for at, label in enumerate(cases)}
    if len(result.benchmarks) > 1:
        yield Column("benchmark", lambda row: row.benchmark, elastic=True)
    yield Column(
        "case",
        lambda row: row.case_label,
        lambda row: positions[row.case_label],
        brief=lambda row: ", ".join(row.case_texts.values()),
        elastic=True,
    )
    yield Column("metric", lambda r: muted(r.metric) if r.secondary else r.metric, elastic=True)
    yield Column("arm", lambda row: place(row.arm), elastic=True)
    yield Column(
        "value",
        wording.value,
        lambda row: row.value,
        brief=lambda row: cells.value(row).text,
    )
    yield Column(
        "change",
        lambda row: wording.change(row.versus, row.unit) if row.versus else "",
        lambda row: row.versus and row.versus.relative,
        brief=lambda r: cells.change(r.versus, r.unit).text if r.versus else "",
    )
    yield Column("is", lambda row: badge(row.versus.change if row.versus else None))
    yield Column(
        "budget",
        lambda row: badge(verdicts.get(identify(row))),
        lambda row: -wording.SEVERITY[v] if (v := verdicts.get(identify(row))) else None,
    )
    yield Column(
        "mean ± SD",
        lambda r: "" if r.batched else numbers.spread(r.samples.mean, r.samples.stdev, r.unit),
        lambda r: None if r.batched else r.samples.mean,
        optional=True,
    )
    yield Column(
        "p95",
        lambda r: "" if r.batched else numbers.estimate(r.samples.p95, None, r.unit),
        lambda r: None if r.batched else r.samples.p95,
        optional=True,
    )
