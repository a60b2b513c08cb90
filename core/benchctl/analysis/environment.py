"""Where a run took place, and how two runs' places differ."""

from collections.abc import Sequence
from typing import Any

from benchctl.model.record import Machines, RunRecord
from benchctl.model.results import Difference, Facts, Result

#: Facts that change from minute to minute without the machine being another.
FLEETING = {"load", "link_round_trip", "link_speed", "rssi"}


def environment_of(record: RunRecord) -> dict[str, Facts]:
    """Facts by role. A role that another benchmark puts elsewhere is `role (benchmark)` there."""
    merged: dict[str, Facts] = {}
    for benchmark, machines in record.settings.items():
        for role, own in machines.facts.items():
            facts = dict(own)
            for link in (link for link in machines.links if role in link.roles):
                facts |= {"link": link.kind, "link_speed": link.speed}
                facts["link_round_trip"] = link.round_trip
            elsewhere = role in merged and merged[role].get("target") != facts.get("target")
            key = f"{role} ({benchmark})" if elsewhere else role
            known = merged.setdefault(key, {})
            libraries = {**facts.pop("libraries", {}), **known.pop("libraries", {})}
            known |= {name: value for name, value in facts.items() if name not in known}
            if libraries:
                known["libraries"] = dict(sorted(libraries.items()))
    return merged


def machine_of(machines: Machines) -> str:
    """A text that is equal for two runs if they used the same machines."""
    if machines.machine:
        return machines.machine
    names = {role: _machine_name(facts) for role, facts in machines.facts.items()}
    if len(set(names.values())) == 1:
        return next(iter(names.values()))
    return ", ".join(f"{role}={name}" for role, name in names.items())


def _machine_name(facts: Facts) -> str:
    if facts.get("device"):
        return f"{facts['chip']} at {facts['target']}" if facts.get("chip") else facts["target"]
    if facts.get("pooled"):  # any node of a pool stands for the others like it
        return f"{facts['target']} ({facts.get('cpu')})"
    name = str(facts.get("hostname") or "")
    return f"{name}-{str(facts['machine_id'])[:4]}" if facts.get("machine_id") else name


def environment_differences(results: Sequence[Result]) -> list[Difference]:
    flat = [flat_facts(result) for result in results]
    keys = dict.fromkeys(key for facts in flat for key in facts)
    differences = []
    for role, fact in keys:
        values = [facts.get((role, fact)) for facts in flat]
        if fact not in FLEETING and any(value != values[0] for value in values):
            differences.append(Difference(role=role, fact=fact, values=values))
    return differences


def flat_facts(result: Result) -> dict[tuple[str, str], Any]:
    """By role and name, with each library as a fact of its own."""
    flat: dict[tuple[str, str], Any] = {}
    for role, facts in result.environment.items():
        flat |= {(role, name): value for name, value in facts.items() if name != "libraries"}
        for name, version in facts.get("libraries", {}).items():
            flat[role, f"{name} (loaded)" if name in facts else name] = version
    return flat
