"""Live: the run that is being measured."""

from functools import partial

from rich.console import Group
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid, VerticalScroll
from textual.widgets import RichLog, Static

from benchctl import PlannedBenchmark, rough_duration
from benchctl_reports.text import wording
from benchctl_reports.text.answers import answers
from benchctl_reports.text.wording import place
from benchctl_tui.measuring import CaseWatch, LiveRun
from benchctl_tui.messages import OpenRun, ResumeRun
from benchctl_tui.pages.page import Page
from benchctl_tui.text import MUTED, badge, explain, lines, muted, plain
from benchctl_tui.widgets import facts
from benchctl_tui.widgets.charts import Chart, Strip, colour_of, traces
from benchctl_tui.widgets.narrowing import narrowing

SCROLLBACK = 2000


class LivePage(Page):
    GUIDE = (
        "Samples shows each arm's samples in the order taken, on one scale. Beside it, each line "
        "is the interval after that many repeats: ┃ is the budget's limit, and ┊ is no change. "
        "A verdict is final only when the run ends. The plots are drawn between trials, and the "
        "run goes on while you look at other pages."
    )
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("enter", "open", "Open result", tooltip="Open the result so far"),
        Binding("c", "cancel", "Cancel", tooltip="Cancel the run; finished repeats are kept"),
        Binding("u", "resume", "Resume", tooltip="Resume the run"),
        Binding("m", "next_metric", "Metric", tooltip="Plot the next metric"),
    ]

    def body(self) -> ComposeResult:
        self._drawn: tuple[LiveRun, int, bool] | None = None
        self._status: tuple[LiveRun, str] | None = None
        self._metric: str | None = None
        yield Static(id="headline")
        yield Chart(id="progress")
        yield Static(id="doing")
        with Grid(id="watch"):
            yield Chart(id="samples", classes="panel")
            yield Chart(id="narrowing", classes="panel")
            with VerticalScroll(id="doubts", classes="panel") as doubts:
                doubts.border_title = "Caveats"
                yield Static(id="caveats")
            log = RichLog(max_lines=SCROLLBACK, min_width=0, wrap=True, id="log", classes="panel")
            log.border_title = "Logs"
            yield log

    def tick(self) -> None:
        super().tick()
        live = self.session.live
        if live is None:
            self.invite("Nothing is being measured.")
            return
        self.vacate(None)
        log = self.query_one(RichLog)
        if self._drawn is None or self._drawn[0] is not live:
            self._metric = None
            log.clear()
        if said := [live.logs.popleft() for _ in range(len(live.logs))]:
            told = (muted(f"{source}: ") + plain(facts.log_text(line)) for source, line in said)
            log.write(lines(told))
        if self._drawn != (state := (live, live.version, live.ended)):
            self._drawn = state
            self._show_case(live)
            self._show_doubts(live)
        self._show_progress(live)

    def _show_progress(self, live: LiveRun) -> None:
        status = live.status
        verdict = live.result.verdict if live.result and status == "complete" else None
        notes = place("quick" if live.plan and live.plan.quick else None, live.run_id)
        state = badge(status, "stopping" if live.cancelled and not live.ended else None)
        title = [badge(verdict) if verdict else state, plain(live.name, "bold"), muted(notes)]
        self.fill("#headline", Text("  ").join(title), layout=False)
        times = f"{live.share_done:4.0%}  {rough_duration(live.seconds)} spent"
        if live.plan and not live.ended and live.seconds_left is not None:
            times += f", {live.plan.roughly(live.seconds_left)} left"
        self.query_one("#progress", Chart).show(partial(_progress_bar, live.share_done, times))
        self.fill("#doing", _doing(live), layout=live.ended)
        if self._status != (live, status):
            self._status = live, status
            self.query_one("#doing").set_class(live.ended, "ended")
            self.refresh_bindings()

    def _show_case(self, live: LiveRun) -> None:
        samples, gauge = (self.query_one(name, Chart) for name in ("#samples", "#narrowing"))
        case, metrics = live.case, self._metrics()
        if case is None or live.plan is None or not metrics:
            samples.border_title, gauge.border_title = "Samples", "Interval"
            samples.say("No trial has finished." if live.ended else "Waiting for the first trial.")
            gauge.say("")
            return
        benchmark = _benchmark(live, case)
        metric = self._metric if self._metric in metrics else metrics[0]
        unit = next(known.unit for known in benchmark.metrics if known.name == metric)
        rows = case.looks[-1].rows if case.looks else []
        values = {row.arm: wording.value(row) for row in rows if row.metric == metric}
        arms = {arm: benchmark.labels.get(arm, arm) for arm in benchmark.cases[0].params}
        strips = [
            Strip(name, case.samples.get((metric, arm), []), colour_of(at), values.get(arm, ""))
            for at, (arm, name) in enumerate(arms.items())
        ]
        samples.border_title = plain(f"Samples: {place(metric, case.label)}")
        samples.show(partial(traces, strips, unit))
        title, draw = narrowing(list(case.looks), metric, arms, live.status == "complete")
        gauge.border_title = plain(title)
        gauge.show(draw)

    def _show_doubts(self, live: LiveRun) -> None:
        found = facts.doubts(live.result, list(live.problems))
        self.fill("#caveats", Group(*found) if found else muted("None so far."))

    def _metrics(self) -> list[str]:
        """Those of the current case that have samples; one with a budget on its overhead first."""
        live = self.session.live
        if live is None or live.case is None:
            return []
        benchmark, sampled = _benchmark(live, live.case), {m for m, _ in list(live.case.samples)}
        judged = {budget.metric for budget in benchmark.budgets if budget.max_overhead is not None}
        names = [m.name for m in benchmark.metrics if m.name in sampled and not m.hidden]
        return sorted(names, key=lambda name: name not in judged)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        live = self.session.live
        if live is None:
            return action not in ("open", "cancel", "resume", "next_metric")
        stored = live.run_id is not None or not live.ended
        resumable = stored and live.status in ("interrupted", "failed")
        return {"open": stored, "cancel": not live.ended, "resume": resumable}.get(action, True)

    def action_open(self) -> None:
        if self.session.live and self.session.live.run_id:
            self.post_message(OpenRun(self.session.live.run_id))

    def action_cancel(self) -> None:
        if self.session.live:
            self.session.live.cancel()
            self.tick()

    def action_resume(self) -> None:
        if (live := self.session.live) and live.run_id:
            self.post_message(ResumeRun(live.run_id, live.name))

    def action_next_metric(self) -> None:
        if (metrics := self._metrics()) and self.session.live:
            at = metrics.index(self._metric) if self._metric in metrics else 0
            self._metric = metrics[(at + 1) % len(metrics)]
            self._show_case(self.session.live)


def _benchmark(live: LiveRun, case: CaseWatch) -> PlannedBenchmark:
    assert live.plan
    return next(benchmark for benchmark in live.plan.benchmarks if benchmark.name == case.benchmark)


def _doing(live: LiveRun) -> Text:
    if live.error:
        return plain(explain(live.error), "red")
    if live.status == "interrupted":
        return plain("Cancelled. The finished repeats are kept; press u to resume.")
    if live.status == "failed" and live.problems:
        return plain(live.problems[0].message, "red")
    if live.ended and live.result:
        return facts.answer(answers(live.result), 0, 1)
    if trial := live.trial:
        planned = live.plan.benchmarks if live.plan else []
        labels = next((known.labels for known in planned if known.name == trial.benchmark), {})
        where = place(trial.benchmark, trial.case_label, trial.step(live.plan))
        arms = place(*(labels.get(arm, arm) for arm in trial.arms))
        return plain(f"{where}: {arms}" if arms else where)
    return plain("Connecting to the targets.")


def _progress_bar(share: float, times: str, width: int, height: int) -> Text:
    room = max(4, width - 38)
    done = round(share * room)
    return Text.assemble(("━" * done, "blue"), ("┄" * (room - done), MUTED), " ", times)
