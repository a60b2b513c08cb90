"""Budgets' limits, as lines on a plot."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from benchctl import BudgetResult
from benchctl_reports.plots import style
from benchctl_reports.text import numbers

#: By the key of a budget's `limit`: the line's name, and its dashes.
KINDS = {
    "max_overhead": ("budget: at most", "--"),
    "max": ("budget: at most", "--"),
    "min": ("budget: at least", "--"),
    "allowance": ("allowance:", "-."),
    "warn": ("warn at", ":"),
}


@dataclass(frozen=True)
class Limit:
    """One line. `kind` is its key in the budget."""

    kind: str
    value: float
    unit: str
    advisory: bool = False

    @property
    def name(self) -> str:
        text = f"{KINDS[self.kind][0]} {numbers.plain(self.value, self.unit)}"
        return f"advisory {text}" if self.advisory else text

    @property
    def look(self) -> dict[str, Any]:
        colour = "#888888" if self.advisory else style.INK if self.kind == "warn" else "#000000"
        return {"color": colour, "linestyle": KINDS[self.kind][1], "linewidth": 1.2}


def limits_of(budgets: Iterable[BudgetResult]) -> list[Limit]:
    """Those in the unit of each budget's value, each once."""
    found = (
        Limit(kind, value, budget.unit, budget.advisory)
        for budget in budgets
        for kind, value in budget.limit.items()
        if kind in KINDS and kind != "allowance"
    )
    return list(dict.fromkeys(found))


def allowances_of(budgets: Iterable[BudgetResult]) -> list[Limit]:
    found = (
        Limit("allowance", b.limit["allowance"], b.difference_unit or b.unit, b.advisory)
        for b in budgets
        if "allowance" in b.limit
    )
    return list(dict.fromkeys(found))


def legend_entries(limits: Iterable[Limit]) -> dict[str, dict[str, Any]]:
    """Each with its value; but where the cases have many limits of their own, each kind once."""
    limits = list(dict.fromkeys(limits))
    if len(limits) <= 4:
        return {limit.name: limit.look for limit in limits}
    return {KINDS[limit.kind][0].partition(":")[0].split()[0]: limit.look for limit in limits}
