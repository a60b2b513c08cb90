"""The result of a run, as `--json` prints it and every view shows it. Numbers are in base units."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from benchctl.model import upgrades
from benchctl.model.base import FORMAT, Model
from benchctl.model.metrics import Better, Metric, Unit
from benchctl.model.revisions import Purpose, Revision
from benchctl.model.suites import SuiteNotice
from benchctl_spec.resolved import Headline

Verdict = Literal["pass", "warn", "inconclusive", "fail"]
Status = Literal["running", "complete", "interrupted", "failed"]
Change = Literal["same", "better", "worse", "unclear"]
#: An end is None where it is unbounded.
Interval = tuple[float | None, float | None]
Facts = dict[str, Any]

WORST_FIRST: tuple[Verdict, ...] = ("fail", "inconclusive", "warn", "pass")


def worst(verdicts: Iterable[Verdict]) -> Verdict | None:
    return min(verdicts, key=WORST_FIRST.index, default=None)


class Samples(Model):
    n: int
    median: float | None = None
    mean: float | None = None
    p95: float | None = None
    p99: float | None = None
    stdev: float | None = None
    cov: float | None = None
    min: float | None = None
    max: float | None = None


class Comparison(Model):
    baseline: str
    paired: bool
    change: Change = "unclear"
    difference: float | None = None
    difference_interval: Interval | None = None
    relative: float | None = None
    relative_interval: Interval | None = None
    t: float | None = None
    p: float | None = None
    #: The p of `relative`. Holm's correction makes `p_adjusted` of it, or of `p` if it is None.
    p_relative: float | None = None
    p_adjusted: float | None = None
    cohens_d: float | None = None
    #: The rest is set by `compare`: the run compared with, and how many times better this one is.
    run: str | None = None
    speedup: float | None = None
    speedup_interval: Interval | None = None
    regression: bool = False
    #: The share by which `compare` widened the interval, for the noise between runs.
    between_runs: float | None = None
    #: Why this arm's cost, or the other's, may be understated. See `Caveat.doubt`.
    doubt: str | None = None
    baseline_doubt: str | None = None


class Counts(Model):
    hits: int
    total: int


class Basis(Model):
    """The calls that a timed row rests on. A cost that comes more rarely was not seen."""

    calls: int
    seconds: float
    #: Blocks that were taken again, because another process had taken the core.
    retaken: int = 0
    #: The longest sustained stretch in one process.
    stretch_calls: int = 0
    stretch_seconds: float = 0.0


class Row(Model):
    benchmark: str
    case: dict[str, Any]
    case_label: str = ""
    #: The case's values as a user would type them: `1 kHz` where `case` has 1000.0.
    case_texts: dict[str, str] = {}
    arm: str
    metric: str
    unit: Unit
    better: Better
    stat: str = "median"
    value: float | None
    interval: Interval | None
    confidence: float = 0.95
    #: Its intervals and p-values are those of the confidence sequence, not of a fixed count.
    sequential: bool = False
    repeats: list[float | None]
    samples: Samples
    versus: Comparison | None = None
    contrasts: list[Comparison] = []
    counts: Counts | None = None
    #: Each sample is the average of a block of calls, so `samples` has not the tails of a call.
    batched: bool = False
    exact: bool = False
    #: The value is only a lower bound, or rests on `assumption`; the interval shows how far.
    bounded: bool = False
    assumption: str | None = None
    #: A systematic error, included in the interval.
    uncertainty: float | None = None
    derived: bool = False
    secondary: bool = False
    #: Its figures come from sustained stretches, with which short blocks disagreed.
    sustained: bool = False
    basis: Basis | None = None
    #: Why its cost may be understated. See `Caveat.doubt`.
    doubt: str | None = None
    #: The seconds that a fixed workload took on its machines meanwhile.
    reference: float | None = None
    #: Set by `compare`.
    run: str | None = None

    @model_validator(mode="after")
    def _upgrade(self) -> Self:
        self.case_texts = self.case_texts or upgrades.case_texts(self.case, self.case_label)
        return self


class BudgetResult(Model):
    benchmark: str
    case: dict[str, Any]
    case_label: str = ""
    arm: str
    metric: str
    stat: str
    limit: dict[str, float]
    #: The unit of `value`, `interval` and the limit: `ratio` for a relative overhead.
    unit: Unit
    #: For `max_overhead`, positive is worse, whichever way the metric runs.
    value: float | None = None
    interval: Interval | None = None
    verdict: Verdict
    by_allowance: bool = False
    advisory: bool = False
    #: An overhead in `difference_unit`, which is also the unit of an allowance.
    difference: float | None = None
    difference_interval: Interval | None = None
    difference_unit: Unit | None = None
    #: The comparison with the baseline by `stat`, where the rows have another statistic.
    versus: Comparison | None = None
    #: Why the verdict is what it is, where the figures do not say.
    reason: str | None = None
    #: Set for the reasons that a view may leave out, because it shows them otherwise.
    reason_code: Literal["one-repeat", "spans-limit"] | None = None
    #: What the verdict rests on, if that is the reason.
    assumption: str | None = None
    #: What kept the figures from deciding it. See `Caveat.doubt`.
    doubt: str | None = None

    @model_validator(mode="after")
    def _upgrade(self, info: ValidationInfo) -> Self:
        if self.reason and info.mode == "json" and "reason_code" not in self.model_fields_set:
            vars(self).update(upgrades.reason_fields(self.reason))
        return self


class Caveat(Model):
    code: str
    message: str
    remedy: str
    benchmark: str | None = None
    case: dict[str, Any] | None = None
    case_label: str | None = None
    arm: str | None = None
    #: Set by `compare`, on the caveats that it carries over from a run.
    run: str | None = None
    #: A few words for the headline, if the arm's cost may be understated. It then cannot pass or
    #: be called better. Without an arm, that holds for every arm.
    doubt: str | None = None
    #: The one metric that the doubt is about. Without one, it is about all.
    metric: str | None = None
    #: It bears on the values alone, and not on how the arms compare.
    values_only: bool = False
    #: How bad it is, on a scale of its code's own. Where caveats are merged, the worst is quoted.
    size: float = 0.0


class Quantity(Model):
    """A number in a table. Views choose its digits, and write `mark` after it."""

    value: float | None
    unit: Unit
    interval: Interval | None = None
    mark: str = ""


class Table(Model):
    """A scenario's own table, which every view shows."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Quantity | None]]
    note: str = ""
    benchmark: str | None = None

    @field_validator("rows", mode="before")
    @classmethod
    def _has_no_bare_number(cls, rows: Any) -> Any:
        rows = [list(row) if isinstance(row, tuple) else row for row in rows]
        for cell in (cell for row in rows if isinstance(row, list) for cell in row):
            if isinstance(cell, Real):
                raise ValueError(f"the cell {cell} has no unit: write Quantity(value=, unit=)")
        return rows


