"""`benchctl backfill`."""

from __future__ import annotations

from typing import Any

import click

import benchctl
from benchctl.cli import completion
from benchctl.cli.common import (
    Context,
    jobs_option,
    json_option,
    plan_options,
    prepare_to_measure,
    print_json,
    store_option,
)
from benchctl.errors import MeasureError


@click.command(epilog="Example: benchctl backfill bench.yaml v1.0..main --every 10")
@click.argument("spec", shell_complete=completion.specs)
@click.argument("span", metavar="A..B")
@click.option("--every", type=click.IntRange(1), default=1, metavar="N", help="Every Nth commit.")
@click.option(
    "--against",
    metavar="REV",
    help="The fixed revision.  [default: that of earlier backfills, or B]",
)
@jobs_option
@plan_options
@json_option
@store_option
@click.pass_obj
def backfill(
    context: Context, /, spec: str, span: str, every: int, jobs: int, as_json: bool, **given: Any
) -> None:
    """Add past commits to the history, each measured beside one fixed revision.

    Commits that the store has are skipped, so after Ctrl-C the same command goes on.
    """
    prepare_to_measure()
    from benchctl.cli.progress import build_lines, say
    from benchctl.model.revisions import BASE

    done = benchctl.backfill(
        spec,
        span,
        benchctl.Options(**given),
        every=every,
        jobs=jobs,
        store=context.store,
        registry=context.registry,
        listeners=[build_lines],
        on_result=lambda result: say(_line(result)),
    )
    failed = [result for result in done.results if result.problems]
    for problem in (problem for result in failed for problem in result.problems):
        if problem.arm == BASE:
            raise MeasureError(
                f"the fixed revision cannot be measured: {problem.message}",
                f"{problem.remedy} Or name another with --against.".strip(),
            )
    if failed and len(failed) == len(done.results) and not done.stored:
        first = failed[0].problems[0]
        raise MeasureError(f"no commit could be measured: {first.message}", first.remedy)
    if as_json:
        return print_json({"anchor": done.anchor, "runs": done.results, "stored": done.stored})
    counts = {
        "measured": len(done.results) - len(failed),
        "stored already": len(done.stored),
        "could not be measured": len(failed),
    }
    told = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    click.echo(f"Commits against {done.anchor.commit[:10]}: {told}. `benchctl history` shows them.")


def _line(result: benchctl.Result) -> str:
    *_, revision = result.revisions.values()
    if result.problems:
        reason = result.problems[0].message.partition("\n")[0].rstrip(":")
        return f"{revision}: not measured (`benchctl show {result.id}`). {reason}"
    return f"{revision}: run {result.id}"
