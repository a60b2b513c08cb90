"""`benchctl import`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from benchctl import Context, json_option, store_option

if TYPE_CHECKING:
    from datetime import datetime


def _date(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    from benchctl_plugins.importers.common import date

    if moment := date(text):
        return moment
    raise click.BadParameter(f"'{text}' is not a date like 2026-03-28 or 2026-03-28T14:05+01:00")


def _unit(_: click.Context, __: click.Parameter, symbol: str | None) -> str | None:
    from benchctl import unit_of

    try:
        unit_of(symbol or "")
    except ValueError as error:
        raise click.BadParameter(f"{error}; for plain numbers, count") from error
    return symbol


@click.command("import", epilog="Example: benchctl import wifi.csv --metric latency --unit ms")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--name", help="Name the runs, and so their history.  [default: the file's name]")
@click.option(
    "--date",
    callback=_date,
    metavar="DATE",
    help="When it was measured; UTC unless it says.  [default: what the file says, or now]",
)
@click.option("--label", metavar="TEXT", help="A note to find the runs by.")
@click.option("--machine", envvar="BENCHCTL_MACHINE", metavar="NAME", help="Where it was measured.")
@click.option(
    "--baseline", metavar="ARM", help="What the others are compared with.  [default: first]"
)
@click.option("--format", metavar="NAME", help="Use this importer, whatever the file looks like.")
@click.option("--metric", metavar="NAME", help="Tables: what was measured.")
@click.option("--unit", callback=_unit, metavar="UNIT", help="Tables: ms, MB/s, %, count, ...")
@click.option(
    "--better", type=click.Choice(["lower", "higher"]), help="Tables: the good direction."
)
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="Tables: the decimal mark.")
@click.option("--columns", metavar="A,B", help="Tables: the columns that hold measurements.")
@click.option("--unpaired", is_flag=True, help="Tables: a row's values were not measured together.")
@json_option
@store_option
@click.pass_obj
def import_command(
    context: Context,
    /,
    files: tuple[str, ...],
    name: str | None,
    date: datetime | None,
    label: str | None,
    machine: str | None,
    columns: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Store and analyse other tools' results, one run per file.

    Reads the JSON of pyperf, pytest-benchmark, hyperfine, Google Benchmark and the quantum-safe
    harness, and CSV or TSV tables: a column per arm and a row per repeat, or the columns arm,
    repeat and value. A file may hold up to 50 MB.
    """
    from benchctl import ImportOptions, import_files

    chosen = tuple(dict.fromkeys(filter(None, map(str.strip, (columns or "").split(",")))))
    results = import_files(
        files,
        ImportOptions(columns=chosen, **options),
        name=name,
        date=date,
        label=label,
        machine=machine,
        store=context.store,
        registry=context.registry,
    )
    context.show(results, as_json=as_json)
