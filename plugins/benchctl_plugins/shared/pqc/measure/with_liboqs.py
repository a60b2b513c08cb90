"""The liboqs back end, through liboqs-python.

Its objects hold the secret key, so an instance serves one thread.
"""

from __future__ import annotations

import contextlib
import ctypes
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import locate

# The order of OQS_CPU_EXT in liboqs's common.h, from 1.
_X86 = "ADX AES AVX AVX2 AVX512 BMI1 BMI2 PCLMULQDQ VPCLMULQDQ POPCNT SSE SSE2 SSE3"
_EXTENSIONS = f"{_X86} ARM_AES ARM_SHA2 ARM_SHA3 ARM_NEON".split()


def versions() -> dict[str, str]:
    oqs = locate.load()[0]
    return {"liboqs": oqs.oqs_version(), "liboqs-python": str(oqs.oqs_python_version())}


def extensions() -> list[str]:
    """The CPU extensions that this build uses: found at run time, or else compiled in."""
    oqs, path = locate.load()
    has = oqs.native().OQS_CPU_has_extension
    found = [name for number, name in enumerate(_EXTENSIONS, 1) if has(number)]
    config = Path(path).parent.parent / "include" / "oqs" / "oqsconfig.h"
    if not found and config.is_file():
        found = re.findall(r"#define OQS_USE_(\w+)_INSTRUCTIONS", config.read_text("utf-8"))
    return [name.lower() for name in found]


def names(kind: str) -> dict[str, str]:
    """liboqs's names of the `kem` or `sig` algorithms in this build, by their lower-case form."""
    listing = getattr(locate.load()[0], f"get_enabled_{kind}_mechanisms")
    return {name.lower(): name for name in listing()}


def known_names(kind: str) -> list[str]:
    """In lower case, all that liboqs could be built with. Without a usable liboqs, none."""
    try:
        listing = getattr(locate.load()[0], f"get_supported_{kind}_mechanisms")
    except locate.Unusable:
        return []
    return [name.lower() for name in listing()]


@contextlib.contextmanager
def fixed_randomness(data: bytes) -> Iterator[None]:
    """Feeds liboqs these bytes in place of random ones, for known answers."""
    native, stream = locate.load()[0].native(), bytearray(data)

    def supply(buffer: int, size: int) -> None:
        ctypes.memmove(buffer, bytes(stream[:size]).ljust(size, b"\0"), size)
        del stream[:size]

    callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)(supply)
    native.OQS_randombytes_custom_algorithm(callback)
    try:
        yield
    finally:
        # Back to the build's default, which is OpenSSL's generator where it has one.
        if native.OQS_randombytes_switch_algorithm(b"OpenSSL"):
            native.OQS_randombytes_switch_algorithm(b"system")


class _LiboqsKeys:
    _oqs: Any

    def keygen(self) -> tuple[Any, bytes]:
        public = self._oqs.generate_keypair()
        return self._oqs.secret_key, public

    def export_secret(self, secret: Any) -> bytes:
        return bytes(secret)

    def load_public(self, public: bytes) -> bytes:
        if len(public) != self._oqs.length_public_key:  # liboqs-python would pad it with zeros
            raise ValueError(f"a public key of {len(public)} bytes has the wrong length")
        return public


class LiboqsKem(_LiboqsKeys):
    def __init__(self, algorithm: str) -> None:
        self._oqs = locate.load()[0].KeyEncapsulation(names("kem")[algorithm])

    def from_seed(self, seed: bytes) -> tuple[Any, bytes]:
        public = self._oqs.generate_keypair_seed(seed)
        return self._oqs.secret_key, public

    def encapsulate(self, public: bytes) -> tuple[bytes, bytes]:
        result: tuple[bytes, bytes] = self._oqs.encap_secret(public)
        return result

    def decapsulate(self, secret: Any, ciphertext: bytes) -> bytes:
        self._oqs.secret_key = secret
        shared: bytes = self._oqs.decap_secret(ciphertext)
        return shared


class LiboqsSigner(_LiboqsKeys):
    def __init__(self, algorithm: str) -> None:
        self._oqs = locate.load()[0].Signature(names("sig")[algorithm])

    def from_seed(self, seed: bytes) -> tuple[Any, bytes]:
        with fixed_randomness(seed):
            return self.keygen()

    def sign(self, secret: Any, message: bytes, context: bytes = b"") -> bytes:
        oqs = self._oqs
        oqs.secret_key = secret
        signature: bytes = oqs.sign_with_ctx_str(message, context) if context else oqs.sign(message)
        return signature

    def verify(self, public: bytes, message: bytes, signature: bytes, context: bytes = b"") -> bool:
        if context:
            return bool(self._oqs.verify_with_ctx_str(message, signature, context, public))
        return bool(self._oqs.verify(message, signature, public))
