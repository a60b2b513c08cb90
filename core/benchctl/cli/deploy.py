"""`benchctl deploy`."""

from pathlib import Path
from typing import Any

import click

import benchctl
from benchctl.cli.common import Context
from benchctl.errors import HostLost, MeasureError

#: A name, a scenario, the parameters of each of its arms, and the folder of their spec.
Job = tuple[str, "benchctl.Scenario", list[Any], Path]


@click.command(epilog="Example: benchctl deploy ssh://pi ethernet")
@click.argument("url")
@click.argument("specs", nargs=-1, metavar="[SPEC]...")
@click.option("--fresh", is_flag=True, help="Delete the venvs that benchctl made there first.")
@click.pass_obj
def deploy(context: Context, url: str, specs: tuple[str, ...], fresh: bool) -> int:
    """Put what runs need on a target ahead of time.

    That is all that the SPECs need, or without any, what every scenario needs by default. A run
    does the same by itself; this lets it start at once, and without the internet.
    """
    from benchctl.hosts import deployment
    from benchctl.hosts.host import Host
    from benchctl.planning.secrets import kept_out_of_errors, target_secrets

    target = context.registry.target(url)
    jobs, secrets = _jobs(specs, context), target_secrets(url)
    if target.is_local or target.device() is not None:
        click.echo(f"Nothing to deploy: {url} is run from this machine's own Python.")
        return 0

    def say(text: str) -> None:
        click.echo(secrets.hide_output(text.rstrip("\n")), err=True)

    width, exit_code = max((len(name) for name, *_ in jobs), default=0), 0
    on_log = say if context.debug else lambda _: None
    with kept_out_of_errors(secrets), Host(target, on_log, say) as host:
        facts = [host.facts.get(name) for name in ("hostname", "os", "architecture", "python")]
        click.echo(secrets.hide(f"{url}: {', '.join(str(fact) for fact in facts if fact)}"))
        if fresh:
            host.forget_packages()
        for name, scenario, all_params, folder in jobs:
            try:
                deployment.deploy(host, scenario, all_params, folder)
                click.echo(f"  {name:{width}}  ready")
            except HostLost:
                raise
            except MeasureError as error:
                click.echo(f"  {name:{width}}  not ready")
                say(f"error: {error}")
                exit_code = 3
    return exit_code


def _jobs(specs: tuple[str, ...], context: Context) -> list[Job]:
    """One for each benchmark of the specs, or without any, for each scenario."""
    from benchctl.plugins.registry import planned_scenarios

    registry = context.registry
    if not specs:
        return [(name, known, [], Path()) for name, known in sorted(registry.scenarios.items())]
    return [
        (f"{plan.name}: {name}", scenario, all_params, plan.folder)
        for plan in (benchctl.make_plan(spec, registry=registry) for spec in specs)
        for name, scenario, all_params in planned_scenarios(plan, registry)
    ]
