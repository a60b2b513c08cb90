"""What a history is made of. Plain data, cheap to import."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, Literal

WINDOW = 100
MIN_HISTORY = 5
MIN_CHANGE = 0.01


@dataclass(frozen=True, slots=True)
class RunEntry:
    """What the index knows of a run. A damaged one has a `problem`, and little else."""

    id: str
    name: str
    status: str
    date: datetime
    verdict: str | None = None
    quick: bool = False
    label: str | None = None
    source: str | None = None
    commit: str | None = None
    dirty: bool = False
    problem: str | None = None
    #: The rest is known of runs that built revisions. `purpose` is that of their project.
    subject: str | None = None
    purpose: str | None = None
    #: Of a backfilled commit, the number of its first-parent ancestors.
    depth: int = 0

    @property
    def order(self) -> tuple[datetime, int, str]:
        """Sorts runs by their dates, and commits of one second by their ancestry."""
        return self.date, self.depth, self.id

    @property
    def revision(self) -> str:
        """The commit, for people. Empty outside a repository."""
        dirty = "+dirty" if self.dirty else ""
        return self.commit[:10] + dirty if self.commit else ""


@dataclass(frozen=True, slots=True)
class Point:
    """A series' value in one run."""

    run: RunEntry
    value: float
    interval: tuple[float, float] | None = None
    repeats: tuple[float, ...] = ()
    accepted: bool = False


@dataclass(frozen=True)
class FactChange:
    """A fact of the environment that changed. None is a value that was not recorded."""

    fact: str
    before: Any
    after: Any
    roles: tuple[str, ...] = ()
    """Empty if it changed alike for every role."""

    def __str__(self) -> str:
        before, after = map(_fact_text, (self.before, self.after))
        if before == after:  # they differ in digits that were rounded off
            before, after = str(self.before), str(self.after)
        where = f" ({', '.join(self.roles)})" if self.roles else ""
        return f"{self.fact}{where} {before} → {after}"


@dataclass(frozen=True)
class Step:
    """A lasting change of level. `run` is the first run after it.

    Noise blurs the place of a small step: that first run is one of `earliest` to `latest`.
    `previous` is the last run surely before it, and `environment` compares that with `latest`.
    """

    run: RunEntry
    previous: RunEntry
    earliest: RunEntry
    latest: RunEntry
    before: float
    after: float
    relative: float | None
    change: Literal["better", "worse"]
    accepted: bool
    environment: tuple[FactChange, ...]
    commits: int | None = None
    """How many lie after `previous`, up to `latest`, if the repository is at hand."""
    bisect: str | None = None
    """The command that finds the commit, if there are several."""


@dataclass(frozen=True)
class Overhead:
    """An arm's value divided by its baseline's in the same run: 1.2 is 20% more."""

    baseline: str
    points: tuple[Point, ...]
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class HistorySeries:
    """One metric of one arm, on the same machines with the same parameters; oldest point first."""

    name: str
    benchmark: str
    case: dict[str, Any]
    case_label: str
    arm: str
    metric: str
    unit: str
    better: str
    machine: str
    params: dict[str, Any]
    points: tuple[Point, ...]
    steps: tuple[Step, ...] = ()
    overhead: Overhead | None = None
    secondary: bool = False
    variant: str = ""
    """The parameters that tell it from series that are otherwise the same, if there are any."""
    stat: str | None = None
    """The statistic that the spec chose, if it is not the metric's own."""
    anchor: str | None = None
    """Of a backfill, the fixed commit. Each value is a ratio to it, times its typical value."""
    case_texts: dict[str, str] = field(default_factory=dict)
    """The case's values as a user would type them."""
    labels: dict[str, str] = field(default_factory=dict)
    """Its benchmark's names for people, as of the newest run."""

    @property
    def measure(self) -> str:
        """`latency`, or `mean latency`"""
        return f"{self.stat} {self.metric}" if self.stat else self.metric

    @property
    def title(self) -> str:
        parts = (self.benchmark, self.case_label, self.arm, self.measure)
        title = " / ".join(part for part in parts if part)
        return f"{title} ({self.variant})" if self.variant else title


@dataclass(frozen=True)
class History:
    """The series of a store's recent runs."""

    #: A series needs so many earlier runs before its newest can be judged.
    MIN_RUNS: ClassVar[int] = MIN_HISTORY

    series: tuple[HistorySeries, ...]
    newest: tuple[RunEntry, ...] = ()
    """The newest included run of each spec."""
    left_out: tuple[RunEntry, ...] = ()
    """The newest run of each spec, where it is left out for being quick or unfinished."""
    warnings: tuple[str, ...] = ()
    """One for each damaged run, and for each spec whose commits go backwards."""


@dataclass(frozen=True)
class HistoryFinding:
    """The newest point of a series, or of its overhead, against the points before it."""

    series: HistorySeries
    of_overhead: bool
    point: Point
    outcome: Literal["regression", "ok", "accepted", "too-short"]
    earlier: int
    expected: float | None = None
    limit: float | None = None
    """The worst value that the noise between runs explains."""

    @property
    def relative(self) -> float | None:
        return None if self.expected is None else relative_change(self.expected, self.point.value)


@dataclass(frozen=True)
class Check:
    """The findings on the newest run of each spec."""

    findings: tuple[HistoryFinding, ...]

    @property
    def regressions(self) -> tuple[HistoryFinding, ...]:
        return tuple(finding for finding in self.findings if finding.outcome == "regression")

    @property
    def too_short(self) -> tuple[HistoryFinding, ...]:
        return tuple(finding for finding in self.findings if finding.outcome == "too-short")


def _fact_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "none" if value is None else str(value)


def relative_change(before: float, after: float) -> float | None:
    return (after - before) / abs(before) if before else None
