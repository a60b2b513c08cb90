"""The target `local`: this machine."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import benchctl


@benchctl.hookimpl
def benchctl_targets() -> list[type[benchctl.Target]]:
    from benchctl_plugins.local.target import Local

    return [Local]


@benchctl.hookimpl
def benchctl_environment(target: benchctl.Target) -> dict[str, str]:
    """A laptop on battery runs slower than the same one on mains."""
    if target.is_local and target.device() is None:
        for supply in Path("/sys/class/power_supply").glob("BAT*"):
            with suppress(OSError):
                draining = (supply / "status").read_text().strip() == "Discharging"
                return {"power": "battery" if draining else "mains"}
    return {}