Finding = Caveat | Table | BudgetResult


class Problem(Model):
    """Something that could not be measured."""

    message: str
    remedy: str = ""
    benchmark: str | None = None
    case_label: str | None = None
    arm: str | None = None


class Link(Model):
    roles: tuple[str, str]
    kind: str
    speed: float | None = None
    round_trip: float | None = None
    addresses: tuple[str, str] | None = None


class Git(Model):
    commit: str | None = None
    dirty: bool | None = None


class CaseInfo(Model):
    values: dict[str, Any]
    label: str
    #: By arm, the baseline first.
    params: dict[str, dict[str, Any]]
    #: By arm, what its trials noted: the last value of each key.
    notes: dict[str, dict[str, Any]] = {}
    #: By arm and name, where its Python packages were loaded from.
    loaded: dict[str, dict[str, str]] = {}
    #: The packages and programs that every arm was seen to load from its own revision.
    proven: list[str] = []


class BenchmarkInfo(Model):
    name: str
    description: str = ""
    scenario: str
    method: str = ""
    #: Equal for two runs if they used the same machines.
    machine: str = ""
    targets: dict[str, str] = {}
    links: list[Link] = []
    metrics: list[Metric] = []
    #: The parameters that all trials share, as a user would type them.
    settings: dict[str, str] = {}
    #: Those of them that were left at the scenario's default.
    defaults: list[str] = []
    #: By metric, the statistic that the spec chose.
    stats: dict[str, str] = {}
    #: The stopping rule in words, unless the number of repeats was given.
    stopping: str | None = None
    #: The seconds of a turn, if the arms of any case took turns.
    turns: float | None = None
    cases: list[CaseInfo] = []
    #: By arm, the parameters in which the arms differ, as a user would type them.
    arm_settings: dict[str, dict[str, str]] = {}
    headline: list[Headline] = []
    #: What people read, by the name of an arm or a metric or by the text of a swept value.
    labels: dict[str, str] = {}
    #: Of a suite, the benchmarks that are new, gone, skipped and the like.
    notices: list[SuiteNotice] = []


