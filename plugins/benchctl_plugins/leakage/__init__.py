"""A fixed-versus-random test for timing leaks."""

from __future__ import annotations

import benchctl


@benchctl.hookimpl
def benchctl_scenarios() -> list[benchctl.Scenario]:
    from benchctl_plugins.leakage.scenario import Leakage

    return [Leakage()]
