"""A history arranged for people: a series and its overhead alike, each with its steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from benchctl import History, HistoryFinding, HistorySeries, Point, Step, format_quantity


@dataclass(frozen=True)
class ShownStep:
    """A step in words; or the newest run, where it has regressed but is too new to make a step."""

    step: Step
    #: `better`, `worse`, `accepted` or `regression`.
    word: str
    details: Sequence[str]


@dataclass(frozen=True)
class Trend:
    """One line of a history: a series' values, or their ratios to its baseline's."""

    series: HistorySeries
    #: Set if these are the ratios.
    baseline: str | None
    points: Sequence[Point]
    steps: Sequence[Step]
    #: What the check made of the newest run.
    finding: HistoryFinding | None

    @property
    def title(self) -> str:
        return self.series.title + (f", against {self.baseline}" if self.baseline else "")

    @property
    def state(self) -> str:
        """`regression`, or else the word of the latest step; `steady` or `too short` if none."""
        if self.finding and self.finding.outcome == "regression":
            return "regression"
        if self.steps:
            return _word(self.steps[-1])
        return "steady" if len(self.points) > History.MIN_RUNS else "too short"

    @cached_property
    def shown_steps(self) -> list[ShownStep]:
        shown = [ShownStep(step, _word(step), list(_details(step))) for step in self.steps]
        if self.state == "regression" and not (shown and shown[-1].word == "worse"):
            assert self.finding and self.finding.expected is not None
            *_, previous, newest = self.points
            runs = newest.run, previous.run, newest.run, newest.run
            figures = self.finding.expected, newest.value, self.finding.relative
            detail = "the newest run is beyond the noise between the earlier ones"
            shown.append(ShownStep(Step(*runs, *figures, "worse", False, ()), self.state, [detail]))
        return shown

    def value(self, value: float) -> str:
        """`1.5 ms`; a ratio of 1.2 is `+20.0%`."""
        return f"{value - 1:+z.1%}" if self.baseline else format_quantity(value, self.series.unit)

    def change(self, before: float, after: float, relative: float | None) -> str:
        """`1 s → 1.2 s (+20.0%)`"""
        text = f"{self.value(before)} → {self.value(after)}"
        return text if relative is None or self.baseline else f"{text} ({relative:+.1%})"


def trends_of(
    all_series: Sequence[HistorySeries], findings: Sequence[HistoryFinding] = ()
) -> Iterator[Trend]:
    found = {(id(finding.series), finding.of_overhead): finding for finding in findings}
    for series in all_series:
        yield Trend(series, None, series.points, series.steps, found.get((id(series), False)))
        if overhead := series.overhead:
            finding = found.get((id(series), True))
            yield Trend(series, overhead.baseline, overhead.points, overhead.steps, finding)


def _word(step: Step) -> str:
    return "accepted" if step.accepted and step.change == "worse" else step.change


def _details(step: Step) -> Iterator[str]:
    if step.earliest != step.latest:
        yield f"noise blurs its place: between runs {step.earliest.id} and {step.latest.id}"
    before, after = step.previous.commit, step.latest.commit
    if before and after and before != after:
        if step.commits == 1:
            yield f"commit: {after[:10]} {step.latest.subject or ''}".strip()
        elif step.commits == 0:
            yield f"the code went back, from {before[:10]} to {after[:10]}"
        else:
            yield f"commits: {before[:10]}..{after[:10]}"
    if step.bisect:
        yield f"to find the commit: {step.bisect}"
    yield f"environment: {'; '.join(map(str, step.environment)) or 'no change recorded'}"
