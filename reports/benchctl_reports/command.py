"""`benchctl report`."""

from pathlib import Path
from typing import Any

import click

from benchctl import Context, store_option


@click.command(epilog="Example: benchctl report latest -o BENCHMARKS.md")
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@click.option(
    "--format",
    "-f",
    "format_name",
    metavar="FORMAT",
    help="md, html, latex, csv, samples (raw, as CSV), json, junit, comment, or a plugin's.  "
    "[default: by the name of FILE, or md]",
)
@click.option("--output", "-o", metavar="FILE", help="Where to write it.  [default: stdout]")
@click.option("--brief", is_flag=True, help="A short document, to paste into a paper.")
@click.option("--only", multiple=True, metavar="GLOB", help="Only these benchmarks.")
@click.option("--title", metavar="TEXT", help="The report's heading.")
@click.option(
    "--plots",
    "plot_folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Save the plots here.  [default for md and latex: a folder beside FILE]",
)
@click.option(
    "--plot-format",
    type=click.Choice(["svg", "pdf", "png"], case_sensitive=False),
    help="[default: pdf for latex, otherwise svg]",
)
@click.option("--no-plots", "plots", flag_value=False, default=True, help="Draw no plots.")
@store_option
@click.pass_obj
def report(
    context: Context,
    /,
    runs: tuple[str, ...],
    format_name: str | None,
    output: str | None,
    **given: Any,
) -> None:
    """Write a report of stored runs, by default the latest.

    RUN is an id, a unique prefix of one, latest, latest~N or a run's folder. Several runs are
    compared, each against the first.
    """
    from benchctl_reports import export
    from benchctl_reports.text.wording import counted

    choices = export.Choices(**given)
    if not choices.plots and (choices.plot_folder or choices.plot_format):
        raise click.UsageError("--no-plots goes with neither --plots nor --plot-format.")
    registry = context.registry
    path = None if output in (None, "-") else Path(str(output))
    chosen = export.find_format(
        format_name or (export.format_for(path, registry) if path else "md"), registry
    )
    opened = [context.store.open(run) for run in runs or ["latest"]]
    if path:
        _, *pictures = export.write_report(opened, chosen.name, path, registry, choices)
        click.echo(f"Wrote {path}.", err=True)
    else:
        text, drawn = export.compose(opened, chosen, None, registry, choices)
        for file, data in drawn.items():
            export.save(file, data)
        pictures = list(drawn)
        # As bytes, since the formats declare UTF-8 whatever the terminal's encoding is.
        click.echo(text.encode(errors="replace"), nl=False)
    if pictures:
        click.echo(f"Wrote {counted(len(pictures), 'plot')} to {pictures[0].parent}.", err=True)
