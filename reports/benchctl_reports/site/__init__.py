"""The asv site. `build.build` writes it, and `server.Server` serves it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def benchctl_commands() -> Iterator[click.Command]:
    from .command import site

    yield site
