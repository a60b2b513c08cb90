"""What `benchctl doctor --target` finds out. It installs nothing."""

import shlex
from collections.abc import Iterable

from benchctl.api.scenario import Scenario
from benchctl.api.target import Diagnosis, Target
from benchctl.errors import MeasureError
from benchctl.hosts.host import Host
from benchctl.text import printable

LITTLE_ROOM = 200e6


def check_up(
    target: Target, scenarios: Iterable[tuple[str, Scenario]]
) -> tuple[list[Diagnosis], dict[str, list[Diagnosis]]]:
    """Findings on the target itself, and on each scenario's requirements there."""
    found = list(target.lacks())
    if target.device() is not None or not all(diagnosis.ok for diagnosis in found):
        return found, {}
    try:
        with Host(target, lambda _: None) as host:
            for name in ("hostname", "os", "architecture", "cpu", "python"):
                found.append(Diagnosis(name, True, str(host.facts.get(name))))
            if target.is_local:
                return found, {}
            found.append(_room(host))
            return found, {name: _deployed(host, scenario) for name, scenario in scenarios}
    except MeasureError as error:
        return [*found, Diagnosis("connection", False, error.message, error.remedy)], {}


def _room(host: Host) -> Diagnosis:
    folder, free = host.ask(tuple[str, int], "files.room")
    remedy = "Free some space, or installing may fail." if free < LITTLE_ROOM else ""
    return Diagnosis("cache", True, f"{printable(folder)[:200]}, {free // 10**6:,} MB free", remedy)


def _deployed(host: Host, scenario: Scenario) -> list[Diagnosis]:
    versions = host.deployment.venvs.versions(scenario.requirements)
    if versions is None:
        remedy = (
            f"The first run installs them; so does: benchctl deploy {shlex.quote(host.target.url)}"
        )
        return [Diagnosis("packages", False, "not deployed yet", remedy)]
    return [
        Diagnosis(name, True, version or "not installed (optional)")
        for name, version in versions.items()
    ]
