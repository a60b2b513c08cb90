"""A plan: all that a run will do, in a form that can be stored and needs no plugin to read."""

from typing import Any

from benchctl.model.base import Model
from benchctl.model.metrics import Metric
from benchctl_spec.resolved import Budget

#: Without `repeats`, budgets are looked at after these many, and the last is the most taken.
LOOKS = (5, 10, 20)
FEWEST_REPEATS = 3
ERROR_RATE = 0.05


class PlannedCase(Model):
    values: dict[str, Any] = {}
    label: str = ""
    #: By arm, the baseline first.
    params: dict[str, dict[str, Any]]
    #: By arm, the names of the metrics that it declares.
    metrics: dict[str, list[str]]
    #: An estimate for one repeat.
    seconds: float = 0.0


class PlannedBenchmark(Model):
    name: str
    description: str = ""
    scenario: str
    method: str = ""
    targets: dict[str, str] = {}
    metrics: list[Metric]
    settings: dict[str, str] = {}
    defaults: list[str] = []
    cases: list[PlannedCase]
    against: dict[str, str] = {}
    budgets: list[Budget] = []
    #: Repeat N of one arm was measured beside repeat N of the others.
    paired: bool = True
    #: The most repeats that are taken, and without a `time_limit` the exact number.
    repeats: int
    time_limit: float | None = None
    #: The repeat counts at which a case stops if its budgets are decided.
    looks: list[int] = []

    @property
    def confidence(self) -> float:
        """Each look gets an equal share of the error rate, so stopping early cannot raise it."""
        return 1 - ERROR_RATE / max(1, len(self.looks))

    def expected_repeats(self, seconds_each: float) -> int:
        if self.time_limit is None or seconds_each <= 0:
            return self.repeats
        return min(self.repeats, max(FEWEST_REPEATS, int(self.time_limit / seconds_each) + 1))

    @property
    def seconds(self) -> float:
        return sum(case.seconds * self.expected_repeats(case.seconds) for case in self.cases)


class Plan(Model):
    name: str
    description: str = ""
    #: Where the spec was, and what it said. Paths in parameters are relative to it.
    spec_path: str | None = None
    spec_text: str | None = None
    plugins: list[str] = []
    quick: bool = False
    seed: int | None = None
    command: str | None = None
    benchmarks: list[PlannedBenchmark]

    @property
    def seconds(self) -> float:
        """An estimate of the whole run."""
        return sum(benchmark.seconds for benchmark in self.benchmarks)
