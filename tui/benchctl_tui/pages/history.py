"""History: each series over its runs, and where it stepped."""

from collections.abc import Sequence

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import DataTable, OptionList

from benchctl import RunEntry, check_history, load_history, sparkline
from benchctl_reports.content.trends import ShownStep, Trend, trends_of
from benchctl_reports.text.wording import place
from benchctl_tui.messages import OpenRun
from benchctl_tui.pages.compare import ComparePage
from benchctl_tui.pages.page import Page
from benchctl_tui.text import badge, muted, plain, when
from benchctl_tui.widgets.plot import PlotPane, Points
from benchctl_tui.widgets.table import Column, ItemTable, Search

WORST_FIRST = ("regression", "worse", "accepted", "better", "steady", "too short")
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
                Column("series", _title, elastic=True),
                Column("state", lambda t: badge(t.state), lambda t: WORST_FIRST.index(t.state)),
                Column("step", _last_step, _last_change),
                Column("latest", lambda t: t.value(t.points[-1].value), lambda t: _values(t)[-1]),
                Column("trend", _sparkline, optional=True),
                Column(
                    "runs", lambda t: str(len(t.points)), lambda t: len(t.points), optional=True
                ),
                Column("machine", lambda trend: muted(trend.series.machine), optional=True),
            ],
            identify=_identify,
            words=lambda trend: " ".join([*_identify(trend), trend.state]),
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
        self.fetch(self._read, lambda found: self._show(*found))

    def _read(self) -> tuple[list[Trend], Sequence[str]]:
        history = load_history(self.session.store, quick=self._quick)
        trends = list(trends_of(history.series, check_history(history).findings))
        trends.sort(key=lambda trend: (WORST_FIRST.index(trend.state), trend.series.secondary))
        return trends, history.warnings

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
    def shown(self) -> ShownStep | None:
        trend, at = self.table.current, self.query_one(OptionList).highlighted
        return (
            trend.shown_steps[at]
            if trend and at is not None and at < len(trend.shown_steps)
            else None
        )

    @on(ItemTable.Moved)
    def _show_trend(self) -> None:
        trend, steps = self.table.current, self.query_one(OptionList)
        self.query_one("#trend").visible = trend is not None
        if trend:
            steps.set_options(_describe(trend, shown) for shown in trend.shown_steps)
            steps.display = bool(trend.shown_steps)
            steps.highlighted = len(trend.shown_steps) - 1 if trend.shown_steps else None
            self._plot(trend)
        self.refresh_bindings()

    def _plot(self, trend: Trend) -> None:
        panel = self.query_one("#trend")
        panel.border_title = plain(f"{_title(trend)} ({trend.series.better} is better)")
        panel.border_subtitle = plain(trend.series.machine)
        values: dict[float, float] = dict(enumerate(_values(trend), 1))
        position = {point.run.id: at for at, point in enumerate(trend.points, 1)}
        stepped: dict[str, dict[float, float]] = {}
        for shown in trend.shown_steps:
            at = position[shown.step.run.id]
            stepped.setdefault(shown.word, {})[at] = values[at]
        marks = [Points(word, points, *SIGNS[word]) for word, points in stepped.items()]
        self.query_one(PlotPane).show(
            [Points("run", values, "●", "blue", joined=True), *marks],
            "ratio" if trend.baseline else trend.series.unit,
            "run",
            rules=[(at - 0.5, mark.colour) for mark in marks for at in mark.values],
            names=[_point_name(trend, point.run) for point in trend.points],
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        trend = self.table.current
        steps = len(trend.shown_steps) if trend else 0
        needs = {"compare": steps > 0, "accept": steps > 0, "next_step": steps > 1}
        return (needs | {"site": bool(self.table.items)}).get(action, True)

    @on(DataTable.RowSelected)
    @on(OptionList.OptionSelected)
    def action_compare(self) -> None:
        shown, trend = self.shown, self.table.current
        if shown and trend:
            series = trend.series
            row = series.benchmark, series.case_label, series.metric, series.arm
            self.app.push_screen(
                ComparePage(self.session, [shown.step.previous.id, shown.step.latest.id], row)
            )
        elif trend:
            self.post_message(OpenRun(trend.points[-1].run.id))

    def action_next_step(self) -> None:
        self.query_one(OptionList).action_cursor_down()

    def action_accept(self) -> None:
        shown, trend = self.shown, self.table.current
        if shown is None or trend is None:
            return
        if shown.word == "accepted":
            since = [point.run.id for point in trend.points].index(shown.step.previous.id) + 1
            run, wanted = next(p.run for p in trend.points[since:] if p.accepted), False
            question, verb, state = "Take the acceptance back?", "Take back", "is no longer"
        else:
            run, wanted = shown.step.latest, True
            question, verb, state = "Accept this step?", "Accept", "becomes"

        def mark() -> None:
            store = self.session.store
            self.fetch(lambda: store.open(run.id).accept(wanted), lambda _: self.reload(), "accept")

        detail = f"The run {run.id} {state} the new normal for every series of {run.name}."
        self.confirm(question, detail, verb, mark)

    def action_quick(self) -> None:
        self._quick = not self._quick
        self.reload()

    def action_site(self) -> None:
        from benchctl_tui.dialogs.site import SiteDialog

        self.app.push_screen(SiteDialog(self.session, self._quick))


def _title(trend: Trend) -> str:
    series = trend.series
    title = place(series.benchmark, series.case_label, series.arm, series.measure, series.variant)
    return f"{title} vs {trend.baseline}" if trend.baseline else title


def _identify(trend: Trend) -> tuple[str, str, str]:
    return trend.series.name, trend.series.machine, _title(trend)


def _values(trend: Trend) -> list[float]:
    """A ratio of 1.2 is plotted as 20%."""
    return [point.value - 1 if trend.baseline else point.value for point in trend.points]


def _point_name(trend: Trend, run: RunEntry) -> str:
    """A backfill's points are commits, many of which may share a day."""
    return run.revision if trend.series.anchor else when(run.date)[:10]


def _last_change(trend: Trend) -> float | None:
    return trend.shown_steps[-1].step.relative if trend.shown_steps else None


def _last_step(trend: Trend) -> str:
    relative = _last_change(trend)
    return "" if relative is None else f"{relative:+.1%}"


def _sparkline(trend: Trend) -> Text:
    return plain(sparkline([point.value for point in trend.points], 20), "blue")


def _describe(trend: Trend, shown: ShownStep) -> Text:
    step = shown.step
    run = place(when(step.run.date)[:10], step.run.label, f"run {step.run.id}")
    told = f" {trend.change(step.before, step.after, step.relative)} at {run}"
    return badge(shown.word) + plain(f"{told}\n  {'. '.join(shown.details)}")
