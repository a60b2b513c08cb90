"""A history arranged for people: a series and its overhead alike, each with its steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from benchctl import History, HistoryFinding, HistorySeries, Point, Step
from benchctl_reports.text import numbers
from benchctl_reports.text.wording import case_name, place

#: From the most pressing to the least.
STATES = ("regression", "worse", "accepted", "recovered", "better", "steady", "too short")
#: A step is recovered from once less than this share of it is left.
RECOVERED = 0.25


@dataclass(frozen=True)
class ShownStep:
    """A step in words; or the newest run, where it has regressed but is too new to make a step."""

    step: Step
    #: `better`, `worse`, `accepted`, `recovered` or `regression`.
    word: str
    #: `200 ms → 240 ms (+20.0%)`, or for an overhead `+30% → +49%`
    figures: str
    details: Sequence[str]

    @property
    def stands(self) -> bool:
        """Whether it is a change for the worse that nobody has mended or accepted."""
        return self.word in ("worse", "regression")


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

    def label(self, name: str) -> str:
        """What people call an arm, a metric or a swept value."""
        return self.series.labels.get(name, name)

    @property
    def case(self) -> str:
        texts = {name: self.label(text) for name, text in self.series.case_texts.items()}
        return case_name(texts)

    @property
    def measure(self) -> str:
        """`latency`, or `mean latency`"""
        return " ".join(filter(None, (self.series.stat, self.label(self.series.metric))))

    @property
    def name(self) -> str:
        """For people: `stream: size=1 kB, sealed, latency against plain`."""
        series = self.series
        arm = None if series.anchor else self.label(series.arm)  # a backfill's is always `change`
        against = f" against {self.label(self.baseline)}" if self.baseline else ""
        subject = place(self.case, arm, self.measure + against, series.variant)
        return f"{series.benchmark}: {subject}"

    @property
    def chief_step(self) -> ShownStep | None:
        """The latest that stands, or else the latest."""
        standing = [shown for shown in self.shown_steps if shown.stands]
        return next(reversed(standing or self.shown_steps), None)

    @property
    def state(self) -> str:
        """`regression`, or else the word of the chief step; `steady` or `too short` if none."""
        if self.finding and self.finding.outcome == "regression":
            return "regression"
        if self.chief_step:
            return self.chief_step.word
        return "steady" if len(self.points) > History.MIN_RUNS else "too short"

    @cached_property
    def shown_steps(self) -> list[ShownStep]:
        shown = [self._shown(step, self._word(step), list(_details(step))) for step in self.steps]
        if (before := self._level_left(shown[-1] if shown else None)) is not None:
            *_, previous, newest = self.points
            runs = newest.run, previous.run, newest.run, newest.run
            relative = (newest.value - before) / abs(before) if before else None
            step = Step(*runs, before, newest.value, relative, "worse", False, ())
            detail = "the newest run is beyond the noise between the earlier ones"
            shown.append(self._shown(step, "regression", [detail]))
        return shown

    def _shown(self, step: Step, word: str, details: Sequence[str]) -> ShownStep:
        return ShownStep(step, word, self.change(step.before, step.after, step.relative), details)

    def _level_left(self, last: ShownStep | None) -> float | None:
        """The level from which the newest run has regressed, unless the last step tells of it."""
        finding = self.finding
        if not finding or finding.outcome != "regression":
            return None
        assert finding.expected is not None and finding.limit is not None
        if not last or last.word != "worse":
            return finding.expected
        level = last.step.after
        noise = abs(finding.limit - finding.expected) * abs(level / (finding.expected or 1) or 1)
        loss = (finding.point.value - level) * (-1 if self.series.better == "higher" else 1)
        return level if loss > noise else None

    def _word(self, step: Step) -> str:
        if step.change == "better":
            return "better"
        if step.accepted:
            return "accepted"
        later = self.steps[self.steps.index(step) + 1 :]
        left = ((other.after - step.before) / (step.after - step.before) for other in later)
        return "recovered" if any(share < RECOVERED for share in left) else "worse"

    def value(self, value: float) -> str:
        """`1.5 ms`; a ratio of 1.2 is `+20%`."""
        if self.baseline:
            return _overhead(value, abs(value - 1) < 0.1)
        return numbers.estimate(value, None, self.series.unit)

    def change(self, before: float, after: float, relative: float | None) -> str:
        """`1 s → 1.2 s (+20.0%)`, or of an overhead `+30% → +49%`"""
        if self.baseline:
            is_fine = abs(after - before) < 0.05
            return f"{_overhead(before, is_fine)} → {_overhead(after, is_fine)}"
        text = f"{self.value(before)} → {self.value(after)}"
        return text if relative is None else f"{text} ({relative:+.1%})"


def trends_of(
    all_series: Sequence[HistorySeries], findings: Sequence[HistoryFinding] = ()
) -> Iterator[Trend]:
    found = {(id(finding.series), finding.of_overhead): finding for finding in findings}
    for series in all_series:
        yield Trend(series, None, series.points, series.steps, found.get((id(series), False)))
        if overhead := series.overhead:
            finding = found.get((id(series), True))
            yield Trend(series, overhead.baseline, overhead.points, overhead.steps, finding)


def _overhead(ratio: float, is_fine: bool) -> str:
    return f"{ratio - 1:+z.{1 if is_fine else 0}%}"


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
