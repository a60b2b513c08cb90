"""A spec after validation: every case expanded, every quantity in its base unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from pydantic import BaseModel


class MetricShape(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def unit(self) -> str: ...


class ScenarioShape(Protocol):
    """What validating a spec needs to know of a scenario."""

    @property
    def name(self) -> str: ...
    @property
    def description(self) -> str: ...
    @property
    def params(self) -> type[BaseModel]: ...
    @property
    def roles(self) -> Sequence[str]: ...
    @property
    def metrics(self) -> Sequence[MetricShape]: ...
    def metrics_for(self, params: Any) -> Sequence[MetricShape]: ...
    def files(self, params: Any) -> Sequence[str]: ...


@dataclass(frozen=True)
class Budget:
    """A limit on a metric. Exactly one of `min`, `max` and `max_overhead` is set."""

    metric: str
    min: float | None = None
    max: float | None = None
    max_overhead: float | None = None
    #: `max_overhead` and `warn` are shares of the baseline, not quantities in the metric's unit.
    relative: bool = False
    warn: float | None = None
    allowance: float | None = None
    arm: str | None = None
    stat: str | None = None
    advisory: bool = False
    #: Where a spec's arms have become cases, the one of them that it covers.
    case_arm: str | None = None


@dataclass(frozen=True)
class Headline:
    """A comparison that answers a benchmark's question. What it leaves open, the result decides."""

    metric: str | None = None
    arm: str | None = None
    against: str | None = None
    #: Swept values, as in `Case.values`. It covers every case that has them all.
    case: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    """One point of a benchmark's sweep, with the parameters of each arm."""

    #: The swept parameters as JSON values in base units: `{"rate": 1000.0}`.
    values: Mapping[str, Any]
    #: The same for people: `rate=1 kHz`. Empty without a sweep.
    label: str
    #: Each arm's whole parameters, the baseline first.
    arms: Mapping[str, BaseModel]


@dataclass(frozen=True)
class Benchmark:
    """One entry of a spec's `benchmarks`, validated and expanded."""

    name: str
    description: str
    scenario: str
    #: Role to target URL: the spec's `targets` overlaid with the benchmark's own.
    targets: Mapping[str, str]
    cases: Sequence[Case]
    against: Mapping[str, str]
    repeats: int | None
    #: Seconds per case after which no further repeat starts, where `repeats` is left out.
    time_limit: float | None
    budgets: Sequence[Budget]
    #: The half-width, as a share, at which a case ends.
    precision: float | None = None
    #: By metric, the statistic that replaces its own summary.
    stats: Mapping[str, str] = field(default_factory=dict)
    #: The seconds of a turn, for a scenario with roles.
    turns: float | None = None
    #: So many repeats are taken even past the time limit.
    min_repeats: int | None = None
    headline: Sequence[Headline] = ()
    #: What people read, by the name of an arm or a metric or by the text of a swept value.
    labels: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Project:
    """A spec's `project`: how a revision is made runnable."""

    build: str | None = None
    python_path: Sequence[str] = ()
    install: bool | None = None
    requirements: Sequence[str] = ()
    files: Sequence[str] = ()
    timeout: float = 3600.0


@dataclass(frozen=True)
class Spec:
    """A validated spec, with `--quick` and `--set` applied."""

    name: str
    description: str
    path: Path
    text: str
    overrides: Sequence[str]
    benchmarks: Sequence[Benchmark]
    project: Project | None = None
    #: Some parameter has the placeholder for the arm's own checkout.
    names_checkout: bool = False
