"""BitTorrent Message Stream Encryption."""

from __future__ import annotations

import benchctl


@benchctl.hookimpl
def benchctl_scenarios() -> list[benchctl.Scenario]:
    from benchctl_plugins.mse.connections import HandshakeScenario, Memory, Transfer
    from benchctl_plugins.mse.operations import Cipher, DiffieHellman, StreamScenario

    return [HandshakeScenario(), DiffieHellman(), Cipher(), StreamScenario(), Transfer(), Memory()]
