"""`benchctl import`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from benchctl import Context, json_option, print_json, store_option

if TYPE_CHECKING:
    from datetime import datetime

    from benchctl import ImportReading

#: A folder can make hundreds of runs. More than these are counted, and not each shown.
MOST_SHOWN = 10


class _FilesUnlessArms(click.Argument):
    """The files, which are required unless --arm names them."""

    def process_value(self, ctx: click.Context, value: Any) -> Any:
        if isinstance(ctx.params.get("arms"), dict) and self.value_is_missing(value):
            return ()
        return super().process_value(ctx, value)


def _arms(
    _: click.Context, __: click.Parameter, texts: tuple[str, ...]
) -> dict[str, list[str]] | None:
    arms: dict[str, list[str]] = {}
    for text in texts:
        arm, _equals, pattern = text.partition("=")
        if not (arm.strip() and pattern):
            raise click.BadParameter(
                f"'{text}' is not like old='old*.json'; a table's column is named by --arm-column"
            )
        arms.setdefault(arm.strip(), []).append(pattern)
    return arms or None


def _names(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, (text or "").split(",")))))


def _date(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    from benchctl_plugins.importers.common import date

    if moment := date(text):
        return moment
    raise click.BadParameter(f"'{text}' is not a date like 2026-03-28 or 2026-03-28T14:05+01:00")


def _unit(_: click.Context, __: click.Parameter, symbol: str | None) -> str | None:
    from benchctl_plugins.importers.common import measured_unit

    try:
        measured_unit(symbol or "")
    except ValueError as error:
        raise click.BadParameter(f"{error}; for plain numbers, count") from error
    return symbol


@click.command(
    "import", epilog="Example: benchctl import --arm old='old*.json' --arm new='new*.json'"
)
@click.argument("files", cls=_FilesUnlessArms, nargs=-1, required=True, metavar="[FILE]...")
@click.option(
    "--arm",
    "arms",
    multiple=True,
    callback=_arms,
    metavar="NAME=GLOB",
    help="Make one run, in which each of these files is a repeat of this arm. Repeatable.",
)
@click.option("--dry-run", is_flag=True, help="Say how the files would be read, and store nothing.")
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
@click.option(
    "--columns", callback=_names, metavar="A,B", help="Tables: the columns that hold measurements."
)
@click.option(
    "--columns-are",
    type=click.Choice(["arms", "metrics", "repeats"]),
    help="Tables: what those columns are to one another.",
)
@click.option("--arm-column", metavar="A", help="Tables: the column that names the arms.")
@click.option(
    "--case-columns", callback=_names, metavar="A,B", help="Tables: the columns that give cases."
)
@click.option("--repeat-column", metavar="A", help="Tables: the column that numbers the repeats.")
@click.option(
    "--ignore-columns", callback=_names, metavar="A,B", help="Tables: the columns to leave out."
)
@click.option("--unpaired", is_flag=True, help="Tables: a row's values were not measured together.")
@click.option("--sheet", metavar="NAME", help="Workbooks: the sheet to read.")
@json_option
@store_option
@click.pass_obj
def import_command(
    context: Context,
    /,
    files: tuple[str, ...],
    arms: dict[str, list[str]] | None,
    dry_run: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Store and analyse other tools' results: a run for each file, or one for all --arm files.

    Reads pyperf, pytest-benchmark, hyperfine, Google Benchmark, JMH, Go's benchmarks, asv's results
    folder, liboqs's speed tests, `openssl speed` and the quantum-safe harness, and tables in CSV,
    TSV or .xlsx. A table that can be read in two ways is refused, with the options that give each.
    A file may hold up to 50 MB.
    """
    from benchctl import ImportOptions, read_imports, store_import

    of_run = {key: options.pop(key) for key in ("name", "date", "label", "machine")}
    readings = read_imports(files, ImportOptions(**options), arms=arms, registry=context.registry)
    many = len(readings) > max(MOST_SHOWN, len(files))
    for line in _accounts(readings, brief=many and not dry_run):
        click.echo(line, err=as_json)
    if dry_run:
        _show_dry_run(readings, as_json)
        return
    results = [
        store_import(reading, **of_run, store=context.store, registry=context.registry)
        for reading in readings
    ]
    if many and not as_json:
        dates = f"{results[0].date[:10]} to {results[-1].date[:10]}"
        click.echo(f"Stored {len(results)} runs, from {dates}. See them with: benchctl history")
    else:
        context.show(results, as_json=as_json)


def _accounts(readings: list[ImportReading], *, brief: bool) -> list[str]:
    if not brief:
        return [reading.account for reading in readings]
    formats = ", ".join(dict.fromkeys(reading.importer.name for reading in readings))
    return [f"Read {len(readings)} files as {formats}, each as a run; --dry-run lists them."]


def _show_dry_run(readings: list[ImportReading], as_json: bool) -> None:
    if as_json:
        documents = [
            {
                "files": list(map(str, reading.paths)),
                "format": reading.importer.name,
                "reading": reading.account,
                "notes": list(reading.imported.notes),
            }
            for reading in readings
        ]
        print_json(documents if documents[1:] else documents[0])
        return
    notes = dict.fromkeys(note for reading in readings for note in reading.imported.notes)
    for note in notes:
        click.echo("  " + "".join(filter(str.isprintable, note)))
    click.echo("Nothing was stored.")
