"""`benchctl setup`."""

import importlib.util
import os
from pathlib import Path

import click


@click.group(epilog="Example: benchctl setup liboqs")
def setup() -> None:
    """Build an optional library for this user."""


@setup.command(epilog="Example: benchctl setup liboqs --with falcon-512")
@click.option(
    "--source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A checkout of liboqs 0.13 or later. Without it, cargo fetches the crate oqs-sys.",
)
@click.option(
    "--with",
    "extra",
    multiple=True,
    metavar="NAME",
    help="An algorithm to build besides ML-KEM and ML-DSA, by its liboqs name, or 'all'.",
)
@click.option("--jobs", type=click.IntRange(min=1), help="Compilers at once. [default: all cores]")
def liboqs(source: Path | None, extra: tuple[str, ...], jobs: int | None) -> None:
    """Build liboqs into the user cache, where the pqc scenarios find it.

    Needs CMake and a C compiler. Replaces what an earlier call built.
    """
    from benchctl_plugins.shared.pqc.measure.locate import NAMING_VARIABLES

    from .build import install

    library, version = install(source, extra, jobs, lambda text: click.echo(text, err=True))
    click.echo(f"Installed liboqs {version} as {library}")
    if importlib.util.find_spec("oqs") is None:
        click.echo("To use it, also run: pip install liboqs-python")
    for variable in filter(os.environ.get, NAMING_VARIABLES):
        click.echo(f"To use it, unset {variable}, which takes precedence.")
