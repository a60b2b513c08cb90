"""Metrics: what a scenario measures."""

from dataclasses import dataclass
from typing import Literal, get_args

Unit = Literal["s", "B", "B/s", "1/s", "count", "ratio"]
Better = Literal["lower", "higher"]
Summary = Literal["median", "mean", "max", "proportion"]
RATES = ("B/s", "1/s")


@dataclass(frozen=True, init=False)
class Metric:
    """Something that a scenario measures: a name, a unit, and which direction is better."""

    name: str
    unit: Unit
    better: Better = "lower"
    #: How a trial's samples become one number. `mean` is total over total, given weights.
    summary: Summary = "median"
    description: str = ""
    #: Supporting detail, which views show after the main metrics and more briefly.
    secondary: bool = False
    #: Raw material for `derive` and `review`: stored, but given no row of its own.
    hidden: bool = False

    def __init__(
        self,
        name: str,
        unit: Unit,
        better: Better | None = None,
        summary: Summary | None = None,
        description: str = "",
        secondary: bool = False,
        hidden: bool = False,
    ) -> None:
        """A rate is by default `higher` and `mean`; anything else is `lower` and `median`."""
        better = better or ("higher" if unit in RATES else "lower")
        summary = summary or ("mean" if unit in RATES else "median")
        for field, value, kind in (
            ("unit", unit, Unit),
            ("better", better, Better),
            ("summary", summary, Summary),
        ):
            if value not in get_args(kind):
                choices = ", ".join(get_args(kind))
                raise TypeError(f"'{name}' has the `{field}` {value!r}; choose from {choices}")
        vars(self).update(name=name, unit=unit, better=better, summary=summary)
        vars(self).update(description=description, secondary=secondary, hidden=hidden)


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
