"""How far two runs of the same code may lie apart, beyond the noise within each."""

import math

import numpy as np

from benchctl.analysis import stats
from benchctl.model.results import Caveat, Result, Row

#: What a change of the machine's speed moves. Sizes, counts and proportions it does not.
TIMED_UNITS = ("s", "B/s", "1/s", "ratio")
#: Some code feels a slow machine more than the reference workload does.
SENSITIVITY = 1.25
#: What shows in neither the reference nor the repeats, such as where memory pages fall.
LEAST = 0.02
#: A guess at the change of speed, for runs that have no reference, as imported ones have not.
UNKNOWN = math.log(1.25)


def margins(first: Result, base: Row, other: Result, row: Row) -> tuple[float, float] | None:
    """As logs, how far below and above the ratio of two rows that of their code may lie."""
    if row.unit not in TIMED_UNITS or row.counts or (base.exact and row.exact):
        return None
    # A machine stays in one state for many repeats, so more of them do not average it away.
    noise = LEAST + max(_spread(base), _spread(row))
    if not _speed_may_wander(first, other, row):
        return noise, noise
    if not (base.reference and row.reference):
        return noise + UNKNOWN, noise + UNKNOWN
    # The code may have felt none of the machine's change, as when it sleeps, or all of it.
    felt = SENSITIVITY * math.log(row.reference / base.reference)
    if row.better == "higher":
        felt = -felt
    return noise + max(0.0, felt), noise + max(0.0, -felt)


def unpaired(compared: Result) -> Caveat:
    """Says what the intervals of a comparison of runs allow for."""
    shares = (row.versus.between_runs for row in compared.results if row.versus)
    message = "Separate runs are unpaired."
    if widest := max(filter(None, shares), default=None):
        message += f" Intervals are widened by up to {widest:.0%} for the noise between runs"
        if not all(row.reference for row in compared.results if row.unit in TIMED_UNITS):
            message += ", a guess where a run did not record its machine's speed"
        message += ", so a smaller change is unclear."
    return Caveat(
        code="unpaired",
        message=message,
        remedy="To settle a small change, make the two versions arms of one benchmark.",
    )


def _speed_may_wander(first: Result, other: Result, row: Row) -> bool:
    """Not if the machines are what is compared, nor on a board."""
    machines = {
        benchmark.machine
        for benchmark in (*first.benchmarks, *other.benchmarks)
        if benchmark.name == row.benchmark
    }
    return len(machines) < 2 and not any(f.get("device") for f in other.environment.values())


def _spread(row: Row) -> float:
    values = np.array([value for value in row.repeats if value and value > 0])
    return stats.statistic(np.log(values), "stdev") or 0.0
