"""Post-quantum key encapsulation and signatures."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    import click

    from benchctl import Scenario


@hookimpl
def benchctl_scenarios() -> Iterator[Scenario]:
    from benchctl_plugins.pqc import scenarios

    yield scenarios.KemScenario()
    yield scenarios.SignatureScenario()
    yield scenarios.CertificateScenario()
    yield scenarios.PrimitiveScenario()
    yield scenarios.ConcurrencyScenario()


@hookimpl
def benchctl_commands() -> Iterator[click.Command]:
    from benchctl_plugins.pqc.commands import setup

    yield setup
