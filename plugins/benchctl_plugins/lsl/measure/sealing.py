"""Application-layer sealing: an authenticated key exchange, and a frame for each sample.

A frame is an 8-byte counter, the sample, and a 16-byte tag.
"""

from __future__ import annotations

import hmac

from nacl.bindings import crypto_aead_chacha20poly1305_ietf_decrypt as decrypt
from nacl.bindings import crypto_aead_chacha20poly1305_ietf_encrypt as encrypt
from nacl.bindings import crypto_scalarmult
from nacl.exceptions import CryptoError
from nacl.public import PrivateKey
from nacl.signing import SigningKey, VerifyKey

from benchctl_worker import Failure

COUNTER_SIZE = 8
TAG_SIZE = 16
CONTEXT = b"benchctl lsl.stream 1"
_NONCE_PREFIX = bytes(4)
_NO_TAG = bytes(TAG_SIZE)


def hkdf_sha256(secret: bytes, salt: bytes, info: bytes) -> bytes:
    """The first 32 bytes of RFC 5869. PyNaCl lacks it, and two HMACs spare a second library."""
    return hmac.digest(hmac.digest(salt, secret, "sha256"), info + b"\x01", "sha256")


class KeyExchange:
    """One end of it. The ends learn each other's `identity` beforehand, over a trusted path."""

    def __init__(self, role: str, session: str) -> None:
        self._role, self._session = role, session
        self._signer = SigningKey.generate()
        self.identity = bytes(self._signer.verify_key)

    def offer(self) -> bytes:
        self._secret = PrivateKey.generate()
        self._public = bytes(self._secret.public_key)
        return self._public + self._signer.sign(self._claim(self._role, self._public)).signature

    def accept(self, role: str, identity: bytes, offer: bytes) -> bytes:
        """The stream's key, given the other end's offer."""
        public, signature = offer[:32], offer[32:]
        try:
            VerifyKey(identity).verify(self._claim(role, public), signature)
            shared = crypto_scalarmult(bytes(self._secret), public)
        except (CryptoError, ValueError) as error:
            raise Failure(f"the {role}'s key was not signed by the {role}") from error
        return hkdf_sha256(shared, b"".join(sorted([self._public, public])), CONTEXT)

    def _claim(self, role: str, public: bytes) -> bytes:
        return b"\0".join([CONTEXT, self._session.encode(), role.encode(), public])


class Padding:
    """The frames of `Sealing`, without the cryptography."""

    def seal(self, number: int, sample: bytes) -> bytes:
        return number.to_bytes(COUNTER_SIZE, "little") + sample + _NO_TAG

    def open(self, frame: bytes) -> tuple[int, bytes] | None:
        return int.from_bytes(frame[:COUNTER_SIZE], "little"), frame[COUNTER_SIZE:-TAG_SIZE]


class Sealing:
    """Seals and opens the frames of one stream with ChaCha20-Poly1305."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def seal(self, number: int, sample: bytes) -> bytes:
        counter = number.to_bytes(COUNTER_SIZE, "little")
        return counter + encrypt(sample, None, _NONCE_PREFIX + counter, self._key)

    def open(self, frame: bytes) -> tuple[int, bytes] | None:
        """The sample's number and bytes, or None if the frame was altered."""
        counter = frame[:COUNTER_SIZE]
        try:
            sample = decrypt(frame[COUNTER_SIZE:], None, _NONCE_PREFIX + counter, self._key)
        except CryptoError:
            return None
        return int.from_bytes(counter, "little"), sample
