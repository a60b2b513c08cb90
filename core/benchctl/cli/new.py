"""`benchctl new`."""

from pathlib import Path

import click

from benchctl.cli import completion
from benchctl.cli.common import Context
from benchctl.errors import UsageError
from benchctl.installing import pip_install, python, quote


@click.group(epilog="Example: benchctl new spec python.call -o sorting.yaml")
def new() -> None:
    """Start a spec or a plugin."""


@new.command(epilog="Example: benchctl new spec python.call -o sorting.yaml")
@click.argument("name", metavar="[SCENARIO]", required=False, shell_complete=completion.scenarios)
@click.option("-o", "--output", metavar="FILE", help="Write it there instead of printing it.")
@click.pass_obj
def spec(context: Context, name: str | None, output: str | None) -> None:
    """Print a starter spec for a scenario, or else one for the suite in this folder."""
    from benchctl.planning.detected_spec import detected_spec
    from benchctl_spec.template import new_spec

    if name:
        text = new_spec(context.registry.scenario(name))
    else:
        text = detected_spec(Path.cwd(), Path(output or "spec").resolve().parent, context.registry)
    if output is None:
        return click.echo(text, nl=False)
    try:
        with Path(output).open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(
            f"cannot write {output}: {error.strerror}", "Name another file."
        ) from error
    step = f"Edit it, then: benchctl run {output}"
    click.echo(
        f"Wrote {output}. {step if name else f'Next: benchctl run {output} [--against REV]'}",
        err=True,
    )


@new.command(epilog="Example: benchctl new plugin my-codec")
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path))
@click.pass_obj
def plugin(context: Context, folder: Path) -> None:
    """Write the folder NAME: a package with a working scenario, a spec and tests."""
    from benchctl.plugins.scaffold import write_plugin

    name = write_plugin(folder, context.registry)
    click.echo(f"Wrote the plugin '{name}' to {folder}. Install it, run it and test it:")
    click.echo(f"  cd {quote(str(folder))}")
    click.echo(f"  {pip_install('-e', '.[test]')}")
    click.echo("  benchctl run specs/example.yaml --quick")
    click.echo(f"  {python()} -m pytest")
