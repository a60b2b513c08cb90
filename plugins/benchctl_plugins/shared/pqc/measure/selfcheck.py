"""A round trip, and a known answer where there is one: a wrong result is not worth timing."""

from __future__ import annotations

import hashlib

from benchctl_worker import Failure

from . import known_answers
from .backends import Backend
from .schemes import PARTS, Kem, Scheme, Signer


def require(holds: bool, algorithm: str, test: str) -> None:
    if not holds:
        raise Failure(
            f"{algorithm} failed its self-check ({test}), so it was not timed",
            "Reinstall the library, or choose another with --set backend=NAME.",
        )


def flipped(data: bytes, index: int) -> bytes:
    changed = bytearray(data)
    changed[index] ^= 1
    return bytes(changed)


def checked_kem(backend: Backend, algorithm: str) -> tuple[Kem, dict[str, int]]:
    """The KEM, and the sizes of what it makes."""
    for part in PARTS.get(algorithm, ()):
        checked_kem(backend, part)
    kem = backend.kem(algorithm)
    return kem, check_kem(kem, algorithm)


def checked_signer(backend: Backend, algorithm: str) -> tuple[Signer, dict[str, int]]:
    """The signer, and the sizes of what it makes."""
    for part in PARTS.get(algorithm, ()):
        checked_signer(backend, part)
    signer = backend.signer(algorithm)
    return signer, check_signer(signer, algorithm)


def check_kem(kem: Kem, algorithm: str) -> dict[str, int]:
    secret, public = kem.keygen()
    ciphertext, shared = kem.encapsulate(kem.load_public(public))
    require(kem.decapsulate(secret, ciphertext) == shared, algorithm, "round trip")
    require(kem.encapsulate(kem.load_public(public))[1] != shared, algorithm, "fresh secrets")
    _check_public_key(kem, algorithm)
    if algorithm in known_answers.SHARED_SECRETS:
        seed, sent, expected = map(bytes.fromhex, known_answers.SHARED_SECRETS[algorithm])
        answer = kem.decapsulate(kem.from_seed(seed)[0], sent)
        require(answer == expected, algorithm, "known shared secret")
    if algorithm.startswith("ml-kem-"):
        # FIPS 203 answers a bad ciphertext with SHAKE256(z || c), where z ends the seed.
        seed, bad = bytes(range(64)), flipped(ciphertext, 0)
        expected = hashlib.shake_256(seed[32:] + bad).digest(32)
        answer = kem.decapsulate(kem.from_seed(seed)[0], bad)
        require(answer == expected, algorithm, "implicit rejection")
    return {
        "public_key": len(public),
        "secret_key": len(kem.export_secret(secret)),
        "ciphertext": len(ciphertext),
    }


def check_signer(signer: Signer, algorithm: str) -> dict[str, int]:
    secret, public = signer.keygen()
    key, message = signer.load_public(public), bytes(64)  # external-mu variants take 64 bytes
    signature = signer.sign(secret, message)
    require(signer.verify(key, message, signature), algorithm, "round trip")
    require(not signer.verify(key, flipped(message, 0), signature), algorithm, "altered message")
    _check_public_key(signer, algorithm)
    if algorithm in known_answers.SIGNATURES:
        seed, expected = map(bytes.fromhex, known_answers.SIGNATURES[algorithm])
        answer = signer.sign(signer.from_seed(seed)[0], b"")
        require(answer == expected, algorithm, "known signature")
    return {
        "public_key": len(public),
        "secret_key": len(signer.export_secret(secret)),
        "signature": len(signature),
    }


def _check_public_key(scheme: Scheme, algorithm: str) -> None:
    if algorithm in known_answers.PUBLIC_KEYS:
        seed, digest = known_answers.PUBLIC_KEYS[algorithm]
        public = scheme.from_seed(bytes.fromhex(seed))[1]
        require(hashlib.sha256(public).hexdigest() == digest, algorithm, "known public key")
