"""The back end `kyber-py`: ML-KEM in pure Python, offered as a plugin would offer its own."""

from __future__ import annotations

from typing import Any

from kyber_py import ml_kem


class KyberPy:
    def __init__(self, kem: Any) -> None:
        self._kem, self.keygen, self.decapsulate = kem, kem.keygen, kem.decaps

    def encapsulate(self, public: bytes) -> tuple[bytes, bytes]:
        shared, ciphertext = self._kem.encaps(public)
        return ciphertext, shared


ML_KEM_512 = KyberPy(ml_kem.ML_KEM_512)
ML_KEM_768 = KyberPy(ml_kem.ML_KEM_768)
ML_KEM_1024 = KyberPy(ml_kem.ML_KEM_1024)
