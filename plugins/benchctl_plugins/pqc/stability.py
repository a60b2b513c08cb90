"""CoV, and how it stands to that of AES-GCM in the same repeats."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchctl import CaseView, Derived, Interval, Table
from benchctl_plugins.shared.pqc.tables import (
    COV_MARKS,
    Cell,
    bare,
    mark,
    place,
    quantity,
    what_ran,
)

#: A CoV within this much of the floor's is at the floor. With none, AES-GCM itself never would be.
MARGIN = 0.01


def derive(case: CaseView) -> Iterator[Derived]:
    for arm in case.arms:
        yield Derived(arm, "cov", case.repeats(arm, "time", "cov"), signed=False)
        yield Derived(arm, "floor_cov", case.repeats(arm, "floor", "cov"), signed=False)


def standing(excess: Interval | None) -> str:
    """From the interval of the operation's CoV less the floor's."""
    low, high = excess or (None, None)
    if high is not None and high <= MARGIN:
        return "at"
    return "above" if low is not None and low > 0 else "unclear"


def table(cases: Sequence[CaseView]) -> Table:
    places = [(case, arm) for case in cases for arm in case.arms]
    by_repeat = [
        np.mean([case.repeats(arm, "floor_cov") for arm in case.arms], axis=0) for case in cases
    ]
    floor = cases[0].quantity(np.concatenate(by_repeat), "ratio")
    low, high = floor.interval or (None, None)
    spread = "" if low is None or high is None else f" ({max(low, 0):.1%} to {high:.1%})"
    notes = [
        "Each figure is a repeat's own, after any trimming, averaged over the repeats.",
        COV_MARKS,
        f"The floor is the CoV of AES-256-GCM on 1 KiB: {floor.value or 0:.1%}{spread} overall. "
        "Each row is judged against the floor in its own repeats, and is at it if at most 1 point "
        "higher.",
    ]
    if lacking := dict.fromkeys(arm for case, arm in places if "floor" in case.notes(arm)):
        notes.append(
            f"For {', '.join(lacking)}, whose Python has no cryptography, it is SHA-256's."
        )
    if any(_signs_with_ml_dsa(case, arm) for case, arm in places):
        notes.append("ML-DSA signing varies by design, through rejection sampling.")
    return Table(
        title="Latency and stability",
        columns=["", "median", "p95", "p99", "CoV", "floor"],
        rows=[_row(case, arm) for case, arm in places],
        note=" ".join([*notes, what_ran(cases)]),
    )


def _row(case: CaseView, arm: str) -> list[Cell]:
    cov = quantity(case, arm, "time", "cov")
    excess = case.quantity(
        case.repeats(arm, "cov") - case.repeats(arm, "floor_cov"), "ratio", signed=True
    )
    return [
        place(case, arm),
        *(bare(case, arm, "time", stat) for stat in ("median", "p95", "p99")),
        cov and cov.model_copy(update={"mark": mark(cov.value)}),
        standing(excess.interval),
    ]


def _signs_with_ml_dsa(case: CaseView, arm: str) -> bool:
    algorithm, operation = case.params[arm]["algorithm"], case.params[arm]["operation"]
    signs = operation in ("sign", "cycle", "build")
    return signs and algorithm.startswith(("ml-dsa", "alt-signature"))
