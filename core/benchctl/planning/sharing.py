"""Finds the cases that need no measuring, as they differ from another only in a multiplier."""

import json
from collections.abc import Sequence

from benchctl.api.scenario import Scenario
from benchctl.model.plan import PlannedCase, SharedTrials
from benchctl_spec.resolved import Case


def share_trials(planned: Sequence[PlannedCase], cases: Sequence[Case], scenario: Scenario) -> None:
    """Sets `shares` on each case that can take its trials from an earlier one."""
    firsts: dict[str, PlannedCase] = {}
    for case, given in zip(planned, cases, strict=True):
        multipliers = {arm: scenario.multipliers(params) for arm, params in given.arms.items()}
        if not any(multipliers.values()):
            continue
        rest = {
            arm: {**params, **dict.fromkeys(multipliers[arm])}
            for arm, params in case.params.items()
        }
        first = firsts.setdefault(json.dumps([rest, case.metrics], sort_keys=True), case)
        if first.params != case.params:
            factors = {
                arm: {
                    metric: case.params[arm][name] / first.params[arm][name]
                    for name, metric in multiplied.items()
                }
                for arm, multiplied in multipliers.items()
            }
            case.shares = SharedTrials(label=first.label, factors=factors)
