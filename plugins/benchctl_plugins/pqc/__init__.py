"""Post-quantum key encapsulation and signatures."""

from __future__ import annotations

from typing import TYPE_CHECKING

import benchctl

if TYPE_CHECKING:
    import click


@benchctl.hookimpl
def benchctl_scenarios() -> list[benchctl.Scenario]:
    from benchctl_plugins.pqc import scenarios

    return [
        scenarios.KemScenario(),
        scenarios.SignatureScenario(),
        scenarios.CertificateScenario(),
        scenarios.PrimitiveScenario(),
        scenarios.ConcurrencyScenario(),
    ]


@benchctl.hookimpl
def benchctl_commands() -> list[click.Command]:
    from benchctl_plugins.pqc.commands import setup

    return [setup]
