"""`benchctl describe` and `benchctl schema`."""

from dataclasses import asdict

import click

from benchctl.cli import completion
from benchctl.cli.common import Context, json_option, print_json, print_table


@click.command(epilog="Example: benchctl describe lsl.stream")
@click.argument("name", metavar="SCENARIO", shell_complete=completion.scenarios)
@json_option
@click.pass_obj
def describe(context: Context, name: str, as_json: bool) -> None:
    """Show a scenario's method, parameters and metrics."""
    from benchctl_spec.fields import describe_params

    scenario = context.registry.scenario(name)
    params = describe_params(scenario.params)
    metrics = [metric for metric in scenario.metrics if not metric.hidden]
    if as_json:
        about = {"name": name, "description": scenario.description, "method": scenario.method}
        lists = {"params": [asdict(p) for p in params], "metrics": [asdict(m) for m in metrics]}
        return print_json(about | {"roles": list(scenario.roles)} | lists)
    click.secho(f"{name}: {scenario.description}\n", bold=True)
    if scenario.method:
        click.echo(click.wrap_text(scenario.method, 100, preserve_paragraphs=True) + "\n")
    rows = [
        [p.name, "(required)" if p.required else p.default or "", f"{p.description} [{p.kind}]"]
        for p in params
    ]
    print_table(rows, ["parameter", "default", "meaning"])
    click.echo()
    rows = [[m.name, m.unit, m.better, m.summary, m.description] for m in metrics]
    print_table(rows, ["metric", "unit", "better", "summary", "meaning"])
    click.echo(f"\nRoles: {', '.join(scenario.roles)}. Start a spec with: benchctl new spec {name}")


@click.command(epilog="Example: benchctl schema > benchctl.schema.json")
@click.pass_obj
def schema(context: Context) -> None:
    """Print the JSON Schema of specs, for completion in editors."""
    from benchctl_spec.schema import json_schema

    print_json(json_schema(context.registry.scenarios))
