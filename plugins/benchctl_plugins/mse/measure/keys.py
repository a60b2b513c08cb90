"""The Diffie-Hellman exchange of MSE, and everything that is derived from its secret."""

from __future__ import annotations

import hashlib
import os
from typing import NamedTuple

import gmpy2

PRIVATE_KEY_BYTES = 20
GENERATOR = gmpy2.mpz(2)
PRIMES = {
    768: gmpy2.mpz(
        "FFFFFFFFFFFFFFFFC90FDAA22168C234C4C6628B80DC1CD129024E088A67CC74"
        "020BBEA63B139B22514A08798E3404DDEF9519B3CD3A431B302B0A6DF25F1437"
        "4FE1356D6D51C245E485B576625E7EC6F44C42E9A63A36210000000000090563",
        16,
    ),
    # Group 2 of RFC 2409, which is no part of MSE.
    1024: gmpy2.mpz(
        "FFFFFFFFFFFFFFFFC90FDAA22168C234C4C6628B80DC1CD129024E088A67CC74"
        "020BBEA63B139B22514A08798E3404DDEF9519B3CD3A431B302B0A6DF25F1437"
        "4FE1356D6D51C245E485B576625E7EC6F44C42E9A637ED6B0BFF5CB6F406B7ED"
        "EE386BFB5A899FA5AE9F24117C4B1FE649286651ECE65381FFFFFFFFFFFFFFFF",
        16,
    ),
}


class HandshakeError(Exception):
    """The peer broke the protocol, hung up or stalled."""


class KeyPair:
    """One end's Diffie-Hellman keys."""

    def __init__(self, bits: int = 768, private: bytes | None = None) -> None:
        self._prime = PRIMES[bits]
        self._width = bits // 8
        self._private = int.from_bytes(private or os.urandom(PRIVATE_KEY_BYTES), "big")
        self.public = self._raise(GENERATOR)

    def shared_secret(self, peer_public: bytes) -> bytes:
        base = int.from_bytes(peer_public, "big")
        if not 1 < base < self._prime - 1:
            raise HandshakeError("the peer's public key is outside the group")
        return self._raise(base)

    def _raise(self, base: int) -> bytes:
        return int(gmpy2.powmod(base, self._private, self._prime)).to_bytes(self._width, "big")


class DerivedKeys(NamedTuple):
    """The five hashes that each end needs, two of them combined."""

    marker: bytes  # shows the receiver where the initiator's pad ends
    torrent: bytes  # names the torrent without revealing its info hash
    key_a: bytes  # the initiator sends with this key
    key_b: bytes


def derive(secret: bytes, info_hash: bytes) -> DerivedKeys:
    named = int.from_bytes(sha1(b"req2" + info_hash), "big")
    mask = int.from_bytes(sha1(b"req3" + secret), "big")
    return DerivedKeys(
        marker=sha1(b"req1" + secret),
        torrent=(named ^ mask).to_bytes(20, "big"),
        key_a=sha1(b"keyA" + secret + info_hash),
        key_b=sha1(b"keyB" + secret + info_hash),
    )


def sha1(data: bytes) -> bytes:
    return hashlib.sha1(data).digest()
