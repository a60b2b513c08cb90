"""Other tools' result files, and `benchctl import`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    import click

    from benchctl import Importer


@hookimpl
def benchctl_commands() -> list[click.Command]:
    from benchctl_plugins.importers.command import import_command

    return [import_command]


@hookimpl
def benchctl_importers() -> list[Importer]:
    from benchctl_plugins.importers import (
        asv,
        go,
        google_benchmark,
        hyperfine,
        jmh,
        liboqs,
        openssl,
        pyperf,
        pytest_benchmark,
        quantum_safe,
    )
    from benchctl_plugins.importers.table import reader as table

    in_json = (pyperf, pytest_benchmark, hyperfine, google_benchmark, quantum_safe, asv, jmh)
    return [module.IMPORTER for module in (*in_json, go, liboqs, openssl, table)]
