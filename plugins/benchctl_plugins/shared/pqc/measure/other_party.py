"""The other party to an exchange with the user's implementation, played by a back end."""

from __future__ import annotations

from typing import Any

from benchctl_plugins.shared.own_code.measure.examination import answer_or_none
from benchctl_worker import Failure

from . import with_liboqs
from .backends import Backend
from .schemes import KEMS, SIGNATURES


class OtherParty:
    """Holds one key pair. What it cannot parse gets the answer None."""

    def __init__(self, kind: str, algorithm: str) -> None:
        backend = Backend()
        self._library = ""
        self._obstacle: tuple[str, str] | None = None
        built_in = KEMS if kind == "kem" else SIGNATURES
        if algorithm not in built_in and algorithm not in with_liboqs.known_names(kind):
            return
        try:
            self._scheme: Any = (backend.kem if kind == "kem" else backend.signer)(algorithm)
        except Failure as failure:
            self._obstacle = failure.message, failure.remedy
            return
        self._secret, self._public = self._scheme.keygen()
        self._library = " + ".join(sorted(set(backend.used.values())))

    def standing(self) -> tuple[str, tuple[str, str] | None]:
        """The library that it runs on; or why there is none for a standard, and the remedy."""
        return self._library, self._obstacle

    def public(self) -> bytes:
        return bytes(self._public)

    def encapsulate(self, public: bytes) -> Any:
        return answer_or_none(lambda: self._scheme.encapsulate(self._scheme.load_public(public)))

    def decapsulate(self, ciphertext: bytes) -> Any:
        return answer_or_none(self._scheme.decapsulate, self._secret, ciphertext)

    def sign(self, message: bytes) -> Any:
        return self._scheme.sign(self._secret, message)

    def verify(self, public: bytes, message: bytes, signature: bytes) -> Any:
        scheme = self._scheme
        return answer_or_none(lambda: scheme.verify(scheme.load_public(public), message, signature))
