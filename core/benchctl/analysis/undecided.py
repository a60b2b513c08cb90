"""Tells of cases that ended short of their goal how much longer they need, and how to go on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchctl.analysis import goals
from benchctl.analysis.case import CaseView
from benchctl.model.results import BudgetResult, Caveat
from benchctl.text import format_quantity, rough_duration

#: A forecast falls short half of the time, and a case stops once it has its answer anyway.
MARGIN = 2


@dataclass(frozen=True)
class Shortfall:
    """A case that has stopped without what its rule was after."""

    case: CaseView
    #: The metrics of its undecided budgets. Without any, it is the precision that it lacks.
    metrics: list[str]
    #: The repeats that it would probably take in all. None if no number would do.
    needed: int | None

    @property
    def seconds(self) -> float:
        """Of all the repeats that are needed."""
        return (self.needed or 0) * sum(self.case.seconds) / self.case.count

    @property
    def finer(self) -> float | None:
        """The precision to ask for, if the one that it has would stop it too soon."""
        if not self.metrics or self.needed is None:
            return None
        if not goals.is_precise(self.case.projected(self.needed)):
            return None
        return goals.precision(self.case.projected(MARGIN * self.needed)) or None


def shortfall_caveats(shortfalls: Sequence[Shortfall], run: str) -> Iterator[Caveat]:
    """One command serves all the cases of a run."""
    command = _command([found for found in shortfalls if found.needed], run)
    for found in shortfalls:
        case, code = found.case, "undecided" if found.metrics else "imprecise"
        if found.needed:
            more = found.seconds - sum(case.seconds)
            outlook = f"It would probably take {rough_duration(more)} longer"
            outlook += f", {found.needed} repeats in all."
            remedy = f"Carry it on with: {command}"
        elif found.metrics:
            more, outlook = 0.0, "The estimate lies on the limit, so more time is unlikely to help."
            remedy = "Take it as being at its limit, move the limit, or quieten the machine."
        else:
            more, outlook = 0.0, "It is too noisy for more time to help."
            remedy = "Ask for a coarser precision, or quieten the machine."
        yield case.caveat(code, f"{_state(found)} {outlook}", remedy, size=more)


def shortfall(case: CaseView) -> Shortfall | None:
    """None if the case has its answer, or was cut short by something other than its rule."""
    rule = case.benchmark.stopping
    if not (rule.sequential and case.count):
        return None
    if not (rule.is_spent(case.count, sum(case.seconds)) or _stopped_early(case)):
        return None
    if budgets := goals.open_budgets(case):
        return Shortfall(case, _metrics(budgets), goals.repeats_needed(case, to_decide=True))
    if budgets := goals.stuck_budgets(case):
        return Shortfall(case, _metrics(budgets), None)
    if rule.precision is None or rule.until_decided or goals.is_precise(case):
        return None
    return Shortfall(case, [], goals.repeats_needed(case, to_decide=False))


def _stopped_early(case: CaseView) -> bool:
    return case.inference.sequential and goals.is_answered(case)


def _metrics(budgets: list[BudgetResult]) -> list[str]:
    return list(dict.fromkeys(budget.metric for budget in budgets))


def _state(found: Shortfall) -> str:
    case, rule = found.case, found.case.benchmark.stopping
    wanted = f"precision of ±{_percent(rule.precision or 0)}"
    if goals.is_precise(case):
        end = f"reached its {wanted}"
    elif case.count < rule.repeats and rule.is_spent(case.count, sum(case.seconds)):
        end = "reached its time limit"
    else:
        end = "stopped"
    stop = f"The case {end} after {case.count} repeats"
    if found.metrics:
        return f"{stop}, with a budget on {', '.join(found.metrics)} undecided."
    reached = goals.precision(case)
    known = f"at ±{_percent(reached)}, " if math.isfinite(reached) else ""
    return f"{stop}, {known}short of a {wanted}."


def _command(shortfalls: list[Shortfall], run: str) -> str:
    seconds = MARGIN * max((found.seconds for found in shortfalls), default=0)
    limit = f"{math.ceil(seconds)}s" if seconds < 120 else f"{math.ceil(seconds / 60)}min"
    command = f"benchctl run --resume {run} --time-limit {limit}"
    finer = min(filter(None, (found.finer for found in shortfalls)), default=None)
    return f"{command} --precision {100 * finer:.2g}%" if finer else command


def _percent(share: float) -> str:
    return format_quantity(share, "ratio", 2)
