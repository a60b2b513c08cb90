"""`benchctl calibrate`: what size of change a machine can resolve."""

from __future__ import annotations

from pathlib import Path

import click

from benchctl import Context, json_option, print_json, store_option

SPEC = Path(__file__).with_name("calibration") / "calibration.yaml"
#: A change of this many half-widths of a 95% interval is found 9 times in 10.
POWER_FACTOR = (1.96 + 1.28) / 1.96


@click.command(epilog="Example: benchctl calibrate --target ssh://pi")
@click.option("--target", default="local", metavar="URL", help="The machine to try.")
@click.option("--runs", type=click.IntRange(3), default=10, show_default=True, metavar="N")
@click.option("--repeats", type=click.IntRange(2), default=20, show_default=True, metavar="N")
@json_option
@store_option
@click.pass_obj
def calibrate(context: Context, target: str, runs: int, repeats: int, as_json: bool) -> None:
    """Measure what size of change this machine can resolve.

    Compares a function with an exact copy of itself, several times. Nothing is stored.
    """
    from statistics import median, stdev
    from tempfile import TemporaryDirectory

    from benchctl import MeasureError, Options, Store, format_quantity, run

    results = []
    with TemporaryDirectory() as folder:
        for number in range(runs):
            click.echo(f"A/A run {number + 1} of {runs}", err=True)
            options = Options(targets=[target], repeats=repeats)
            result = run(SPEC, options, store=Store(folder), registry=context.registry)
            if result.status == "interrupted":
                raise click.Abort
            if result.problems:
                raise MeasureError(result.problems[0].message, result.problems[0].remedy)
            results.append(result)
    rows = [result.row(arm="copy") for result in results]
    intervals = [row.versus.relative_interval for row in rows if row.versus]
    ends = [(i[0], i[1]) for i in intervals if i and i[0] is not None and i[1] is not None]
    values = [row.value for row in rows if row.value]
    half_width = median((high - low) / 2 for low, high in ends)
    within = POWER_FACTOR * half_width
    between = (1.96 + 1.28) * 2**0.5 * stdev(values) / median(values)
    alarms = sum(not low <= 0 <= high for low, high in ends)
    caveats = sorted({caveat.code for result in results for caveat in result.caveats})
    if as_json:
        figures = {"resolves": within, "resolves_between_runs": between, "half_width": half_width}
        counts = {"runs": runs, "repeats": repeats, "false_alarms": alarms, "caveats": caveats}
        return print_json({"target": target, "time": median(values), **figures, **counts})

    def share(number: float) -> str:
        return format_quantity(number, "ratio", 2)

    machine = "This machine" if target == "local" else target
    click.secho(f"{machine} resolves a change of about {share(within)} between arms.", bold=True)
    click.echo(
        f"That is the change found 9 times in 10 with {repeats} repeats, on a Python function of "
        f"{format_quantity(median(values), 's', 2)}.\n"
        f"  Typical interval: ±{share(half_width)}. Four times the repeats would halve it.\n"
        f"  False alarms: {alarms} in {runs} runs; 1 in 20 is to be expected.\n"
        f"  Between separate runs, as in `compare`: about {share(between)}, and more over days."
        + (f"\n  Caveats raised: {', '.join(caveats)}." if caveats else "")
    )
