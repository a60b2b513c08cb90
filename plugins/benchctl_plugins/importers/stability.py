"""The table of latency and CoV, for imported results of post-quantum schemes."""

from collections.abc import Iterator, Sequence

from benchctl import CaseView, Table
from benchctl_plugins.importers.common import TIME
from benchctl_plugins.shared.pqc.tables import COV_MARKS, Cell, bare, mark, quantity

_STATISTICS = ("median", "p95", "p99")


def stability_table(cases: Sequence[CaseView]) -> Iterator[Table]:
    places = [
        (case, arm)
        for case in cases
        for arm in case.arms
        if TIME.name in case.metrics and _states(case, arm, "cov")
    ]
    if not places:
        return
    stats = [stat for stat in _STATISTICS if any(_states(*place, stat) for place in places)]
    stats = stats or ["mean"]
    yield Table(
        title="Latency and stability",
        columns=["", *stats, "CoV"],
        rows=[_row(case, arm, stats) for case, arm in places],
        note=f"{COV_MARKS} No floor was measured beside these figures, so none is judged.",
    )


def _states(case: CaseView, arm: str, stat: str) -> bool:
    row = case.row(arm, TIME.name, stat)
    return row is not None and row.value is not None


def _row(case: CaseView, arm: str, stats: list[str]) -> list[Cell]:
    name = [case.benchmark.name, *map(str, case.values.values()), *([arm] if case.arms[1:] else [])]
    cov = quantity(case, arm, TIME.name, "cov")
    return [
        " ".join(name),
        *(bare(case, arm, TIME.name, stat) for stat in stats),
        cov and cov.model_copy(update={"mark": mark(cov.value)}),
    ]
