"""Commands for writing specs and plugins: `check`, `describe`, `schema` and `new`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchctl.cli import completion
from benchctl.cli.common import (
    Context,
    json_option,
    plan_options,
    print_json,
    print_table,
    rough_duration,
    store_option,
)
from benchctl.errors import UsageError

if TYPE_CHECKING:
    from benchctl.plan import Plan, PlannedBenchmark


@click.command(epilog="Example: benchctl check specs/ethernet.yaml --quick")
@click.argument(
    "specs", nargs=-1, required=True, metavar="SPEC...", shell_complete=completion.specs
)
@plan_options
@json_option
@store_option
@click.pass_obj
def check(context: Context, /, specs: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Validate specs and print their plans. Nothing is measured."""
    from benchctl.planning import Options, make_plans

    plans = make_plans(specs, Options(**given), context.registry)
    if as_json:
        # What is left depends on the spec's meaning alone, not on its spelling or place.
        incidental = {"spec_text", "spec_path", "seed", "command"}
        documents = [
            plan.model_dump(mode="json", exclude=incidental) | {"seconds": plan.seconds}
            for plan in plans
        ]
        print_json(documents if len(specs) > 1 else documents[0])
    else:
        for plan in plans:
            _print_plan(plan)


def _print_plan(plan: Plan) -> None:
    click.secho(f"{plan.name} is valid, and takes about {rough_duration(plan.seconds)}.", bold=True)
    for benchmark in plan.benchmarks:
        click.echo(f"\n{benchmark.name} ({benchmark.scenario})")
        labels = [case.label for case in benchmark.cases if case.label]
        shown = "; ".join(labels if len(labels) <= 6 else [*labels[:4], "...", labels[-1]])
        lines = {
            "params": ", ".join(f"{name}={value}" for name, value in benchmark.settings.items()),
            "cases": f"{len(labels)}: {shown}" if labels else "",
            "arms": ", ".join(benchmark.cases[0].params),
            "targets": ", ".join(f"{role}={url}" for role, url in benchmark.targets.items()),
            "repeats": _repeats(benchmark),
            "budgets": ", ".join(dict.fromkeys(budget.metric for budget in benchmark.budgets)),
            "time": f"about {rough_duration(benchmark.seconds)}",
        }
        print_table([line for line in lines.items() if line[1]], indent="  ")


def _repeats(benchmark: PlannedBenchmark) -> str:
    if benchmark.time_limit is None:
        return str(benchmark.repeats)
    early = " or ".join(map(str, benchmark.looks[:-1]))
    stop = f"; {early} if that decides the budgets" if early else ""
    return f"{benchmark.repeats}, within {rough_duration(benchmark.time_limit)} a case{stop}"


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


@click.group(epilog="Example: benchctl new spec python.call -o sorting.yaml")
def new() -> None:
    """Start a spec or a plugin."""


@new.command(epilog="Example: benchctl new spec python.call -o sorting.yaml")
@click.argument("name", metavar="SCENARIO", shell_complete=completion.scenarios)
@click.option("-o", "--output", metavar="FILE", help="Write it there instead of printing it.")
@click.pass_obj
def spec(context: Context, name: str, output: str | None) -> None:
    """Print a starter spec for a scenario."""
    from benchctl_spec.template import new_spec

    text = new_spec(context.registry.scenario(name))
    if output is None:
        return click.echo(text, nl=False)
    try:
        with Path(output).open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(
            f"cannot write {output}: {error.strerror}", "Name another file."
        ) from error
    click.echo(f"Wrote {output}. Edit it, then: benchctl run {output}", err=True)


@new.command(epilog="Example: benchctl new plugin my-codec")
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path))
@click.pass_obj
def plugin(context: Context, folder: Path) -> None:
    """Write the folder NAME: a package with a working scenario, a spec and tests."""
    from benchctl.installing import pip_install, python, quote
    from benchctl.new_plugin import write_plugin

    name = write_plugin(folder, context.registry)
    click.echo(f"Wrote the plugin '{name}' to {folder}. Install it, run it and test it:")
    click.echo(f"  cd {quote(str(folder))}")
    click.echo(f"  {pip_install('-e', '.[test]')}")
    click.echo("  benchctl run specs/example.yaml --quick")
    click.echo(f"  {python()} -m pytest")
