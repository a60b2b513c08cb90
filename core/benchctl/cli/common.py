"""What commands share, those of plugins too."""

from __future__ import annotations

import json
import logging
import os
import shutil
import signal
import sys
import textwrap
import threading
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import cached_property, reduce
from importlib import import_module
from typing import Any, TypeVar

import click

import benchctl

Command = TypeVar("Command", bound=Callable[..., Any])


class Context:
    """A command gets this by `@click.pass_obj`."""

    def __init__(self, debug: bool = False) -> None:
        self.debug = debug
        self.store_folder: str | None = None

    @cached_property
    def registry(self) -> benchctl.Registry:
        return benchctl.Registry.installed()

    @cached_property
    def store(self) -> benchctl.Store:
        return benchctl.Store(self.store_folder)

    def show(
        self,
        results: benchctl.Result | Sequence[benchctl.Result],
        as_json: bool = False,
        *,
        as_list: bool = False,
        in_full: bool = False,
    ) -> None:
        """Prints results as `show` does."""
        results = [results] if isinstance(results, benchctl.Result) else results
        formats = self.registry.report_formats
        if as_json or "terminal" not in formats:
            documents = [result.model_dump(mode="json") for result in results]
            print_json(documents if as_list or len(documents) != 1 else documents[0])
        else:
            terminal = formats["terminal"]
            render = (terminal.render_all if in_full else None) or terminal.render
            click.echo(render(results, ()), nl=False)


def prepare_to_measure(
    early_with: benchctl.Registry | None = None, reads_specs: bool = True, revisions: bool = False
) -> None:
    """Loads what a run needs, without BLAS threads: those would spin beside the first trials.

    Given a registry, it has this machine's agent started meanwhile.
    """
    from benchctl_spec.source import decode

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Its first call unpacks tables for a tenth of a second, which another core can do meanwhile.
    if reads_specs:
        threading.Thread(target=decode, args=[b"warm"], daemon=True).start()
    if early_with and "local" in early_with.targets:
        from benchctl.hosts.connection import start_early

        start_early(early_with.target("local"), revisions)
    chosen = os.environ.get("OPENBLAS_NUM_THREADS")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    try:
        import_module("benchctl.analysis.stats")
    finally:
        if chosen is None:
            del os.environ["OPENBLAS_NUM_THREADS"]
        else:
            os.environ["OPENBLAS_NUM_THREADS"] = chosen


def print_json(document: object) -> None:
    """One strict JSON document on stdout: what is not finite becomes null."""
    finite = json.loads(json.dumps(document, default=_plain), parse_constant=lambda _: None)
    ctx = click.get_current_context(silent=True)
    click.echo(json.dumps(finite, indent=2), file=ctx.meta.get("stdout") if ctx else None)


def _plain(value: Any) -> object:
    """Results and their parts, and numpy's numbers and arrays."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")


def _keep_stdout(ctx: click.Context, _: click.Parameter, value: bool) -> bool:
    """Whatever a plugin prints must not land in the document."""
    if value:
        ctx.meta["stdout"] = sys.stdout
        ctx.with_resource(redirect_stdout(sys.stderr))
    return value


def _set_store(ctx: click.Context, _: click.Parameter, value: str | None) -> None:
    if value is not None:
        ctx.ensure_object(Context).store_folder = value


def _set_debug(ctx: click.Context, _: click.Parameter, value: bool) -> None:
    if value:
        ctx.ensure_object(Context).debug = True
        logging.getLogger("benchctl").setLevel(logging.DEBUG)


def _read_threshold(ctx: click.Context, _: click.Parameter, text: str) -> float:
    from benchctl_spec.units import parse_quantity

    try:
        share = parse_quantity(text, "ratio")
        if share < 0:
            raise ValueError("it cannot be negative")
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--threshold") from error
    return share


def store_option(command: Command) -> Command:
    """`--store`, which sets `Context.store`."""
    return click.option(
        "--store",
        metavar="DIR",
        expose_value=False,
        callback=_set_store,
        help="Where runs are kept.  [default: $BENCHCTL_STORE or .benchctl]",
    )(command)


debug_option = click.option(
    "--debug", is_flag=True, expose_value=False, callback=_set_debug, help="Show tracebacks."
)


def json_option(command: Command) -> Command:
    """`--json`, passed as `as_json`."""
    return click.option(
        "--json", "as_json", is_flag=True, callback=_keep_stdout, help="Print one JSON document."
    )(command)


def threshold_option(default: str, help: str) -> Callable[[Command], Command]:
    """`--threshold`, passed as a share: `5%` is 0.05."""
    return click.option(
        "--threshold", default=default, show_default=True, callback=_read_threshold, help=help
    )


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator. The help lists them in this order."""
    return lambda command: reduce(lambda done, option: option(done), reversed(options), command)


jobs_option = click.option(
    "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Machines at once."
)
#: The fields of `Options` that compare revisions.
revision_options = together(
    click.option("--against", metavar="REV", help="Compare with this commit or branch."),
    click.option("--revision", metavar="REV", help="Measure this, not the working tree."),
    click.option("--threshold", metavar="PERCENT", help="Fail a main metric this much worse."),
)
#: The other fields of `Options`.
plan_options = together(
    click.option("--quick", is_flag=True, help="A short run that checks the set-up."),
    click.option(
        "--target", "targets", multiple=True, metavar="[ROLE=]URL", help="Where roles run."
    ),
    click.option(
        "--set",
        "overrides",
        multiple=True,
        metavar="[BENCHMARK.]NAME=VALUE",
        help="Set a parameter, or narrow a sweep.",
    ),
    click.option("--only", multiple=True, metavar="GLOB", help="Only these benchmarks."),
    click.option("--turns", metavar="LENGTH|off", help="Turns for arms that have roles."),
    click.option("--repeats", type=click.IntRange(1), metavar="N", help="Take exactly N."),
    click.option("--precision", metavar="PERCENT", help="Repeat until known to ± this."),
    click.option("--time-limit", metavar="TIME", help="The most time for a case, as in 5min."),
    click.option("--seed", type=click.IntRange(0), metavar="N", help="Fix the random order."),
)


def print_table(
    rows: Sequence[Sequence[str]], header: Sequence[str] = (), indent: str = ""
) -> None:
    """Plain columns; the last one wraps."""
    lines = [header, *rows] if header else list(rows)
    widths = [max(len(line[at]) for line in lines) for at in range(len(lines[0]) - 1)]
    for line in lines:
        start = indent + "".join(f"{cell:{n}}  " for cell, n in zip(line, widths, strict=False))
        room = max(30, min(shutil.get_terminal_size((100, 24)).columns, 120) - len(start))
        rest = textwrap.wrap(line[-1], room, break_long_words=False, break_on_hyphens=False)
        text = (start + f"\n{' ' * len(start)}".join(rest)).rstrip()
        click.secho(text, bold=line is header or None)
