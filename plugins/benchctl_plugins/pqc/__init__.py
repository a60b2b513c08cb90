"""Post-quantum key encapsulation and signatures."""

from __future__ import annotations

from typing import TYPE_CHECKING

import benchctl

if TYPE_CHECKING:
    from collections.abc import Mapping

    import click


@benchctl.hookimpl
def benchctl_scenarios(backends: Mapping[str, benchctl.NamedBackend]) -> list[benchctl.Scenario]:
    from benchctl_plugins.pqc import scenarios

    return [
        scenarios.KemScenario(backends),
        scenarios.SignatureScenario(backends),
        scenarios.CertificateScenario(backends),
        scenarios.PrimitiveScenario(),
        scenarios.ConcurrencyScenario(backends),
    ]


@benchctl.hookimpl
def benchctl_backends() -> list[benchctl.NamedBackend]:
    module = "benchctl_plugins.pqc.measure.with_kyber_py"
    kems = {f"ml-kem-{size}": f"{module}:ML_KEM_{size}" for size in (512, 768, 1024)}
    needs = [benchctl.Requirement("kyber-py>=1", "kyber_py")]
    return [benchctl.NamedBackend("kyber-py", kems, needs)]


@benchctl.hookimpl
def benchctl_commands() -> list[click.Command]:
    from benchctl_plugins.pqc.commands import setup

    return [setup]
