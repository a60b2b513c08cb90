"""What every back end offers, and the names of the algorithms.

Keys are whatever objects the library works with. Only public keys, ciphertexts and signatures,
which cross the wire, are bytes.
"""

from __future__ import annotations

from typing import Any, Protocol

X25519, ED25519 = "x25519", "ed25519"
ML_KEM, ML_DSA = "ml-kem-768", "ml-dsa-65"
X_WING, HKDF_HYBRID, COMPOSITE = "x-wing", "hkdf-hybrid", "ml-dsa-65-ed25519"
ALT_SIGNATURE = "alt-signature"
#: The `algorithm` of an implementation that claims to be none in particular.
UNSTATED = "unstated"
#: The values of `backend` that no plugin has named.
BUILT_IN = ("auto", "liboqs", "cryptography", "pynacl")

KEMS = (X25519, "ml-kem-512", ML_KEM, "ml-kem-1024", X_WING, HKDF_HYBRID)
SIGNATURES = (ED25519, "ml-dsa-44", ML_DSA, "ml-dsa-87", COMPOSITE)
CLASSICAL = (X25519, ED25519)
IN_CRYPTOGRAPHY = (ML_KEM, "ml-kem-1024", "ml-dsa-44", ML_DSA, "ml-dsa-87")
#: The classical and the post-quantum part of each hybrid.
PARTS = {X_WING: (X25519, ML_KEM), HKDF_HYBRID: (X25519, ML_KEM), COMPOSITE: (ED25519, ML_DSA)}


def standard_name(name: str) -> str:
    """In lower case, and a built-in name as it is spelt here: `MLKEM_768` is `ml-kem-768`."""

    def bare(text: str) -> str:
        return "".join(filter(str.isalnum, text))

    name = name.strip().lower()
    return next((known for known in (*KEMS, *SIGNATURES) if bare(known) == bare(name)), name)


class Scheme(Protocol):
    """What a KEM and a signature algorithm have in common: their keys."""

    def keygen(self) -> tuple[Any, bytes]:
        """A new secret key, and its public key as it is sent."""

    def from_seed(self, seed: bytes) -> tuple[Any, bytes]:
        """The key pair that the algorithm's standard derives from a seed."""

    def export_secret(self, secret: Any) -> bytes:
        """The secret key as the library stores it: a seed, or the expanded key."""

    def load_public(self, public: bytes) -> Any: ...


class Kem(Scheme, Protocol):
    def encapsulate(self, public: Any) -> tuple[bytes, bytes]:
        """The ciphertext and the shared secret, for a loaded public key."""

    def decapsulate(self, secret: Any, ciphertext: bytes) -> bytes: ...


class Signer(Scheme, Protocol):
    def sign(self, secret: Any, message: bytes, context: bytes = b"") -> bytes: ...

    def verify(self, public: Any, message: bytes, signature: bytes, context: bytes = b"") -> bool:
        """Whether the signature is good, for a loaded public key."""


def handshake(kem: Kem) -> bool:
    """Both sides of a key exchange with a fresh key, and whether they agree."""
    secret, public = kem.keygen()
    ciphertext, shared = kem.encapsulate(kem.load_public(public))
    return kem.decapsulate(secret, ciphertext) == shared


def cycle(signer: Signer, message: bytes) -> bool:
    """A fresh key, one signature, and whether it verifies."""
    secret, public = signer.keygen()
    return signer.verify(signer.load_public(public), message, signer.sign(secret, message))
