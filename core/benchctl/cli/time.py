"""`benchctl time`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

import benchctl
from benchctl.cli.common import Context, prepare_to_measure, print_json
from benchctl.cli.run import exit_code, measure, run, run_options

if TYPE_CHECKING:
    from benchctl.planning.one_line import OneLine

EXAMPLES = """Example: benchctl time 'gzip -1 -c data' 'gzip -9 -c data'

\b
Or: benchctl time --python --setup 'x = list(range(1000))' 'sorted(x)' 'max(x)'"""
#: The fields of `OneLine`.
OWN = ("sources", "python", "setup", "shell", "prepare", "names", "sweeps")


class QuotedArguments(click.Command):
    """A command whose arguments are command lines, so an unknown option is probably theirs."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            remedy = "If it is your command's, put that whole command in quotes."
            raise click.UsageError(f"{error.format_message()}\n{remedy}", ctx) from error


@click.command(cls=QuotedArguments, epilog=EXAMPLES)
@click.argument("sources", nargs=-1, metavar="COMMAND...")
@click.option("--python", is_flag=True, help="They are Python statements.")
@click.option("--setup", "-s", multiple=True, metavar="CODE", help="Python to run first, untimed.")
@click.option("--prepare", metavar="COMMAND", help="Runs before every run, untimed.")
@click.option("--shell", is_flag=True, help="Use the shell, even with no | or the like.")
@click.option("--name", "names", multiple=True, metavar="TEXT", help="A name for each, in turn.")
@click.option(
    "--sweep", "sweeps", multiple=True, metavar="NAME=A,B", help="Values to put for {NAME}."
)
@click.option("--print-spec", is_flag=True, help="Print the spec for this, and measure nothing.")
@run_options
@click.pass_context
def time(ctx: click.Context, /, print_spec: bool, strict: bool, as_json: bool, **given: Any) -> Any:
    """Compare commands or Python statements, with no spec file.

    Each argument is an arm, and the first is the baseline. --set takes any parameter of the
    scenario `command`, or with --python of `python.statement`.

    Unless a store is named, the run is kept outside this folder. `show time`, `report time` and
    `explain time` find it.
    """
    context: Context = ctx.obj
    own = {name: given.pop(name) for name in OWN}
    if given["resume"]:
        if print_spec or any(own.values()):
            raise click.UsageError("--resume goes on as the run began: leave the rest out.")
        return ctx.invoke(run, strict=strict, as_json=as_json, **given)
    if not own["sources"]:
        raise click.UsageError("Name what to time, as in: benchctl time 'sleep 0.01' 'sleep 0.02'")
    label, jobs, _ = (given.pop(name) for name in ("label", "jobs", "resume"))
    if not print_spec:
        prepare_to_measure(context.registry, reads_specs=False)
    from benchctl.planning.one_line import OneLine, plan_one_line
    from benchctl.planning.secrets import secret_warnings
    from benchctl.store import forget_old_one_liners, one_line_store

    line = OneLine(**own)
    plan = plan_one_line(line, benchctl.Options(**given), context.registry)
    if print_spec:
        for warning in secret_warnings(plan):
            context.registry.warn(warning)
        return (
            print_json({"spec": plan.spec_text})
            if as_json
            else click.echo(plan.spec_text, nl=False)
        )
    if line.shell_syntax and not line.shell:
        _note(f"Because of {line.shell_syntax}, a shell runs each command. Its start is timed too.")
    has_store = context.store_folder or os.environ.get("BENCHCTL_STORE")
    if not has_store:
        forget_old_one_liners()
        context.store = one_line_store()
    [result] = measure(context, [plan], label, jobs, as_json)
    if as_json:
        context.show(result, as_json=True)
    else:
        for hint in _hints(line, result):
            _note(hint)
        if result.results and not has_store:
            _note(
                f"For more: benchctl report time{', benchctl explain time' if line.python else ''}"
            )
    return exit_code([result], strict)


def _hints(line: OneLine, result: benchctl.Result) -> Iterator[str]:
    """What remedies that are written for a spec leave out."""
    remedies = [problem.remedy for problem in result.problems] + [c.remedy for c in result.caveats]
    are_words = len(line.sources) > 1 and not any(" " in source for source in line.sources)
    if result.problems and are_words and not line.python:
        yield f"Each argument is a whole command. For one: benchctl time '{' '.join(line.sources)}'"
    elif any(re.search(r"`\w+[`:]", remedy) for remedy in remedies):
        yield "Here a parameter is set by --set NAME=VALUE."


def _note(text: str) -> None:
    click.secho(text, dim=True, err=True)
