"""`benchctl explain`."""

from __future__ import annotations

from pathlib import Path

import click

import benchctl
from benchctl.cli.common import Context, json_option, prepare_to_measure, print_json, store_option


@click.command(epilog="Example: benchctl explain latest --stacks profile.speedscope.json")
@click.argument("run", default="latest")
@click.option("--only", multiple=True, metavar="GLOB", help="Only these benchmarks.")
@click.option(
    "--repeats",
    type=click.IntRange(3),
    default=10,
    show_default=True,
    metavar="N",
    help="More find smaller changes.",
)
@click.option(
    "--stacks",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write each arm's stacks, for speedscope.",
)
@json_option
@store_option
@click.pass_obj
def explain(
    context: Context,
    run: str,
    only: tuple[str, ...],
    repeats: int,
    stacks: Path | None,
    as_json: bool,
) -> None:
    """Profile a run's arms, and name the functions in which they differ.

    The run's own figures stay as they are. Its reports and the TUI then show this too.
    """
    prepare_to_measure()
    from benchctl.cli.progress import say
    from benchctl.store.files import write_atomically

    stored = context.store.open(run)
    if stacks and not stacks.absolute().parent.is_dir():
        raise benchctl.UsageError(f"there is no folder {stacks.parent}", "Make it first.")
    found = benchctl.explain(
        stored, only, repeats=repeats, registry=context.registry, on_progress=say
    )
    if stacks and found.profiles:
        write_atomically(stacks, found.speedscope().encode())
        say(f"Wrote {stacks}.")
    terminal = None if as_json else context.registry.report_formats.get("terminal")
    if terminal and terminal.render_explanation:
        click.echo(terminal.render_explanation(found))
    else:
        print_json(found.model_dump(mode="json", exclude={"profiles"}))
