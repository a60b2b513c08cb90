"""`benchctl history`."""

import logging

import click

from benchctl.cli.common import Context, json_option, print_json, store_option
from benchctl.errors import UsageError


@click.command(epilog="Example: benchctl history ethernet --check")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--check", is_flag=True, help="Exit 1 if the newest run of a spec has regressed.")
@click.option("--accept", metavar="RUN", help="Take this run's values as the new normal.")
@click.option("--revoke", metavar="RUN", help="Undo --accept.")
@click.option("--only", multiple=True, metavar="GLOB", help="Only these benchmarks or metrics.")
@click.option("--no-secondary", is_flag=True, help="Leave out supporting metrics, such as CPU use.")
@click.option("--overhead-only", is_flag=True, help="Check only the ratios to the baseline.")
@click.option("--threshold", default="1%", show_default=True, help="Ignore smaller changes.")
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
    threshold: str,
    last: int | None,
    quick: bool,
    unfinished: bool,
    as_json: bool,
) -> int:
    """Show how each metric moved from run to run, and where it stepped.

    NAME is the name of a spec; without one, all are shown.
    """
    from benchctl.cli import history_output as output
    from benchctl.history import check_history, load_history
    from benchctl.history.document import document
    from benchctl.history.model import WINDOW

    min_change = _share(threshold)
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
        min_change=min_change,
    )
    # Where every run is left out, the plain output says so itself, in one line.
    left_out = found.left_out if found.newest or check or as_json else ()
    for warning in (*found.warnings, *map(output.left_out, left_out)):
        logging.getLogger("benchctl").warning(printable(warning))
    if only and found.newest and not found.series:
        raise UsageError(
            f"no benchmark or metric matches {', '.join(only)}", "`benchctl history` shows them."
        )
    outcome = None
    if check:
        outcome = check_history(found, overhead_only=overhead_only, min_change=min_change)
        if overhead_only and found.series and not outcome.findings:
            raise UsageError("the newest runs have no overhead to check", "Drop --overhead-only.")
    if as_json:
        print_json(document(found, outcome))
    else:
        lines = output.check_lines(found, outcome) if outcome else output.history_lines(found)
        click.echo("\n".join(lines))
    return int(bool(outcome and outcome.regressions))


def printable(text: str) -> str:
    """Users' text, without the control characters that would steer a terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _share(text: str) -> float:
    from benchctl_spec.units import parse_quantity

    try:
        share = parse_quantity(text, "ratio")
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--threshold") from error
    if share < 0:
        raise click.BadParameter("it cannot be negative", param_hint="--threshold")
    return share


def _mark(context: Context, reference: str, accepted: bool, quick: bool, unfinished: bool) -> None:
    run = context.store.open(reference)
    name = printable(run.plan.name)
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
