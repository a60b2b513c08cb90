"""A plan: all that a run will do, in a form that can be stored and needs no plugin to read."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, Self

from benchctl.model.base import Model
from benchctl.model.metrics import Metric
from benchctl.model.revisions import PlannedProject
from benchctl.model.stopping import FEWEST_REPEATS, StoppingRule
from benchctl.model.suites import SuiteNotice
from benchctl.text import rough_duration
from benchctl_spec.resolved import Budget, Headline


class SharedTrials(Model):
    """The case whose trials another case takes, and what their metrics are multiplied by."""

    label: str
    #: By arm and metric.
    factors: dict[str, dict[str, float]]


class PlannedCase(Model):
    """One point of a sweep, with the parameters of each arm."""

    values: dict[str, Any] = {}
    label: str = ""
    #: The values as a user would type them.
    texts: dict[str, str] = {}
    #: By arm, the baseline first.
    params: dict[str, dict[str, Any]]
    #: By arm, the names of the metrics that it declares.
    metrics: dict[str, list[str]]
    #: An estimate for one repeat.
    seconds: float = 0.0
    #: The seconds of each arm's sustained stretch. None if short blocks are not to be checked.
    stretch: float | None = None
    #: The seconds of a turn, if its arms have roles and take turns.
    turns: float | None = None
    #: It is a suite's benchmark that turned out not to run in some arm, and nothing failed.
    skipped: bool = False
    #: Set if it is not measured itself.
    shares: SharedTrials | None = None


class PlannedBenchmark(Model):
    """One entry of a spec, with its cases expanded and its targets chosen."""

    name: str
    description: str = ""
    scenario: str
    method: str = ""
    targets: dict[str, str] = {}
    metrics: list[Metric]
    settings: dict[str, str] = {}
    defaults: list[str] = []
    arm_settings: dict[str, dict[str, str]] = {}
    cases: list[PlannedCase]
    against: dict[str, str] = {}
    budgets: list[Budget] = []
    headline: list[Headline] = []
    labels: dict[str, str] = {}
    #: Repeat N of one arm was measured beside repeat N of the others.
    paired: bool = True
    #: The seconds of a turn, as asked for. A case's parameters may rule turns out.
    turns: float | None = None
    #: By metric, the statistic that replaces its own summary.
    stats: dict[str, str] = {}
    #: Its cases are found on the target. Once they are, `templates` has those of the spec.
    suite: bool = False
    templates: list[PlannedCase] = []
    notices: list[SuiteNotice] = []
    #: The rest are the fields of `stopping`.
    repeats: int
    time_limit: float | None = None
    looks: list[int] = []
    until_decided: bool = False
    precision: float | None = None
    extended: bool = False
    resolution: float | None = None
    leeway: float | None = None
    min_repeats: int = FEWEST_REPEATS

    @property
    def stopping(self) -> StoppingRule:
        return StoppingRule(**{f.name: getattr(self, f.name) for f in fields(StoppingRule)})

    def with_stopping(self, rule: StoppingRule) -> Self:
        return self.model_copy(update=asdict(rule) | {"looks": list(rule.looks)})

    def contrasted_with(self, arm: str) -> list[str]:
        """The arms that the spec sets this one against, by `against` or in its headline."""
        baseline = next(iter(self.cases[0].params))
        told = (h.against for h in self.headline if h.arm == arm and h.against != baseline)
        return list(dict.fromkeys(filter(None, (self.against.get(arm), *told))))

    @property
    def turns_taken(self) -> float | None:
        """The seconds of a turn, unless every case rules turns out."""
        return next((case.turns for case in self.cases if case.turns), None)

    @property
    def confidence(self) -> float:
        return self.stopping.confidence

    @property
    def seconds(self) -> float:
        cases = [case for case in self.cases if not case.shares]
        repeats = sum(c.seconds * self.stopping.expected_repeats(c.seconds) for c in cases)
        return repeats + sum((case.stretch or 0) * len(case.params) for case in cases)

    @property
    def duration(self) -> str:
        """`about 20 s`, or `up to 60 s` if a case may stop early."""
        return _duration(self.seconds, self.stopping.sequential)


class Plan(Model):
    """All that a run will do."""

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
    #: Set if it measures revisions, and not whatever is installed.
    project: PlannedProject | None = None
    #: How many of its values have a secret masked. None until that has been looked for.
    masked: int | None = None
    #: The secrets, and by name and masked value the true one. Neither is ever part of its JSON.
    _masks: dict[str, str] = {}
    _true_values: dict[str, Any] = {}

    @property
    def is_one_line(self) -> bool:
        """Whether `benchctl time` made it, so that its spec has no file."""
        return (self.command or "").startswith("benchctl time ")

    @property
    def folder(self) -> Path:
        return Path(self.spec_path or "spec").parent

    @property
    def seconds(self) -> float:
        """An estimate of the whole run, if no case stops early."""
        return sum(benchmark.seconds for benchmark in self.benchmarks)

    @property
    def duration(self) -> str:
        return self.roughly(self.seconds)

    def roughly(self, seconds: float) -> str:
        """A forecast for this run in words: `about 20 s`, or `up to 60 s` if it may stop early."""
        return _duration(seconds, any(b.stopping.sequential for b in self.benchmarks))


def _duration(seconds: float, is_most: bool) -> str:
    return f"{'up to' if is_most else 'about'} {rough_duration(seconds)}"
