"""ChaCha on small packets, on a host and on microcontrollers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    from benchctl import Scenario


@hookimpl
def benchctl_scenarios() -> Iterator[Scenario]:
    from benchctl_plugins.chacha.scenario import Packets

    yield Packets()
