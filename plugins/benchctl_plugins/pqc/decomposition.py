"""A hybrid's time, split into its classical part, its post-quantum part and its combiner."""

from collections.abc import Iterator, Sequence
from typing import Any

from benchctl import CaseView, Caveat, Derived, Finding, Table
from benchctl_plugins.shared.pqc.measure.schemes import PARTS, standard_name
from benchctl_plugins.shared.pqc.tables import Cell, bare, place, quantity

#: A part that runs on other code must still do the same work as its hybrid.
THE_WORK = ("operation", "public_key", "message_size")


def hybrids(case: CaseView) -> Iterator[tuple[str, str, str]]:
    """Each hybrid arm, with the arms of its two parts."""
    for hybrid in case.params:
        parts = [_arm_of(case, hybrid, part) for part in _part_names(case, hybrid)]
        if parts and all(parts) and len({hybrid, *parts}) == 3:
            yield hybrid, parts[0], parts[1]


def _part_names(case: CaseView, arm: str) -> Sequence[str]:
    params = case.params[arm]
    named: Sequence[str] = params.get("parts") or PARTS.get(params["algorithm"], ())
    # Among the parameters that all arms share, `parts` reaches the parts too.
    return () if {arm, params["algorithm"]} & {*named} else named


def _arm_of(case: CaseView, hybrid: str, part: str) -> str:
    """The arm that `parts` names, or else the only one with that algorithm. Empty if none."""
    params = case.params[hybrid]
    if not (params.get("parts") or params.get("implementation")):
        return next((a for a in case.arms if case.params[a] == params | {"algorithm": part}), "")
    alike = [arm for arm in case.arms if _work(case.params[arm]) == _work(params)]
    if params.get("parts") and part in alike:
        return part
    found = [arm for arm in alike if case.params[arm]["algorithm"] == standard_name(part)]
    return found[0] if len(found) == 1 else ""


def _work(params: dict[str, Any]) -> list[Any]:
    return [params.get(name) for name in THE_WORK]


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
    unmatched = [caveat for case in cases for caveat in _unmatched_parts(case)]
    yield from unmatched
    algorithms = {params["algorithm"] for case in cases for params in case.params.values()}
    if rows:
        yield Table(
            title="Hybrid decomposition",
            columns=["", "hybrid", "classical", "post-quantum", "combiner"],
            rows=rows,
            note="Combiner = hybrid − classical − post-quantum, from the medians of each repeat. "
            "It includes the cache misses of running both parts in turn." + _other_code(cases),
        )
    elif not unmatched and any({whole, *parts} <= algorithms for whole, parts in PARTS.items()):
        yield Caveat(
            code="no-decomposition",
            message="The hybrid and its parts did not share repeats and parameters, so there is "
            "no combiner cost.",
            remedy="Make them arms of one benchmark that differ only in `algorithm`, or name "
            "the two arms in the hybrid's `parts`.",
        )


def _unmatched_parts(case: CaseView) -> Iterator[Caveat]:
    split = {arms[0] for arms in hybrids(case)}
    for arm in case.arms:
        names = _part_names(case, arm) if case.params[arm].get("parts") else ()
        if names and arm not in split:
            lacking = [name for name in names if not _arm_of(case, arm, name)] or names
            yield case.caveat(
                "no-decomposition",
                f"`parts` names {' and '.join(lacking)}, but no one other arm with the same "
                "operation answers to that, so there is no combiner cost.",
                f"Name two of the arms: {', '.join(other for other in case.arms if other != arm)}.",
                arm,
            )


def _other_code(cases: Sequence[CaseView]) -> str:
    """Says where a hybrid of the user's is set against parts that are benchctl's."""
    mixed = {
        hybrid: None
        for case in cases
        for hybrid, *parts in hybrids(case)
        if case.params[hybrid].get("implementation")
        and not all(case.params[part].get("implementation") for part in parts)
    }
    if not mixed:
        return ""
    return (
        f" For {', '.join(mixed)}, it also includes any difference between its own parts and "
        "benchctl's, which were measured in their place."
    )
