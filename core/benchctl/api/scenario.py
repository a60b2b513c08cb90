"""The declaration half of a scenario, which the controller loads."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import not_
from typing import TYPE_CHECKING, Any, ClassVar, Literal, final

from pydantic import Field

from benchctl.api.requirement import Requirement
from benchctl.model.metrics import Metric
from benchctl_spec.fields import Duration, ParamInfo, Params, Ratio, describe_params, format_param

if TYPE_CHECKING:
    from benchctl.analysis.case import BenchmarkView, CaseView, Derived
    from benchctl.api.target import Diagnosis, Target
    from benchctl.model.results import Caveat, Finding, Table


@dataclass(frozen=True)
class Process:
    """How a role's worker is started. Timed arms share a process only if these are equal."""

    #: An interpreter on the target: a name on its PATH, or a path relative to the spec.
    python: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    #: Anything else that must keep arms apart, such as a library that can be loaded only once.
    key: str = ""
    #: It shares its process with no other arm.
    alone: bool = False


class Scenario:
    """A kind of experiment. Its measuring module has one function per role, named after it.

    The docstring's first paragraph describes the scenario; the rest is its method, for reports.
    """

    name: ClassVar[str]
    params: type[Params] = Params
    #: The main metric comes first.
    metrics: Sequence[Metric] = ()
    roles: Sequence[str] = ("main",)
    #: The roles that may be put on a device target.
    device_roles: Sequence[str] = ()
    #: The dotted name of the measuring module, which the controller never imports.
    module: str
    requirements: Sequence[Requirement] = ()
    #: Every role loops over `trial.turns()`, so a benchmark may set `turns`.
    takes_turns: bool = False

    @property
    def description(self) -> str:
        return self._paragraphs()[0]

    @property
    def method(self) -> str:
        return "\n\n".join(self._paragraphs()[1:])

    @final
    def describe_params(self) -> list[ParamInfo]:
        return describe_params(self.params)

    @final
    def format_param(self, name: str, value: Any) -> str:
        """A parameter's value, the way `--set` takes it."""
        return format_param(self.params, name, value)

    def metrics_for(self, params: Any) -> Sequence[Metric]:
        return self.metrics

    def requirements_for(self, params: Any) -> Sequence[Requirement]:
        return self.requirements

    def multipliers(self, params: Any) -> Mapping[str, str]:
        """Parameters above 0 that do nothing but multiply a metric, each with that metric.

        Cases that differ only in them are measured once.
        """
        return {}

    def files(self, params: Any) -> Sequence[str]:
        """The paths that these parameters name. Relative ones travel to a remote target."""
        return ()

    def borrows(self, params: Any) -> Sequence[str]:
        """Other measuring modules that this one imports, which must travel with it."""
        return ()

    def process(self, params: Any, role: str) -> Process:
        return Process()

    def server(self, params: Any) -> str | None:
        """Names the server that the arm needs throughout a repeat. Equal names share one.

        The measuring module's `server(trial)` starts it, in a worker of its own.
        """
        return None

    def address(self, params: Any, role: str) -> str | None:
        """Where the other roles should reach this one, if the user has chosen."""
        return None

    def check_target(self, params: Any, role: str, target: "Target") -> None:
        """Raises `UsageError` if the role cannot run there, before anything is measured."""

    def interleaves(self, params: Any, on_device: bool) -> bool:
        """Whether the module's `operation` goes to the timing engine, or each role runs its own."""
        return False

    def seconds(self, params: Any) -> float:
        """About how long a trial takes."""
        return 1.0

    def seconds_in_turns(self, params: Any) -> float | None:
        """About how long a trial's turns and stretch take; None if these parameters allow none."""
        return 2 * self.seconds(params)

    def deadline(self, params: Any) -> float:
        """The seconds after which a trial is given up."""
        return 60 + 3 * self.seconds(params)

    def derive(self, case: "CaseView") -> Iterable["Derived"]:
        """Declared metrics that are computed from the measured ones, repeat by repeat."""
        return ()

    def doubts(self, case: "CaseView") -> Iterable["Caveat"]:
        """Caveats that are needed before budgets are judged: those with a `doubt`."""
        return ()

    def review(self, benchmark: "BenchmarkView") -> Iterable["Finding"]:
        """Caveats, tables and checks of the scenario's own."""
        return ()

    def overview(self, benchmarks: Sequence["BenchmarkView"]) -> Iterable["Table"]:
        """Tables that span all its benchmarks in a run."""
        return ()

    def diagnose(self) -> Iterable["Diagnosis"]:
        """What `benchctl doctor` should say of this machine, beyond the requirements."""
        return ()

    def _paragraphs(self) -> list[str]:
        text = inspect.cleandoc(type(self).__doc__ or "")
        return [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]


Intended = Literal[
    "cache-hits",
    "first-call",
    "input-changed",
    "lazy-call",
    "result-differs",
    "same-code",
    "unfinished-work",
]


class TimedParams(Params):
    """The timing engine's settings."""

    iterations: int | None = Field(
        None, gt=0, le=10_000_000, description="Time this many calls singly in each trial."
    )
    warmup: int | None = Field(
        None, ge=0, description="Untimed calls before a trial; by default, 1 ms of them."
    )
    trim: Ratio = Field(
        0.0, ge=0, lt=0.5, description="Share of each tail left out of per-repeat statistics."
    )
    gc: bool = Field(
        False,
        description="Leave Python's garbage collector on in short blocks too. "
        "Set to false outright, it asks for a hot figure, with no sustained stretch.",
    )
    pin: int | None = Field(None, ge=0, description="Run on this CPU core only (Linux).")
    # Unset, these are not stored, so that a history begun without them goes on.
    sustain: Duration | None = Field(
        None,
        gt=0,
        le=3600,
        exclude_if=not_,
        description="The least length of each arm's sustained stretch; "
        "by default 0.1 s, and with a budget 0.25 s.",
    )
    intended: list[Intended] = Field(
        [],
        exclude_if=not_,
        description="Caveats that do not apply, as that is what you mean to time.",
    )


class TimedScenario(Scenario):
    """A short operation. The module's `operation(trial)` returns a callable or `Operation`s."""

    params: type[Params] = TimedParams
    metrics: Sequence[Metric] = (Metric("time", "s", description="Wall time of one call."),)

    def interleaves(self, params: Any, on_device: bool) -> bool:
        return True

    def seconds(self, params: Any) -> float:
        return 0.03 + (getattr(params, "iterations", None) or 0) * 1e-4
