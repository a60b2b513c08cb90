"""The history, arranged for the page: a series and its overhead alike, regressions first."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchctl import (
    History,
    HistoryFinding,
    HistorySeries,
    Point,
    RunEntry,
    Step,
    Store,
    check_history,
    format_quantity,
    load_history,
)
from benchctl_tui.text import place

WORST_FIRST = ("regression", "worse", "accepted", "better", "steady", "too short")


@dataclass(frozen=True)
class ShownStep:
    """A step; or the newest run, where it has regressed but is too new to make a step."""

    word: str
    run: RunEntry
    #: Runs surely before and after it.
    around: tuple[RunEntry, RunEntry]
    before: float
    after: float
    relative: float | None
    detail: str


@dataclass(frozen=True)
class Trend:
    series: HistorySeries
    #: Set if this is the series' overhead.
    baseline: str | None
    points: Sequence[Point]
    shifts: Sequence[ShownStep]
    state: str

    @property
    def title(self) -> str:
        series = self.series
        title = place(
            series.benchmark, series.case_label, series.arm, series.metric, series.variant
        )
        return f"{title} vs {self.baseline}" if self.baseline else title

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.series.name, self.series.machine, self.title

    @property
    def unit(self) -> str:
        return "ratio" if self.baseline else self.series.unit

    @property
    def values(self) -> list[float]:
        """An overhead of 1.2 is shown as 20%."""
        return [point.value - bool(self.baseline) for point in self.points]

    def value(self, value: float) -> str:
        return f"{value - 1:+z.1%}" if self.baseline else format_quantity(value, self.unit)

    def change(self, shift: ShownStep) -> str:
        text = f"{self.value(shift.before)} → {self.value(shift.after)}"
        return (
            text if shift.relative is None or self.baseline else f"{text} ({shift.relative:+.1%})"
        )


def load_trends(store: Store, quick: bool) -> tuple[list[Trend], Sequence[str]]:
    """The trends, and warnings."""
    found = load_history(store, quick=quick)
    findings = {(id(f.series), f.of_overhead): f for f in check_history(found).findings}
    trends = []
    for series in found.series:
        trends.append(
            _trend(series, None, series.points, series.steps, findings.get((id(series), False)))
        )
        if overhead := series.overhead:
            finding = findings.get((id(series), True))
            trends.append(
                _trend(series, overhead.baseline, overhead.points, overhead.steps, finding)
            )
    trends.sort(key=lambda trend: (WORST_FIRST.index(trend.state), trend.series.secondary))
    return [trend for trend in trends if trend.points], found.warnings


def _trend(
    series: HistorySeries,
    baseline: str | None,
    points: Sequence[Point],
    steps: Sequence[Step],
    finding: HistoryFinding | None,
) -> Trend:
    shifts = [_of_step(step) for step in steps]
    state = shifts[-1].word if shifts else "steady"
    if not shifts and len(points) <= History.MIN_RUNS:
        state = "too short"
    if finding and finding.outcome == "regression" and finding.expected is not None:
        if state != "worse":
            run, figures = finding.point.run, (finding.expected, finding.point.value)
            detail = "the newest run is beyond the noise between the earlier ones"
            around = points[-2].run, run
            shifts.append(ShownStep("regression", run, around, *figures, finding.relative, detail))
        state = "regression"
    return Trend(series, baseline, points, shifts, state)


def _of_step(step: Step) -> ShownStep:
    word = "accepted" if step.accepted and step.change == "worse" else step.change
    details = [f"environment: {'; '.join(map(str, step.environment)) or 'no change recorded'}"]
    if step.previous.commit and step.latest.commit and step.previous.commit != step.latest.commit:
        details.append(f"commits {step.previous.commit[:10]}..{step.latest.commit[:10]}")
    if step.earliest != step.latest:
        details.append(f"noise blurs its place: from {step.earliest.id} to {step.latest.id}")
    around = step.previous, step.latest
    return ShownStep(
        word, step.run, around, step.before, step.after, step.relative, ". ".join(details)
    )
