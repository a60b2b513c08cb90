"""The terminal UI."""

import gc
import sys
from collections.abc import Iterator

import click

from benchctl import Context, UsageError, hookimpl, store_option


@click.command(epilog="Example: benchctl tui --store results")
@store_option
@click.pass_obj
def tui(context: Context) -> None:
    """Pick, run, watch and compare in the terminal."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError(
            "the terminal UI needs a terminal",
            "Over SSH, connect with `ssh -t`. In a script, use `benchctl run` and `show`.",
        )
    # Starting makes many objects and little garbage; looking for it would slow the first paint.
    gc.set_threshold(50_000)
    from benchctl_tui.app import BenchctlApp

    app = BenchctlApp(context)
    try:
        app.run()
    finally:
        app.session.close()
    if app.return_code:
        click.get_current_context().exit(3)


@hookimpl
def benchctl_commands() -> Iterator[click.Command]:
    yield tui
