"""Lab Streaming Layer streams."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    from benchctl import Scenario


@hookimpl
def benchctl_scenarios() -> Iterator[Scenario]:
    from benchctl_plugins.lsl.scenario import LslStream

    yield LslStream()
