"""Checks the turns of arms that have roles against each arm's sustained stretch."""

import math
from collections.abc import Callable, Iterable, Iterator

from benchctl.analysis import stats
from benchctl.analysis.case import CaseView
from benchctl.analysis.sustained import Discrepancy, figure, logs
from benchctl.model.results import Caveat
from benchctl.model.trials import TrialData

#: As logs. Stretches follow one another, so they differ by chance more than those of calls do.
VALUE_TOLERANCE, RATIO_TOLERANCE = 0.3, 0.1
#: A queue that builds up needs no test.
GROSS = math.log(3)


def answer_of_turns(
    view: Callable[[Iterable[TrialData]], CaseView], trials: list[TrialData]
) -> tuple[CaseView, list[Caveat]]:
    """Each arm by its turns, or by its stretch if that overrules them."""
    case, stretches = view(trials), view(trial.as_sustained() for trial in trials)
    if overruled := _overruled_arms(case, stretches):
        case = view(t.as_sustained() if t.header.arm in overruled else t for t in trials)
    case.check_outcome = "overruled" if overruled else "agreed"
    case.stretches = stretches.trials
    return case, list(overruled.values())


def _overruled_arms(turns: CaseView, stretches: CaseView) -> dict[str, Caveat]:
    firm = [found for found in _values(turns, stretches) if _is_firm(found)]
    explained = {found.arm for found in firm}
    firm += [found for found in _ratios(turns, stretches, explained) if _is_firm(found)]
    return {
        found.arm: turns.caveat(
            "sustained",
            f"Short turns gave a {found.metric} of {figure(turns, found.arm, found.metric)}, and "
            f"going on without a break {figure(stretches, found.arm, found.metric)}; the figures "
            "here are the sustained ones.",
            "Look for a queue or a buffer that a break drains. "
            "To measure in whole trials alone, add --turns off.",
            found.arm,
            size=found.size,
        )
        for found in sorted(firm, key=lambda found: found.size)
    }


def no_turns(case: CaseView) -> Caveat:
    return case.caveat(
        "no-turns",
        "With these parameters the arms cannot take turns, so they ran one after another.",
        "Take more repeats, to make up for the wider intervals.",
    )


def _is_firm(discrepancy: Discrepancy) -> bool:
    test = stats.one_sample_t(discrepancy.sizes)
    size = abs(test.estimate or 0.0)
    return size > GROSS or (size > discrepancy.tolerance and test.p is not None and test.p < 0.01)


def _checked_metrics(case: CaseView, arm: str) -> list[str]:
    """Those that matter, and that were measured in both ways."""
    judged = {budget.metric for budget in case.benchmark.budgets}
    both = dict.fromkeys(name for trial in case.trials[arm] for name in trial.stretch)
    return [name for name in both if name in judged or not case.metrics[name].secondary]


def _change(turns: CaseView, stretches: CaseView, arm: str, metric: str) -> stats.Floats:
    return logs(stretches.repeats(arm, metric)) - logs(turns.repeats(arm, metric))


def _values(turns: CaseView, stretches: CaseView) -> Iterator[Discrepancy]:
    for arm in turns.arms:
        for metric in _checked_metrics(turns, arm):
            yield Discrepancy(arm, metric, _change(turns, stretches, arm, metric), VALUE_TOLERANCE)


def _ratios(turns: CaseView, stretches: CaseView, explained: set[str]) -> Iterator[Discrepancy]:
    for arm in (arm for arm in turns.arms if arm not in explained):
        for other in (other for other in turns.compared_with(arm) if other not in explained):
            for metric in _checked_metrics(turns, arm):
                own, theirs = (_change(turns, stretches, name, metric) for name in (arm, other))
                yield Discrepancy(arm, metric, own - theirs, RATIO_TOLERANCE)
