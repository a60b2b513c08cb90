"""`benchctl deploy`."""

import click

from benchctl.cli.common import Context


@click.command(epilog="Example: benchctl deploy ssh://pi ethernet")
@click.argument("url")
@click.argument("specs", nargs=-1, metavar="[SPEC]...")
@click.option("--fresh", is_flag=True, help="Delete the venvs that benchctl made there first.")
@click.pass_obj
def deploy(context: Context, url: str, specs: tuple[str, ...], fresh: bool) -> int:
    """Put what runs need on a target ahead of time.

    That is all that the SPECs need, or without any, what every scenario needs by default. A run
    does the same by itself; this lets it start at once, and without the internet.
    """
    from benchctl.cli.deploy_jobs import deploy_ahead

    return deploy_ahead(context, url, specs, fresh)
