"""`benchctl check`."""

from __future__ import annotations

from typing import Any

import click

import benchctl
from benchctl.cli import completion
from benchctl.cli.common import (
    Context,
    json_option,
    plan_options,
    print_json,
    print_table,
    revision_options,
    store_option,
)


@click.command(epilog="Example: benchctl check specs/ethernet.yaml --quick")
@click.argument(
    "specs", nargs=-1, required=True, metavar="SPEC...", shell_complete=completion.specs
)
@plan_options
@revision_options
@json_option
@store_option
@click.pass_obj
def check(context: Context, /, specs: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Validate specs and print their plans. Nothing is measured."""
    from benchctl.planning.planner import make_plans
    from benchctl.planning.secrets import secret_warnings, unset_variables

    plans = make_plans(specs, benchctl.Options(**given), context.registry)
    for plan in plans:
        for warning in secret_warnings(plan):
            context.registry.warn(warning)
        if unset := unset_variables(plan):
            context.registry.warn(f"to run {plan.name}, set {', '.join(unset)} in the environment")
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


def _print_plan(plan: benchctl.Plan) -> None:
    click.secho(f"{plan.name} is valid, and takes {plan.duration}.", bold=True)
    if project := plan.project:
        click.echo(f"\nproject ({project.root}), whose builds take time too")
        lines = {
            arm if project.compares else "measures": str(r) for arm, r in project.revisions.items()
        }
        lines |= {"build": project.build or "", "imports": ", ".join(project.python_path)}
        lines["installs"] = (
            "" if project.package is None else f"the Python project in {project.package}/"
        )
        print_table([line for line in lines.items() if line[1]], indent="  ")
    for benchmark in plan.benchmarks:
        click.echo(f"\n{benchmark.name} ({benchmark.scenario})")
        labels = [case.label for case in benchmark.cases if case.label]
        shown = "; ".join(labels if len(labels) <= 6 else [*labels[:4], "...", labels[-1]])
        turns = benchmark.turns_taken
        lines = {
            "params": ", ".join(f"{name}={value}" for name, value in benchmark.settings.items()),
            "cases": f"{len(labels)}: {shown}" if labels else "",
            "suite": "its benchmarks are found by the run, and each takes the time below"
            if benchmark.suite
            else "",
            "arms": ", ".join(benchmark.cases[0].params),
            "targets": ", ".join(f"{role}={url}" for role, url in benchmark.targets.items()),
            "turns": benchctl.format_quantity(turns, "s") if turns else "",
            "repeats": str(benchmark.stopping),
            "stats": ", ".join(f"{name}={stat}" for name, stat in benchmark.stats.items()),
            "budgets": ", ".join(dict.fromkeys(budget.metric for budget in benchmark.budgets)),
            "time": benchmark.duration,
        }
        print_table([line for line in lines.items() if line[1]], indent="  ")
