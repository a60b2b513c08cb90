"""A fixed-versus-random test for timing leaks."""

from __future__ import annotations

from collections.abc import Mapping

import benchctl


@benchctl.hookimpl
def benchctl_scenarios(backends: Mapping[str, benchctl.NamedBackend]) -> list[benchctl.Scenario]:
    from benchctl_plugins.leakage.scenario import Leakage

    return [Leakage(backends)]
