"""Short names for arms that are whole command lines, as imported ones often are."""

import re

from benchctl import Result, Table
from benchctl_reports.content.cells import arms_of
from benchctl_reports.text import wording

LONGEST = 40


def with_short_arms(result: Result) -> Result:
    """A copy for people to read. A table in each such benchmark gives the names in full."""
    if all(len(row.arm) <= LONGEST for row in result.results):
        return result
    result = result.model_copy(deep=True)
    for info in result.benchmarks:
        rows = result.rows(benchmark=info.name)
        short = _aliases(arms_of(info, rows))
        if not short:
            continue
        for row in rows:
            row.arm = short.get(row.arm, row.arm)
            for versus in wording.comparisons(row):
                versus.baseline = short.get(versus.baseline, versus.baseline)
        for found in (result.budgets, result.caveats, result.problems):
            for item in found:
                if item.benchmark == info.name and item.arm in short:
                    item.arm = short[str(item.arm)]
        for case in info.cases:
            case.params = {short.get(arm, arm): value for arm, value in case.params.items()}
            case.notes = {short.get(arm, arm): value for arm, value in case.notes.items()}
        legend = Table(title="Arms", columns=["arm", "in full"], rows=[], benchmark=info.name)
        legend.rows = [[alias, arm] for arm, alias in short.items()]
        result.tables.insert(0, legend)
    return result


def _aliases(arms: list[str]) -> dict[str, str]:
    """The programs' names where those differ, or else numbers."""
    if all(len(arm) <= LONGEST for arm in arms):
        return {}
    names = [
        arm if len(arm) <= LONGEST else re.split(r"[/\\]", arm.strip().partition(" ")[0])[-1]
        for arm in arms
    ]
    if len(set(names)) < len(names) or not all(0 < len(name) <= LONGEST for name in names):
        names = [f"arm {number}" for number in range(1, len(arms) + 1)]
    return {arm: name for arm, name in zip(arms, names, strict=True) if arm != name}
