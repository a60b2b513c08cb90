"""`benchctl compare`."""

import click

from benchctl.cli.common import Context, json_option, store_option, threshold_option


@click.command(epilog="Example: benchctl compare latest~1 latest --threshold 10%")
@click.argument("runs", nargs=-1, metavar="RUN RUN...")
@threshold_option("5%", "What counts as a regression.")
@json_option
@store_option
@click.pass_obj
def compare(context: Context, runs: tuple[str, ...], threshold: float, as_json: bool) -> int:
    """Lay stored runs side by side, each against the first.

    Exits 1 if the machines match and a whole interval is worse than the threshold.
    """
    if len(runs) < 2:
        raise click.UsageError("Name two runs or more; `benchctl list runs` shows them.")
    from benchctl.analysis import across_runs

    results = [context.store.open(run).result(context.registry) for run in runs]
    compared = across_runs.compare_results(results, threshold)
    context.show([compared], as_json=as_json)
    return int(any(row.versus and row.versus.regression for row in compared.results))
