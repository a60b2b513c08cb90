"""Metrics: what a scenario measures."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["s", "B", "B/s", "1/s", "count", "ratio"]
Better = Literal["lower", "higher"]


@dataclass(frozen=True)
class Metric:
    name: str
    unit: Unit
    better: Better = "lower"
    #: How a trial's samples become one number. `mean` is total over total, given weights.
    summary: Literal["median", "mean", "max", "proportion"] = "median"
    description: str = ""
    #: Supporting detail, which views show after the main metrics and more briefly.
    secondary: bool = False
    #: Raw material for `derive` and `review`: stored, but given no row of its own.
    hidden: bool = False


def usage_metrics(role: str) -> tuple[Metric, ...]:
    """The metrics that `benchctl_worker.Usage` records for a role."""
    cpu = f"Share of one core used by the {role}, less any pacing"
    memory = f"Resident memory of the {role}"
    return (
        Metric(f"{role}_cpu", "ratio", "lower", "mean", f"{cpu}.", True),
        Metric(f"{role}_cpu_peak", "ratio", "lower", "max", f"{cpu}, in its busiest 0.25 s.", True),
        Metric(f"{role}_memory", "B", "lower", "mean", f"{memory}.", True),
        Metric(f"{role}_memory_peak", "B", "lower", "max", f"{memory}, at its peak.", True),
    )
