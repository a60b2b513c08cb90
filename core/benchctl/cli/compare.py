"""`benchctl compare`."""

import click

from benchctl.cli.common import Context, json_option, store_option


@click.command(epilog="Example: benchctl compare latest~1 latest --threshold 10%")
@click.argument("runs", nargs=-1, metavar="RUN RUN...")
@click.option("--threshold", default="5%", show_default=True, help="What counts as a regression.")
@json_option
@store_option
@click.pass_obj
def compare(context: Context, runs: tuple[str, ...], threshold: str, as_json: bool) -> int:
    """Lay stored runs side by side, each against the first.

    Exits 1 if the machines match and a whole interval is worse than the threshold.
    """
    if len(runs) < 2:
        raise click.UsageError("Name two runs or more; `benchctl list runs` shows them.")
    from benchctl.analysis import across_runs
    from benchctl_spec.units import parse_quantity

    try:
        share = parse_quantity(threshold, "ratio")
        if share < 0:
            raise ValueError("it cannot be negative")
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--threshold") from error
    results = [context.store.open(run).result(context.registry) for run in runs]
    compared = across_runs.compare_results(results, share)
    context.show([compared], as_json=as_json)
    return int(any(row.versus and row.versus.regression for row in compared.results))
