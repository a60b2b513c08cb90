"""Times a Python callable or statement."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    import click

    from benchctl import Scenario


@hookimpl
def benchctl_scenarios() -> Iterator[Scenario]:
    from benchctl_plugins.calls.scenario import PythonCall, PythonStatement

    yield PythonCall()
    yield PythonStatement()


@hookimpl
def benchctl_commands() -> Iterator[click.Command]:
    from benchctl_plugins.calls.calibrate import calibrate

    yield calibrate
