"""Measures `mse.dh`."""

from __future__ import annotations

import os
from itertools import cycle

from benchctl_worker import Operation, Trial

from .keys import KeyPair, derive

# The cost of an exponentiation depends on its exponent, so no single one stands for all.
PRIVATE_KEYS = 32


def operation(trial: Trial) -> list[Operation]:
    bits = trial.params["dh_bits"]
    peer = KeyPair(bits)
    own = cycle([KeyPair(bits) for _ in range(PRIVATE_KEYS)])
    secret = next(own).shared_secret(peer.public)
    return [
        Operation(KeyPair, args=[bits], metric="key_pair_time"),
        Operation(
            KeyPair.shared_secret,
            prepare=own.__next__,
            args=[peer.public],
            metric="shared_secret_time",
        ),
        Operation(derive, args=[secret, os.urandom(20)], metric="derivation_time"),
    ]
