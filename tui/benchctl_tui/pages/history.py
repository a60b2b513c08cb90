"""History: each series over its runs, and where it stepped."""

from collections.abc import Sequence

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import DataTable, OptionList

from benchctl import sparkline
from benchctl_tui.pages.compare import ComparePage
from benchctl_tui.pages.page import Page
from benchctl_tui.text import badge, muted, place, plain, when
from benchctl_tui.trends import WORST_FIRST, ShownStep, Trend, load_trends
from benchctl_tui.widgets.plot import PlotPane, Points
from benchctl_tui.widgets.table import Column, ItemTable, Search

#: The marker and colour of the first run after a step.
SIGNS = {
    "regression": ("✗", "red"),
    "worse": ("✗", "red"),
    "better": ("◆", "green"),
    "accepted": ("✓", "yellow"),
}


class HistoryPage(Page):
    GUIDE = (
        "A series is one metric of one arm over its last 100 runs, on the same machines with the "
        "same parameters; `vs` marks its overhead against the baseline. `regression` is what "
        "`benchctl history --check` fails on, and `worse` an older step that nobody has accepted. "
        "Accepting a step makes its run the new normal for every series of the spec."
    )
    AUTO_FOCUS = "ItemTable"
    BINDINGS = [
        Binding("c", "compare", "Compare", tooltip="Compare the runs around this step"),
        Binding("a", "accept", "Accept", tooltip="Accept this step, or take that back"),
        Binding("n", "next_step", "Next step", tooltip="Choose the next step"),
        Binding("w", "site", "Site", tooltip="Build and serve the asv site"),
        Binding("i", "quick", "Quick runs", tooltip="Include quick runs, or not"),
        Binding("slash", "search", "Search the series", show=False),
        Binding("f5", "refresh", "Read the store again", show=False),
    ]

    def body(self) -> ComposeResult:
        self._quick = False
        self.table = ItemTable[Trend](
            [
                Column("spec", lambda trend: trend.series.name, elastic=True),
                Column("series", lambda trend: trend.title, elastic=True),
                Column("state", lambda t: badge(t.state), lambda t: WORST_FIRST.index(t.state)),
                Column("step", _last_step, lambda t: t.shifts[-1].relative if t.shifts else None),
                Column("latest", lambda t: t.value(t.points[-1].value), lambda t: t.values[-1]),
                Column("trend", _sparkline, optional=True),
                Column(
                    "runs", lambda t: str(len(t.points)), lambda t: len(t.points), optional=True
                ),
                Column("machine", lambda trend: muted(trend.series.machine), optional=True),
            ],
            identify=lambda trend: trend.identity,
            words=lambda trend: " ".join([*trend.identity, trend.state]),
        )
        with Vertical(classes="panel list", id="series"):
            yield Search("search by spec, benchmark, metric, arm or state")
            yield self.table
        with Vertical(classes="panel", id="trend"):
            yield PlotPane()
            yield OptionList(id="steps", compact=True)

    def reload(self) -> None:
        if not self.table.items:
            self.vacate("Reading the history…")
        self.fetch(
            lambda: load_trends(self.session.store, self._quick), lambda got: self._show(*got)
        )

    def _show(self, trends: list[Trend], warnings: Sequence[str]) -> None:
        if trends:
            self.vacate(None)
        elif self.session.store.ids():
            hint = "" if self._quick else "Press i to include quick runs."
            self.vacate("History is made of complete, full-length runs, and there is none.", hint)
        else:
            self.invite("There is no history yet.")
        regressed = sum(trend.state == "regression" for trend in trends)
        quick = "with quick runs" if self._quick else None
        damaged = f"{len(warnings)} damaged runs left out" if warnings else None
        title = place(f"{len(trends)} series", f"{regressed or 'none'} regressed", quick, damaged)
        self.query_one("#series").border_title = title
        self.table.show(trends)

    @property
    def shift(self) -> ShownStep | None:
        trend, at = self.table.current, self.query_one(OptionList).highlighted
        return trend.shifts[at] if trend and at is not None and at < len(trend.shifts) else None

    @on(ItemTable.Moved)
    def _show_trend(self) -> None:
        trend, steps = self.table.current, self.query_one(OptionList)
        self.query_one("#trend").visible = trend is not None
        if trend:
            steps.set_options(_describe(trend, shift) for shift in trend.shifts)
            steps.display = bool(trend.shifts)
            steps.highlighted = len(trend.shifts) - 1 if trend.shifts else None
            self._plot(trend)
        self.refresh_bindings()

    def _plot(self, trend: Trend) -> None:
        panel = self.query_one("#trend")
        panel.border_title = plain(f"{trend.title} ({trend.series.better} is better)")
        panel.border_subtitle = plain(trend.series.machine)
        values: dict[float, float] = dict(enumerate(trend.values, 1))
        position = {point.run.id: at for at, point in enumerate(trend.points, 1)}
        stepped: dict[str, dict[float, float]] = {}
        for shift in trend.shifts:
            at = position[shift.run.id]
            stepped.setdefault(shift.word, {})[at] = values[at]
        marks = [Points(word, points, *SIGNS[word]) for word, points in stepped.items()]
        self.query_one(PlotPane).show(
            [Points("run", values, "●", "blue", joined=True), *marks],
            trend.unit,
            "run",
            rules=[(at - 0.5, mark.colour) for mark in marks for at in mark.values],
            names=[when(point.run.date)[:10] for point in trend.points],
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        trend = self.table.current
        steps = len(trend.shifts) if trend else 0
        needs = {"compare": steps > 0, "accept": steps > 0, "next_step": steps > 1}
        return (needs | {"site": bool(self.table.items)}).get(action, True)

    @on(DataTable.RowSelected)
    @on(OptionList.OptionSelected)
    def action_compare(self) -> None:
        shift, trend = self.shift, self.table.current
        if shift and trend:
            series = trend.series
            row = series.benchmark, series.case_label, series.metric, series.arm
            self.ui.push_screen(ComparePage([run.id for run in shift.around], row))
        elif trend:
            self.ui.show_run(trend.points[-1].run.id)

    def action_next_step(self) -> None:
        self.query_one(OptionList).action_cursor_down()

    def action_accept(self) -> None:
        shift, trend = self.shift, self.table.current
        if shift is None or trend is None:
            return
        if shift.word == "accepted":
            since = [point.run.id for point in trend.points].index(shift.around[0].id) + 1
            run, wanted = next(p.run for p in trend.points[since:] if p.accepted), False
            question, verb, state = "Take the acceptance back?", "Take back", "is no longer"
        else:
            run, wanted = shift.around[1], True
            question, verb, state = "Accept this step?", "Accept", "becomes"

        def mark() -> None:
            self.session.store.open(run.id).accept(wanted)

        detail = f"The run {run.id} {state} the new normal for every series of {run.name}."
        self.ui.confirm(question, detail, verb, lambda: self.fetch(mark, self._after, "accept"))

    def _after(self, _: None) -> None:
        self.reload()

    def action_quick(self) -> None:
        self._quick = not self._quick
        self.reload()

    def action_refresh(self) -> None:
        self.reload()

    def action_site(self) -> None:
        from benchctl_tui.dialogs.site import SiteDialog

        self.ui.push_screen(SiteDialog(self._quick))


def _last_step(trend: Trend) -> str:
    relative = trend.shifts[-1].relative if trend.shifts else None
    return "" if relative is None else f"{relative:+.1%}"


def _sparkline(trend: Trend) -> Text:
    return plain(sparkline([point.value for point in trend.points], 20), "blue")


def _describe(trend: Trend, shift: ShownStep) -> Text:
    run = place(when(shift.run.date)[:10], shift.run.label, f"run {shift.run.id}")
    head = Text.assemble(badge(shift.word), " ", plain(f"{trend.change(shift)} at {run}"))
    return Text.assemble(head, "\n  ", plain(shift.detail))
