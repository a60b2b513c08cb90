"""A hybrid's time, split into its classical part, its post-quantum part and its combiner."""

from collections.abc import Iterator, Sequence

from benchctl import CaseView, Caveat, Derived, Finding, Table
from benchctl_plugins.shared.pqc.measure.schemes import PARTS
from benchctl_plugins.shared.pqc.tables import Cell, bare, place, quantity


def hybrids(case: CaseView) -> Iterator[tuple[str, str, str]]:
    """Each hybrid arm, with the two arms that differ from it only in being its parts."""
    for hybrid, params in case.params.items():
        wanted = [{**params, "algorithm": part} for part in PARTS.get(params["algorithm"], ())]
        parts = [next((a for a in case.arms if case.params[a] == each), "") for each in wanted]
        if parts and all(parts):
            yield hybrid, parts[0], parts[1]


def derive(case: CaseView) -> Iterator[Derived]:
    for arms in hybrids(case):
        whole, classical, quantum = (case.repeats(arm, "time") for arm in arms)
        yield Derived(arms[0], "combiner", whole - classical - quantum)


def review(cases: Sequence[CaseView]) -> Iterator[Finding]:
    rows: list[list[Cell]] = [
        [
            place(case, arms[0]),
            *(bare(case, arm, "time") for arm in arms),
            quantity(case, arms[0], "combiner"),
        ]
        for case in cases
        for arms in hybrids(case)
    ]
    algorithms = {params["algorithm"] for case in cases for params in case.params.values()}
    if rows:
        yield Table(
            title="Hybrid decomposition",
            columns=["", "hybrid", "classical", "post-quantum", "combiner"],
            rows=rows,
            note="Combiner = hybrid − classical − post-quantum, from the medians of each repeat. "
            "It includes the cache misses of running both parts in turn.",
        )
    elif any({hybrid, *parts} <= algorithms for hybrid, parts in PARTS.items()):
        yield Caveat(
            code="no-decomposition",
            message="The hybrid and its parts did not share repeats and parameters, so there is "
            "no combiner cost.",
            remedy="Make them arms of one benchmark that differ only in `algorithm`.",
        )
