"""`benchctl bisect`."""

from __future__ import annotations

from typing import Any

import click

import benchctl
from benchctl.cli import completion
from benchctl.cli.common import (
    Context,
    json_option,
    plan_options,
    prepare_to_measure,
    print_json,
    store_option,
    threshold_option,
)


@click.command(epilog="Example: benchctl bisect bench.yaml v1.0..main")
@click.argument("spec", shell_complete=completion.specs)
@click.argument("span", metavar="A..B")
@threshold_option("2%", "Ignore smaller changes.")
@plan_options
@json_option
@store_option
@click.pass_obj
def bisect(
    context: Context, /, spec: str, span: str, threshold: float, as_json: bool, **given: Any
) -> None:
    """Find the commits at which a metric changed.

    After Ctrl-C, the same command goes on where it was.
    """
    prepare_to_measure()
    from benchctl.cli.progress import build_lines, say

    try:
        found = benchctl.bisect(
            spec,
            span,
            benchctl.Options(**given),
            threshold=threshold,
            store=context.store,
            registry=context.registry,
            listeners=[build_lines],
            on_progress=say,
        )
    except KeyboardInterrupt:
        say("To go on from here, give the same command again.")
        raise
    terminal = None if as_json else context.registry.report_formats.get("terminal")
    if terminal and terminal.render_bisection:
        click.echo(terminal.render_bisection(found))
    else:
        print_json(found)
