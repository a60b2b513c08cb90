"""`benchctl site`. `build.build` writes the asv site, and `server.Server` serves it."""

import contextlib
import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from benchctl import Context, hookimpl, store_option


@click.command(epilog="Example: benchctl site -o site --offline --serve")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A new or empty folder, or an earlier site.",
)
@click.option("--offline", is_flag=True, help="Put the scripts in the site, so it needs no CDN.")
@click.option("--serve", is_flag=True, help="Serve it on loopback until Ctrl-C.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="For --serve.")
@click.option("--commit-url", metavar="URL", help="Link each commit to this address plus its hash.")
@click.option(
    "--last",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help="Recent runs to show.  [default: 1000]",
)
@click.option("--quick", is_flag=True, help="Include quick runs.")
@click.option("--unfinished", is_flag=True, help="Include runs that did not finish.")
@store_option
@click.pass_obj
def site(
    context: Context, /, output: Path, serve: bool, port: int, last: int | None, **choices: Any
) -> None:
    """Publish the history as an asv (airspeed velocity) site.

    NAME is the name of a spec; without one, all are shown.
    """
    from .build import WINDOW, build
    from .server import Server

    made = build(context.store, output, last=last or WINDOW, **choices)
    for warning in made.warnings:
        logging.getLogger("benchctl").warning(warning)
    click.echo(f"Wrote {made.pages / 'index.html'} (runs: {made.runs}, points: {made.points}).")
    if not serve:
        click.echo("Its pages need a web server: add --serve to look at them.")
        return
    with Server(output, port) as server, contextlib.suppress(KeyboardInterrupt):
        click.echo(f"Serving {server.url} until Ctrl-C.")
        while True:
            time.sleep(3600)


@hookimpl
def benchctl_commands() -> Iterator[click.Command]:
    yield site
