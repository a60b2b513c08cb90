"""`benchctl doctor`."""

from dataclasses import asdict

import click

from benchctl.api.target import Diagnosis
from benchctl.cli.common import Context, json_option, print_json, print_table, store_option

Findings = dict[str, list[Diagnosis]]


@click.command(epilog="Example: benchctl doctor --target ssh://pi")
@click.option("--target", metavar="URL", help="Check that target instead of this machine.")
@json_option
@store_option
@click.pass_obj
def doctor(context: Context, target: str | None, as_json: bool) -> int:
    """Say what can run here, and how to get what is missing."""
    sections = _this_machine(context) if target in (None, "local") else _target(context, target)
    if as_json:
        print_json({title: _documents(findings) for title, findings in sections.items()})
    else:
        for title, findings in sections.items():
            click.secho(title.capitalize(), bold=True)
            print_table([line for item in findings.items() for line in _lines(*item)], indent="  ")
    unreachable = any(not d.ok for found in sections.get("target", {}).values() for d in found)
    return 3 if unreachable else 0


def _this_machine(context: Context) -> dict[str, Findings]:
    from benchctl.planning.diagnosis import diagnose_scenario

    registry = context.registry
    scenarios = sorted(registry.scenarios.items())
    sections: dict[str, Findings] = {
        "scenarios": {name: diagnose_scenario(scenario, registry) for name, scenario in scenarios},
        "targets": {},
    }
    for scheme, kind in registry.targets.items():
        with registry.guard(f"the target {scheme} failed in diagnose"):
            sections["targets"][scheme] = list(kind.diagnose())
    broken = {
        plugin.name: [Diagnosis(plugin.origin, False, plugin.error, "Upgrade or uninstall it.")]
        for plugin in registry.plugins
        if plugin.error
    }
    return sections | ({"plugins": broken} if broken else {})


def _target(context: Context, url: str | None) -> dict[str, Findings]:
    from benchctl.hosts.checkup import check_up
    from benchctl.planning.secrets import target_secrets

    target = context.registry.target(str(url))
    secrets = target_secrets(target.url)
    found, scenarios = check_up(target, sorted(context.registry.scenarios.items()))
    sections = {"target": {target.url: found}} | ({"scenarios": scenarios} if scenarios else {})
    return secrets.hide(sections)


def _documents(findings: Findings) -> list[dict[str, object]]:
    return [
        {"name": name, "ok": all(d.ok for d in found), "findings": [asdict(d) for d in found]}
        for name, found in findings.items()
    ]


def _lines(name: str, found: list[Diagnosis]) -> list[list[str]]:
    state = "ready" if all(diagnosis.ok for diagnosis in found) else "MISSING"
    notes = [f"{d.subject}: {d.detail}" + (f" → {d.remedy}" if d.remedy else "") for d in found]
    first, *more = notes or [""]
    return [[name, state, first], *(["", "", note] for note in more)]
