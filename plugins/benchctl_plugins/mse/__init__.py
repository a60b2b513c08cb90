"""BitTorrent Message Stream Encryption."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    from benchctl import Scenario


@hookimpl
def benchctl_scenarios() -> Iterator[Scenario]:
    from benchctl_plugins.mse.connections import HandshakeScenario, Memory, Transfer
    from benchctl_plugins.mse.operations import Cipher, DiffieHellman, StreamScenario

    yield from (
        HandshakeScenario(),
        DiffieHellman(),
        Cipher(),
        StreamScenario(),
        Transfer(),
        Memory(),
    )
