"""What the run loop tells its listeners. Events arrive one at a time, and measuring waits."""

from collections.abc import Callable
from dataclasses import dataclass

from benchctl.model.plan import Plan
from benchctl.model.results import Problem, Result
from benchctl.model.trials import TrialData


@dataclass(frozen=True)
class RunStarted:
    run: str
    plan: Plan


@dataclass(frozen=True)
class TrialStarted:
    benchmark: str
    case_label: str
    #: Several where they are interleaved.
    arms: tuple[str, ...]
    #: Counted from 0, out of at most `repeats`.
    repeat: int
    repeats: int
    #: Estimates for this trial, and for all that is left including it.
    seconds: float
    seconds_left: float
    #: It is a sustained stretch. Those are counted apart from the short repeats.
    sustained: bool = False

    def step(self, plan: Plan | None) -> str:
        """`repeat 2 of 20`, or `repeat 2, until decided` where the count is open."""
        if self.sustained:
            return f"sustained stretch {self.repeat + 1}"
        for benchmark in plan.benchmarks if plan else ():
            if benchmark.name == self.benchmark and benchmark.stopping.sequential:
                goal = "decided" if benchmark.until_decided or benchmark.resolution else "precise"
                return f"repeat {self.repeat + 1}, until {goal}"
        return f"repeat {self.repeat + 1} of {self.repeats}"


@dataclass(frozen=True)
class TrialFinished:
    benchmark: str
    case_label: str
    trial: TrialData


@dataclass(frozen=True)
class RepeatFinished:
    benchmark: str
    case_label: str
    repeat: int


@dataclass(frozen=True)
class Logged:
    #: A role, `serial`, or `targets` for what connecting and deploying has to say.
    source: str
    text: str


@dataclass(frozen=True)
class Failed:
    problem: Problem


@dataclass(frozen=True)
class RunFinished:
    result: Result


Event = RunStarted | TrialStarted | TrialFinished | RepeatFinished | Logged | Failed | RunFinished
Listener = Callable[[Event], None]
