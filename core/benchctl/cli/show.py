"""`benchctl show`."""

import click

from benchctl.cli.common import Context, json_option, store_option


@click.command(epilog="Example: benchctl show latest~1")
@click.argument("run", default="latest")
@click.option("--all", "in_full", is_flag=True, help="Every table, verdict and caveat.")
@json_option
@store_option
@click.pass_obj
def show(context: Context, run: str, in_full: bool, as_json: bool) -> None:
    """Show a stored run, by default the latest.

    RUN is an id, a unique prefix of one, latest, latest~N or a run's folder. The last run of
    `benchctl time` is called time.
    """
    context.show(
        [context.store.open(run).result(context.registry)], as_json=as_json, in_full=in_full
    )
