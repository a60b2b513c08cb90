"""BitTorrent Message Stream Encryption."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    from benchctl import Scenario


@hookimpl
def benchctl_scenarios() -> Iterator[Scenario]:
    from benchctl_plugins.mse.connections import Handshake, Memory, Transfer
    from benchctl_plugins.mse.operations import Cipher, DiffieHellman, Stream

    yield from (Handshake(), DiffieHellman(), Cipher(), Stream(), Transfer(), Memory())
