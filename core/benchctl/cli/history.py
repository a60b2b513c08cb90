"""`benchctl history`."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

import click

from benchctl.cli.common import Context, json_option, print_json, store_option, threshold_option
from benchctl.errors import UsageError
from benchctl.text import one_line

if TYPE_CHECKING:
    from benchctl.history.model import Check, History, RunEntry


@click.command(epilog="Example: benchctl history ethernet --check")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--check", is_flag=True, help="Exit 1 if the newest run of a spec has regressed.")
@click.option("--accept", metavar="RUN", help="Take this run's values as the new normal.")
@click.option("--revoke", metavar="RUN", help="Undo --accept.")
@click.option("--only", multiple=True, metavar="GLOB", help="Only these benchmarks or metrics.")
@click.option("--no-secondary", is_flag=True, help="Leave out supporting metrics, such as CPU use.")
@click.option("--overhead-only", is_flag=True, help="Check only the ratios to the baseline.")
@threshold_option("1%", "Ignore smaller changes.")
@click.option(
    "--last",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help="Recent runs to read.  [default: 100]",
)
@click.option("--quick", is_flag=True, help="Include quick runs.")
@click.option("--unfinished", is_flag=True, help="Include runs that did not finish.")
@json_option
@store_option
@click.pass_obj
def history(
    context: Context,
    names: tuple[str, ...],
    check: bool,
    accept: str | None,
    revoke: str | None,
    only: tuple[str, ...],
    no_secondary: bool,
    overhead_only: bool,
    threshold: float,
    last: int | None,
    quick: bool,
    unfinished: bool,
    as_json: bool,
) -> int:
    """Show how each metric moved from run to run, and where it stepped.

    NAME is the name of a spec; without one, all are shown.
    """
    from benchctl.history import check_history, load_history
    from benchctl.history.model import WINDOW

    if overhead_only and not check:
        raise click.UsageError("--overhead-only narrows --check; add that.")
    if revoke is not None:
        _mark(context, revoke, False, quick, unfinished)
    if accept is not None:
        _mark(context, accept, True, quick, unfinished)
    if (accept, revoke) != (None, None) and not (check or as_json):
        return 0
    found = load_history(
        context.store,
        names,
        only=only,
        last=last or WINDOW,
        quick=quick,
        unfinished=unfinished,
        secondary=not no_secondary,
        min_change=threshold,
    )
    # Where every run is left out, the plain output says so itself, in one line.
    _warn(found, of_left_out=bool(found.newest or check or as_json))
    if only and found.newest and not found.series:
        raise UsageError(
            f"no benchmark or metric matches {', '.join(only)}", "`benchctl history` shows them."
        )
    outcome = None
    if check:
        outcome = check_history(found, overhead_only=overhead_only, min_change=threshold)
        if overhead_only and found.series and not outcome.findings:
            raise UsageError("the newest runs have no overhead to check", "Drop --overhead-only.")
    _show(context, found, outcome, as_json)
    return int(bool(outcome and outcome.regressions))


def _show(context: Context, found: History, outcome: Check | None, as_json: bool) -> None:
    from benchctl.history.document import document

    terminal = None if as_json else context.registry.report_formats.get("terminal")
    if terminal is None or terminal.render_history is None:
        print_json(document(found, outcome))
    elif outcome or found.series:
        click.echo(terminal.render_history(found, outcome.findings if outcome else None))
    elif found.left_out and not found.newest:
        kinds = _left_out_as(*found.left_out)
        click.echo(
            f"There are only {' or '.join(kinds)} runs so far. "
            f"Add --{' --'.join(kinds)} to include them."
        )
    else:
        click.echo(
            "There is no history yet. Add runs with `benchctl run SPEC` or `benchctl import FILE`."
        )


def _warn(found: History, of_left_out: bool) -> None:
    warnings = list(found.warnings)
    for run in found.left_out if of_left_out else ():
        state = "quick" if run.status == "complete" else run.status
        warnings.append(
            f"the newest run of {run.name}, {run.id}, is left out ({state}). "
            f"Include it with --{' --'.join(_left_out_as(run))}."
        )
    for warning in warnings:
        logging.getLogger("benchctl").warning(one_line(warning))


def _left_out_as(*runs: RunEntry) -> list[str]:
    """The names of the flags that would include these runs."""
    kinds = ["quick"] if any(run.quick for run in runs) else []
    if any(run.status != "complete" for run in runs):
        kinds.append("unfinished")
    return kinds


def _mark(context: Context, reference: str, accepted: bool, quick: bool, unfinished: bool) -> None:
    run = context.store.open(reference)
    name = one_line(run.plan.name)
    if run.folder.absolute().parent.resolve() != context.store.runs.resolve():
        raise UsageError(
            f"{reference} is not in the store {context.store.folder}",
            "Name its store with --store DIR.",
        )
    for kind, hidden in (
        ("quick", run.plan.quick and not quick),
        ("unfinished", run.status != "complete" and not unfinished),
    ):
        if accepted and hidden:
            raise UsageError(
                f"the run {run.id} is {kind}, so history leaves it out",
                f"Accept another run, or add --{kind}.",
            )
    run.accept(accepted)
    state = "the new normal" if accepted else "no longer accepted as the normal"
    click.echo(f"Run {run.id} is {state} of {name}.", err=True)
