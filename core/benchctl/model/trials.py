"""A trial's data: its samples, and what it noted."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, FiniteFloat, NonNegativeInt

from benchctl.model.base import Model
from benchctl.model.results import Caveat, Samples
from benchctl.model.revisions import BuildUse


class Traits(Model):
    """What `Trial.record` was told about some samples."""

    exact: bool = False
    bound: tuple[FiniteFloat, FiniteFloat | None] | None = None
    assumption: str | None = None
    uncertainty: FiniteFloat | None = None
    span: FiniteFloat | None = None
    blocks: int | None = Field(default=None, gt=0)
    #: How many of the samples each round's turn gave.
    turns: list[NonNegativeInt] | None = None
    batched: bool = False
    trim: float = Field(default=0.0, ge=0, lt=0.5)
    floor: FiniteFloat | None = None
    #: All that an imported file has, where it has no samples.
    reported: Samples | None = None


@dataclass(frozen=True)
class Series:
    """The raw samples of one metric in one trial, in the order taken."""

    values: NDArray[np.float64]
    weights: NDArray[np.float64] | None = None
    traits: Traits = field(default_factory=Traits)

    def __post_init__(self) -> None:
        """Read-only, since every plugin and the analysis share these arrays."""
        for name in ("values", "weights"):
            if (array := getattr(self, name)) is not None:
                view = vars(self)[name] = array.view()
                view.flags.writeable = False


class Timing(Model):
    """What the timing engine saw of one operation in one trial."""

    calls: int = Field(gt=0)
    seconds: FiniteFloat
    #: Blocks that were taken again, because another process had taken the core.
    retaken: int = 0
    first_call: FiniteFloat = 0.0
    #: The type of the lazy result that calls return, and whether they only hit a cache.
    lazy: str | None = None
    cached: bool = False
    #: The type of the first result, and whether that is None or an iterable of no known length.
    returns: str | None = None
    hollow: bool = False
    #: The rest only a sustained stretch sees. First, the shares of its time that went to rare,
    #: costly calls and to the garbage collector, and for which other threads were working.
    rare: FiniteFloat = 0.0
    collecting: FiniteFloat = 0.0
    busy_threads: FiniteFloat = 0.0
    threads: int = 0
    #: The log of the cost in its last third over that in its first, if it rose all the way.
    growth: FiniteFloat = 0.0
    #: The lines of Python that the first call ran, and a later one.
    first_lines: int = 0
    later_lines: int = 0
    #: Where work was still to do after the last call: threads, processes, tasks or coroutines.
    unfinished: str | None = None


class LoadedPackage(Model):
    """Where a Python package was loaded from, and a checksum of its loaded modules."""

    path: str
    checksum: int


class Daemon(Model):
    """A process that a trial detached, and that was still running at its end."""

    name: str
    pid: int
    #: False where the system did not let benchctl end it.
    ended: bool


class TrialHeader(Model):
    """All that a trial recorded, apart from its samples."""

    arm: str
    repeat: int
    #: Wall time, shared equally where arms were interleaved.
    seconds: float = 0.0
    notes: dict[str, Any] = {}
    caveats: list[Caveat] = []
    #: By role: the host's name, and the libraries that were loaded.
    hosts: dict[str, str] = {}
    libraries: dict[str, dict[str, str]] = {}
    #: By role, in cores: what the whole machine was doing (`busy`), the part of that which was
    #: the trial's own (`own`), and what the hypervisor took (`stolen`); and the `load` average.
    #: `reference` is the seconds that a fixed workload took there.
    activity: dict[str, dict[str, float]] = {}
    #: The roles on whose machines another run measured meanwhile.
    beside_other_run: list[str] = []
    #: By role.
    daemons: dict[str, list[Daemon]] = {}
    traits: dict[str, Traits] = {}
    stretch_traits: dict[str, Traits] = {}
    #: It is a sustained stretch, not short blocks.
    sustained: bool = False
    #: By metric.
    timings: dict[str, Timing] = {}
    #: By name; `python` is the interpreter.
    packages: dict[str, LoadedPackage] = {}
    build: BuildUse | None = None


@dataclass
class TrialData:
    """One measurement of one arm: its header, and its samples by metric."""

    header: TrialHeader
    series: dict[str, Series] = field(default_factory=dict)
    #: Of the metrics that were measured in turns, the samples of the sustained stretch after them.
    stretch: dict[str, Series] = field(default_factory=dict)

    def scaled(self, factors: Mapping[str, float]) -> "TrialData":
        """A copy, in which the samples of some metrics are multiplied."""

        def scale(series: dict[str, Series]) -> dict[str, Series]:
            return {
                name: replace(own, values=own.values * factors[name]) if name in factors else own
                for name, own in series.items()
            }

        return TrialData(self.header.model_copy(deep=True), scale(self.series), scale(self.stretch))

    def as_sustained(self) -> "TrialData":
        """The trial with the samples of its stretch in place of those of its turns."""
        header = self.header.model_copy(update={"sustained": True})
        return TrialData(header, self.series | self.stretch)