class ComparedRun(Model):
    id: str
    name: str
    label: str | None = None
    date: str


class Difference(Model):
    """A fact of the environment that is not the same in all compared runs."""

    role: str
    fact: str
    #: One per run, in their order.
    values: list[Any]


class Result(Model):
    format: int = FORMAT
    id: str
    name: str
    description: str = ""
    label: str | None = None
    #: ISO 8601, in UTC.
    date: str
    status: Status
    quick: bool = False
    verdict: Verdict | None = None
    seed: int | None = None
    git: Git = Git.model_construct()
    #: By arm, if revisions were measured. Where there is only `change`, every arm has that.
    revisions: dict[str, Revision] = {}
    #: Why it has revisions.
    purpose: Purpose | None = None
    #: The importer that read these numbers, if benchctl did not measure them.
    source: str | None = None
    #: The command line that measures this again.
    command: str | None = None
    benchctl: str = ""
    environment: dict[str, Facts] = {}
    benchmarks: list[BenchmarkInfo] = []
    results: list[Row] = []
    budgets: list[BudgetResult] = []
    caveats: list[Caveat] = []
    tables: list[Table] = []
    problems: list[Problem] = []
    #: Set by `compare`.
    runs: list[ComparedRun] = []
    differences: list[Difference] = []

    def rows(self, **fields: Any) -> list[Row]:
        """The rows that have these fields."""
        return [r for r in self.results if all(getattr(r, k) == v for k, v in fields.items())]

    def row(self, **fields: Any) -> Row:
        """The one row that has these fields: `result.row(arm="sealed", metric="latency")`."""
        rows = self.rows(**fields)
        if len(rows) != 1:
            keys = ("benchmark", "case", "arm", "metric", "run")
            seen = {
                k: dict.fromkeys(str(getattr(r, k)) for r in rows or self.results) for k in keys
            }
            open_ = (f"{k}: {', '.join(v)}" for k, v in seen.items() if len(v) > 1 or k in fields)
            raise LookupError(f"{len(rows)} rows have {fields}. Choose by {'; '.join(open_)}")
        return rows[0]

    def chose_stat(self, row: Row) -> bool:
        """Whether the spec gave the row another statistic than its metric's own."""
        return any(
            info.stats.get(row.metric) == row.stat != metric.summary
            for info in self.benchmarks
            for metric in info.metrics
            if info.stats and (info.name, metric.name) == (row.benchmark, row.metric)
        )

    def __repr__(self) -> str:
        return f"<Result {self.id} of {self.name}: {self.status}, verdict {self.verdict}>"

    def __str__(self) -> str:
        return repr(self)
