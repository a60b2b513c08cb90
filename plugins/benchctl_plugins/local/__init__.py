"""The target `local`: this machine."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    from benchctl import Target


@hookimpl
def benchctl_targets() -> Iterator[type[Target]]:
    from benchctl_plugins.local.target import Local

    yield Local


@hookimpl
def benchctl_environment(target: Target) -> dict[str, str]:
    """A laptop on battery runs slower than the same one on mains."""
    if target.is_local and target.device() is None:
        for supply in Path("/sys/class/power_supply").glob("BAT*"):
            with suppress(OSError):
                draining = (supply / "status").read_text().strip() == "Discharging"
                return {"power": "battery" if draining else "mains"}
    return {}
