"""`benchctl list`."""

import logging
from collections.abc import Callable, Iterator
from typing import Any

import click

import benchctl
from benchctl.cli.common import Context, json_option, print_json, print_table, store_option
from benchctl.text import one_line

Items = Iterator[dict[str, Any]]


def scenarios(context: Context) -> Items:
    for name, scenario in sorted(context.registry.scenarios.items()):
        yield {"name": name, "description": scenario.description}


def targets(context: Context) -> Items:
    for name, target in context.registry.targets.items():
        yield {"name": name, "usage": target.usage, "description": target.description}


def plugins(context: Context) -> Items:
    from benchctl.plugins.registry import OFFERS

    for offer in OFFERS:
        getattr(context.registry, offer)  # most faults show only once a hook is called
    for plugin in context.registry.plugins:
        summary = (plugin.module.__doc__ or "").strip().partition("\n")[0]
        description = f"did not load: {plugin.error}" if plugin.error else summary
        yield {"name": plugin.name, "origin": plugin.origin, "description": description}


def specs(context: Context) -> Items:
    for spec in benchctl.list_specs():
        try:
            header = spec.header()
            name, description = header.name, header.description
        except benchctl.UsageError as error:
            name, description = spec.path.stem, f"broken: {error.problems[0].message}"
        yield {"name": name, "path": spec.reference, "description": description}


def runs(context: Context) -> Items:
    for run in benchctl.list_runs(context.store):
        if run.problem:
            logging.getLogger("benchctl").warning(run.problem)
        if run.status != "damaged":
            yield {
                "id": run.id,
                "name": run.name,
                "status": run.status,
                "date": run.date.isoformat(),
                "verdict": run.verdict,
                "quick": run.quick,
                "label": run.label,
            }


def print_runs(items: list[dict[str, Any]]) -> None:
    """One unwrapped line each, in one write: there may be tens of thousands."""
    rows = [
        (
            run["id"],
            one_line(run["name"]),
            run["date"][:16].replace("T", " "),
            run["status"] + (", quick" if run["quick"] else ""),
            run["verdict"] or "",
            one_line(run["label"] or ""),
        )
        for run in items
    ]
    header = ("id", "name", "date (UTC)", "status", "verdict", "label")
    layout = "  ".join(f"{{:{max(map(len, cells))}}}" for cells in zip(header, *rows, strict=True))
    click.secho(layout.format(*header).rstrip(), bold=True)
    click.echo("\n".join(layout.format(*row).rstrip() for row in rows))


KINDS: dict[str, Callable[[Context], Items]] = {
    kind.__name__: kind for kind in (scenarios, targets, plugins, specs, runs)
}


@click.command("list", epilog="Example: benchctl list scenarios")
@click.argument("kind", type=click.Choice(list(KINDS)))
@json_option
@store_option
@click.pass_obj
def list_(context: Context, kind: str, as_json: bool) -> None:
    """List scenarios, targets, plugins, specs or runs."""
    items = list(KINDS[kind](context))
    if as_json:
        print_json(items)
    elif items and kind == "runs":
        print_runs(items)
    elif items:
        print_table([[str(cell or "") for cell in item.values()] for item in items], list(items[0]))
    else:
        click.echo(f"There are no {kind} yet.")
