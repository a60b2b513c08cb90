"""ChaCha on small packets, on a host and on microcontrollers."""

from __future__ import annotations

import benchctl


@benchctl.hookimpl
def benchctl_scenarios() -> list[benchctl.Scenario]:
    from benchctl_plugins.chacha.scenario import Packets

    return [Packets()]
