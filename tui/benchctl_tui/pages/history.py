"""History: each series over its runs, and where it stepped."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import DataTable, OptionList

from benchctl import RunEntry, check_history, load_history, sparkline
from benchctl_reports.content.trends import STATES, ShownStep, Trend, trends_of
from benchctl_reports.text.wording import place
from benchctl_tui.messages import OpenRun
from benchctl_tui.outline import Outline, Path
from benchctl_tui.pages.compare import ComparePage
from benchctl_tui.pages.page import Page
from benchctl_tui.text import badge, badge_width, muted, plain, when
from benchctl_tui.widgets.plot import PlotPane, Points
from benchctl_tui.widgets.table import Column, ItemTable, Search

#: More series than this are grouped.
MOST_FLAT = 12
#: Of each group, so many series that moved are listed on top.
MOST_MOVED = 3
#: A longer list takes some of the plot's room.
MOST_UNSCROLLED = 4
#: The marker and colour of the first run after a step.
SIGNS = {
    "regression": ("✗", "red"),
    "worse": ("✗", "red"),
    "better": ("◆", "green"),
    "accepted": ("✓", "yellow"),
    "recovered": ("✗", "yellow"),
}


class HistoryPage(Page):
    GUIDE = (
        "A series is one metric of one arm over its last 100 runs, on the same machines with the "
        "same parameters; one `against` the baseline is its overhead. Those that moved come first, "
        "and enter opens a group (▸) of the others. `regression` is what `benchctl history "
        "--check` fails on, and `worse` an older step that nobody has accepted. Accepting a step "
        "makes its run the new normal for every series of the spec."
    )
    AUTO_FOCUS = "ItemTable"
    BINDINGS = [
        Binding("o", "enter", "Open", key_display="enter", tooltip="Open this group"),
        Binding("escape", "leave", "Back"),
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
        self._outline = Outline[Trend](_path, MOST_FLAT)
        #: Each group's unlisted series, by the first of them, which stands for it in the table.
        self._groups: dict[tuple[str, ...], tuple[Path, list[Trend]]] = {}
        self.table = ItemTable[Trend](
            [
                Column("spec", lambda trend: trend.series.name, elastic=True),
                Column("series", self._listed_as, elastic=True, fills=True),
                Column("state", lambda t: badge(t.state), _urgency, width=badge_width(STATES)),
                Column("step", self._alone(_step), _step_size, brief=self._alone(_brief_step)),
                Column("latest", self._alone(_latest), lambda t: _values(t)[-1], optional=True),
                Column("trend", self._alone(_sparkline), optional=True),
                Column(
                    "runs", lambda t: str(len(t.points)), lambda t: len(t.points), optional=True
                ),
                Column("machine", lambda trend: muted(trend.series.machine), optional=True),
            ],
            identify=_identify,
            words=lambda trend: " ".join([*_identify(trend), trend.name, trend.state]),
        )
        with Vertical(classes="panel list", id="series"):
            yield Search("search by spec, benchmark, metric, arm or state")
            yield self.table
        with Vertical(classes="panel", id="trend"):
            yield PlotPane()
            yield OptionList(id="steps", compact=True)

    def _listed_as(self, trend: Trend) -> str | Text:
        if _identify(trend) not in self._groups:
            return trend.name
        path, rest = self._groups[_identify(trend)]
        listed = any(_path(t)[: len(path)] == path and t is not trend for t in self.table.items)
        name = place(trend.series.benchmark, trend.case if len(path) > 1 else None)
        count = f"{len(rest)} more series" if listed else f"{len(rest)} series"
        return plain(f"▸ {name}", "bold") + muted(f"  {count}")

    def _alone(self, cell: Callable[[Trend], str | Text]) -> Callable[[Trend], str | Text]:
        """A cell that a group leaves empty."""
        return lambda trend: "" if _identify(trend) in self._groups else cell(trend)

    def reload(self) -> None:
        if not self.table.items:
            self.vacate("Reading the history…")
        self.fetch(self._read, lambda found: self._show(*found))

    def _read(self) -> tuple[list[Trend], Sequence[str]]:
        history = load_history(self.session.store, quick=self._quick)
        trends = list(trends_of(history.series, check_history(history).findings))
        trends.sort(key=lambda trend: (_urgency(trend), trend.series.secondary))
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
        is_short = all(trend.state == "too short" for trend in trends)
        found = "too few runs to tell" if is_short else f"{regressed or 'none'} regressed"
        title = place(f"{len(trends)} series", found, quick, damaged)
        self.query_one("#series").border_title = title
        self._outline.show(trends)
        self._show_level()

    @on(Search.Changed)
    def _show_level(self) -> None:
        """What moved, and under it the groups; in a search, every series that matches."""
        groups = {} if self.query_one(Search).value else self._outline.groups()
        moved, self._groups = [], {}
        for path, trends in groups.items():
            own = [trend for trend in trends[:MOST_MOVED] if trend.shown_steps]
            moved += own
            if rest := trends[len(own) :]:
                self._groups[_identify(rest[0])] = path, rest
        moved.sort(key=lambda trend: (_urgency(trend), trend.series.secondary))
        firsts = sorted((rest[0] for _, rest in self._groups.values()), key=_urgency)
        self.table.show([*moved, *firsts] if groups else self._outline.within)
        self.set_class(len(self.table.items) > MOST_UNSCROLLED, "long")
        self.refresh_bindings()

    @property
    def _group(self) -> Path | None:
        """The one under the cursor."""
        group = self._groups.get(_identify(self.table.current)) if self.table.current else None
        return group[0] if group else None

    @on(DataTable.RowSelected)
    def action_enter(self) -> None:
        if path := self._group:
            self._outline.enter(path)
            self._show_level()
            self.table.move_cursor(row=0)
        else:
            self.action_compare()

    def action_leave(self) -> None:
        left = self._outline.leave()
        self._show_level()
        for path, rest in self._groups.values():
            if path == left:
                self.table.show(self.table.items, rest[0])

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
            chief = trend.chief_step
            steps.highlighted = trend.shown_steps.index(chief) if chief else None
            self._plot(trend)
        self.refresh_bindings()

    def _plot(self, trend: Trend) -> None:
        panel = self.query_one("#trend")
        panel.border_title = plain(f"{trend.name} ({trend.series.better} is better)")
        panel.border_subtitle = plain(trend.series.machine)
        values: dict[float, float] = dict(enumerate(_values(trend), 1))
        position = {point.run.id: at for at, point in enumerate(trend.points, 1)}
        stepped: dict[str, dict[float, float]] = {}
        for shown in trend.shown_steps:
            at = position[shown.step.run.id]
            stepped.setdefault(shown.word, {})[at] = values[at]
        marks = [Points(word, points, *SIGNS[word]) for word, points in stepped.items()]
        self.query_one(PlotPane).show(
            [Points("value", values, "●", "blue", joined=True), *marks],
            "ratio" if trend.baseline else trend.series.unit,
            "commit" if trend.series.anchor else "run",
            rules=[(at - 0.5, mark.colour) for mark in marks for at in mark.values],
            names=[_point_name(trend, point.run) for point in trend.points],
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        trend = self.table.current
        steps = len(trend.shown_steps) if trend else 0
        needs = {"compare": steps > 0, "accept": steps > 0, "next_step": steps > 1}
        needs |= {"enter": self._group is not None, "leave": not self._outline.is_at_top}
        return (needs | {"site": bool(self.table.items)}).get(action, True)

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


def _identify(trend: Trend) -> tuple[str, ...]:
    return trend.series.name, trend.series.machine, trend.title


def _path(trend: Trend) -> Path:
    series = trend.series
    return repr((series.name, series.machine, series.benchmark)), series.case_label


def _urgency(trend: Trend) -> int:
    return STATES.index(trend.state)


def _values(trend: Trend) -> list[float]:
    """A ratio of 1.2 is plotted as 20%."""
    return [point.value - 1 if trend.baseline else point.value for point in trend.points]


def _point_name(trend: Trend, run: RunEntry) -> str:
    """A backfill's points are commits, many of which may share a day."""
    return run.revision if trend.series.anchor else when(run.date)[:10]


def _latest(trend: Trend) -> str:
    return trend.value(trend.points[-1].value)


def _step_size(trend: Trend) -> float | None:
    return trend.chief_step.step.relative if trend.chief_step else None


def _step(trend: Trend) -> str:
    return trend.chief_step.figures if trend.chief_step else ""


def _brief_step(trend: Trend) -> str:
    """An overhead keeps both levels: a share of it would read as points."""
    size = _step_size(trend)
    return _step(trend) if size is None or trend.baseline else f"{size:+.1%}"


def _sparkline(trend: Trend) -> Text:
    return plain(sparkline([point.value for point in trend.points], 20), "blue")


def _describe(trend: Trend, shown: ShownStep) -> Text:
    step = shown.step
    name = step.run.revision if trend.series.anchor else f"run {step.run.id}"
    run = place(when(step.run.date)[:10], step.run.label, name)
    return badge(shown.word) + plain(f" {shown.figures} at {run}\n  {'. '.join(shown.details)}")
