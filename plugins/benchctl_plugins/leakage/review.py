"""From the times of the two classes to a verdict."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchctl import CaseView, Derived, Finding, Quantity, Table, Verdict, format_quantity
from benchctl_plugins.shared.own_code.tables import checks_table
from benchctl_plugins.shared.pqc.tables import Cell, bare, place, quantity, what_ran

from . import welch
from .welch import LEAK, QUIET, Floats


def derive(case: CaseView) -> Iterator[Derived]:
    for arm in case.arms:
        classes, step = _classes(case, arm, "subject"), case.notes(arm)["clock_step"]
        magnitudes = {
            metric: [welch.largest_t(*both) for both in _classes(case, arm, tested)]
            for metric, tested in {"t": "subject", "null_t": "null", "leaky_t": "leaky"}.items()
        }
        magnitudes["smallest_leak"] = [welch.smallest_leak(*both, step) for both in classes]
        magnitudes["time"] = list(case.repeats(arm, "subject_random"))
        for metric, values in magnitudes.items():
            yield Derived(arm, metric, values, signed=False)
        yield Derived(arm, "difference", [welch.difference(*both) for both in classes])


def _classes(case: CaseView, arm: str, tested: str) -> list[tuple[Floats, Floats]]:
    both = (case.series(arm, f"{tested}_{label}") for label in ("fixed", "random"))
    return [(fixed.values, random.values) for fixed, random in zip(*both, strict=True)]


def judge(t: Floats, null: Floats, leaky: Floats, smallest: float | None) -> tuple[Verdict, str]:
    """The verdict and its reason, from each repeat's |t|. NaN never counts in favour."""
    if not (null < QUIET).all():
        return "inconclusive", "the null control was not quiet"
    if not (leaky > LEAK).all():
        return "inconclusive", "the leaky control was missed"
    if (t > LEAK).any():
        return "fail", f"a leak in {(t > LEAK).sum()} of {len(t)} repeats"
    if not (t < QUIET).all() or smallest is None:
        return "inconclusive", "neither quiet nor a clear leak"
    return "pass", f"no leak of {format_quantity(float(f'{smallest:.2g}'), 's')} or more"


def review(cases: Sequence[CaseView]) -> Iterator[Finding]:
    rows: list[list[Cell]] = []
    for case in cases:
        for arm in case.arms:
            t, null, leaky = (case.repeats(arm, name) for name in ("t", "null_t", "leaky_t"))
            smallest = bare(case, arm, "smallest_leak")
            verdict, reason = judge(t, null, leaky, smallest.value if smallest else None)
            largest = _extreme(t.max())
            check = case.check(arm, "t", verdict, reason, max=LEAK)
            yield check.model_copy(update={"stat": "max", "value": largest.value, "interval": None})
            if verdict == "inconclusive":
                message = f"The leakage test is inconclusive: {reason}."
                remedy = "Raise `samples`, and keep the machine idle."
                yield case.caveat("leakage-inconclusive", message, remedy, arm)
            rows.append(
                [
                    place(case, arm) or case.params[arm]["call"] or case.params[arm]["subject"],
                    bare(case, arm, "time"),
                    largest,
                    quantity(case, arm, "difference"),
                    smallest,
                    _extreme(null.max()),
                    _extreme(leaky.min()),
                ]
            )
    named = any("libraries" in case.notes(arm) for case in cases for arm in case.arms)
    own = {
        f"For {case.params[arm]['implementation']}, the classes are {told}. ": None
        for case in cases
        for arm in case.arms
        if (told := case.notes(arm).get("classes"))
    }
    classes = "".join(own)
    yield Table(
        title="Fixed against random",
        columns=["", "time", "|t|", "fixed − random", "would see", "null", "leaky"],
        rows=rows,
        note=f"{classes}Each |t| is that of the worst repeat. "
        f"The null control must stay below {QUIET:g}, "
        f"and the leaky control must exceed {LEAK:g}. 'Would see' is the smallest leak that a "
        "repeat finds 19 times in 20. A smaller one, or one between other inputs or on another "
        f"machine, is not ruled out. {what_ran(cases) if named else ''}".strip(),
    )
    yield from checks_table(cases)


def _extreme(t: float) -> Quantity:
    return Quantity(value=float(t) if np.isfinite(t) else None, unit="count")
