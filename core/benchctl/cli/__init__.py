"""The command line. Commands import what they need when they run, so that it starts quickly."""

from __future__ import annotations

import errno
import gc
import logging
import os
import sys
import traceback

import click

from benchctl.cli import (
    backfill,
    bisect,
    check,
    compare,
    deploy,
    describe,
    doctor,
    explain,
    history,
    new,
    run,
    show,
    time,
)
from benchctl.cli.common import Context, debug_option, store_option
from benchctl.cli.list import list_
from benchctl.errors import BenchctlError, did_you_mean
from benchctl.version import VERSION


class Commands(click.Group):
    """Core's commands and the plugins'. All of them take `--debug`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *ctx.ensure_object(Context).registry.commands})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = self.commands.get(cmd_name)
        command = command or ctx.ensure_object(Context).registry.commands.get(cmd_name)
        return command and _with_debug(command)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not (ctx.resilient_parsing or args[0].startswith("-") or self.get_command(ctx, args[0])):
            ctx.fail(
                f"No such command '{args[0]}'. {did_you_mean(args[0], self.list_commands(ctx))}"
            )
        return super().resolve_command(ctx, args)


def _with_debug(command: click.Command) -> click.Command:
    if all(parameter.name != "debug" for parameter in command.params):
        debug_option(command)
        for inner in getattr(command, "commands", {}).values():
            _with_debug(inner)
    return command


@click.group(
    cls=Commands,
    commands=[
        run.run,
        time.time,
        check.check,
        describe.describe,
        new.new,
        describe.schema,
        deploy.deploy,
        doctor.doctor,
        history.history,
        list_,
        compare.compare,
        show.show,
        bisect.bisect,
        explain.explain,
        backfill.backfill,
    ],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: benchctl run ethernet --quick",
)
@click.version_option(VERSION, prog_name="benchctl")
@store_option
@debug_option
@click.pass_context
def cli(ctx: click.Context) -> None:
    """What does this option cost against that one, and can you believe the number?

    Without a command, opens the terminal UI.
    """
    if ctx.invoked_subcommand is None:
        on_terminal = sys.stdin.isatty() and sys.stdout.isatty()
        tui = ctx.ensure_object(Context).registry.commands.get("tui") if on_terminal else None
        if tui:
            ctx.invoke(tui)
        else:
            click.echo(ctx.get_help())


class _MaskingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _masked(super().format(record))


def _masked(text: str) -> str:
    """For what is said before there is a plan, or without one, as by `deploy`."""
    from benchctl_spec.secrets.texts import mask_text

    return mask_text(text, sys.argv[1:])


def main() -> None:
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    # On Windows, output into a pipe or a file would be in a code page that lacks → and ≥.
    encoding = "utf-8" if os.name == "nt" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a legacy code page must not turn µ into a crash
            stream.reconfigure(encoding=encoding, errors="replace")
    handler = logging.StreamHandler()
    handler.setFormatter(_MaskingFormatter("warning: %(message)s"))
    logging.getLogger("benchctl").addHandler(handler)
    code = _exit_code(Context(debug="--debug" in sys.argv))
    gc.freeze()  # or Python would search them all for garbage as it ends
    sys.exit(code)


def _exit_code(context: Context) -> int:
    try:
        code = cli.main(prog_name="benchctl", obj=context, standalone_mode=False)
        sys.stdout.flush()
        return code if isinstance(code, int) else 0
    except click.ClickException as error:
        error.show()
        return 2
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if context.debug:
            click.echo(_masked(traceback.format_exc()), err=True, nl=False)
        if isinstance(error, BenchctlError):
            click.echo(_masked(f"error: {error}"), err=True)
            return error.exit_code
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            click.echo("error: the disk is full\nMake room, or write elsewhere.", err=True)
            return 3
        from benchctl.plugins.faults import blame

        told = blame(error, context.registry.plugins) or f"{type(error).__name__}: {error}"
        click.echo(_masked(f"error: {told}\n--debug shows the traceback."), err=True)
        return 3
