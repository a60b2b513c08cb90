"""Caveats about how a case was measured."""

from collections.abc import Iterator

import numpy as np

from benchctl import CaseView, Caveat, TrialData
from benchctl_plugins.caveats.pairing import cancels_between_repeats

ENOUGH_REPEATS = 5


def few_repeats(case: CaseView) -> Iterator[Caveat]:
    fewest = min(len(trials) for trials in case.trials.values() if trials)
    if fewest >= ENOUGH_REPEATS or (case.quick and fewest >= 3):
        return
    if fewest == 1:
        message = "One repeat gives no interval, so nothing can be concluded from a change."
    else:
        message = f"With only {fewest} repeats, intervals are wide and themselves uncertain."
    remedy = f"Take at least {ENOUGH_REPEATS}, each in a new process: --repeats {ENOUGH_REPEATS}"
    if not case.benchmark.targets:  # imported
        remedy = (
            f"Measure it in at least {ENOUGH_REPEATS} separate processes, and import their files "
            "together: --arm NAME='run*.json'"
        )
    yield Caveat(code="few-repeats", message=message, remedy=remedy)


def unpaired(case: CaseView) -> Iterator[Caveat]:
    if not case.benchmark.paired and len(case.arms) > 1:
        yield Caveat(
            code="unpaired",
            message="The arms were measured one after the other, so a change in the machine's "
            "speed would look like a difference between them.",
            remedy="To settle a small change, measure them as the arms of one benchctl benchmark.",
        )


def busy_machine(case: CaseView, metrics: list[str]) -> Iterator[Caveat]:
    headers = [trial.header for trials in case.trials.values() for trial in trials]
    for role, facts in case.environment.items():
        readings = [(h.activity[role], h.seconds) for h in headers if h.activity.get(role)]
        if facts.get("device") or not readings:
            continue
        cores, name = facts.get("cores") or 1, facts.get("hostname")
        weights = [seconds + 1e-9 for _, seconds in readings]
        mean = {
            key: float(np.average([each.get(key, 0.0) for each, _ in readings], weights=weights))
            for key in ("busy", "own", "stolen", "load")
        }
        if "busy" in readings[0][0]:
            others = mean["busy"] - mean["own"] + mean["stolen"]
            busy = others > max(0.6, 0.25 * cores)
            message = f"Other work took {others:.1f} of the {cores} cores of {name}."
        else:
            others = mean["load"]
            busy = others > cores
            message = f"The load average of {name} was {others:.1f}, on {cores} cores."
        if busy:
            yield case.caveat(
                "busy-machine",
                f"{message} Comparisons suffer less from that than the values themselves do.",
                "Close what else is running there, and measure again.",
                size=others / cores,
                values_only=_all_cancel(case, metrics),
            )


def other_run(case: CaseView, metrics: list[str]) -> Iterator[Caveat]:
    headers = [trial.header for trial in _all_trials(case)]
    shared: dict[str, set[int]] = {}
    for header in headers:
        for role in header.beside_other_run:
            if not case.environment.get(role, {}).get("device"):
                shared.setdefault(header.hosts.get(role, role), set()).add(header.repeat)
    count = len({header.repeat for header in headers})
    for machine, repeats in shared.items():
        yield case.caveat(
            "other-run",
            f"Another benchctl run was measuring on {machine} during "
            f"{len(repeats) / count:.0%} of the trials, and the two competed for it.",
            "Measure again, with one run at a time on that machine.",
            size=len(repeats) / count,
            values_only=_all_cancel(case, metrics),
        )


def daemons(case: CaseView) -> Iterator[Caveat]:
    ended: set[str] = set()
    left: dict[str, None] = {}
    for trial in _all_trials(case):
        for role, found in trial.header.daemons.items():
            ended |= {daemon.name for daemon in found if daemon.ended}
            machine = trial.header.hosts.get(role, role)
            left |= {f"{d.name} (pid {d.pid} on {machine})": None for d in found if not d.ended}
    if ended:
        yield case.caveat(
            "daemon-ended",
            f"Trials left {_some(sorted(ended))} running, which benchctl ended after each. "
            "Its work is in no figure, and no repeat found it already started.",
            "If it is meant to stay, as a build daemon is, start it before the run.",
        )
    if left:
        yield case.caveat(
            "daemon-left",
            f"Trials left {_some(list(left))} running, which this system did not let benchctl "
            "end. It may have disturbed later trials.",
            "End it by hand, and have the measured code stop what it starts.",
        )


def _all_cancel(case: CaseView, metrics: list[str]) -> bool:
    return bool(metrics) and all(cancels_between_repeats(case, metric) for metric in metrics)


def _all_trials(case: CaseView) -> list[TrialData]:
    return [t for trials in (*case.trials.values(), *case.stretches.values()) for t in trials]


def _some(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
