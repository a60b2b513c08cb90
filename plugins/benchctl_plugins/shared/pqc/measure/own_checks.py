"""What the user's KEM or signer must pass before it is timed: a fast wrong one must not win."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from benchctl_plugins.shared.own_code.measure.counterpart import counterpart
from benchctl_plugins.shared.own_code.measure.examination import (
    Examination,
    answer_or_none,
    as_bytes,
    load_implementation,
)
from benchctl_worker import Trial

from .other_party import OtherParty
from .own_schemes import KEM_METHODS, SIGNER_METHODS, OwnKem, OwnSigner, sizes_of
from .schemes import BUILT_IN, HKDF_HYBRID, UNSTATED, standard_name
from .selfcheck import flipped

KEM_CONTRACT = (
    "A KEM has keygen() -> (public, secret), encapsulate(public) -> (ciphertext, shared) and "
    "decapsulate(secret, ciphertext) -> shared."
)
SIGNER_CONTRACT = (
    "A signer has keygen() -> (public, secret), sign(secret, message) -> signature and "
    "verify(public, message, signature) -> bool."
)


def tampering_places(data: bytes) -> list[int]:
    """Both ends, just inside them, and the middle: so each part of a hybrid has one."""
    size = len(data)
    return sorted({at for at in (0, 16, size // 2, size - 17, size - 1) if 0 <= at < size})


class OwnCheck:
    """An implementation with its checks. Making one runs them, and says so in the result."""

    kind: str
    contract: str
    methods: tuple[str, ...]

    def __init__(self, trial: Trial, implementation: Any = None, claim: str | None = None) -> None:
        self._trial = trial
        self._own = load_implementation(trial) if implementation is None else implementation
        self.algorithm: str = claim or trial.params["algorithm"]
        if self.algorithm == UNSTATED and isinstance(getattr(self._own, "algorithm", 0), str):
            self.algorithm = standard_name(self._own.algorithm)
        backend = trial.params.get("backend", "auto")
        name = trial.params["implementation"] if backend in BUILT_IN else backend
        self._exam = Examination(name, self.contract)
        self._exam.require_methods(self._own, self.methods)
        self.scheme: Any = (OwnKem if self.kind == "kem" else OwnSigner)(self._own)
        self.sizes = self._check_alone()
        trial.note("checks", list(self._exam.passed))
        trial.note("algorithm", self.algorithm)
        trial.note("backend", name)
        trial.note("libraries", [name])
        # It takes a process. A file that changes after the first repeat fails the run anyway.
        if trial.first and self.algorithm not in (UNSTATED, HKDF_HYBRID):
            self._check_claim()

    def check_again(self, *_: object) -> None:
        """After the timed calls, which may have left it in another state."""
        with self._exam.step("round trip after timing"):
            self._round_trip(*self._keys())

    def _check_alone(self) -> dict[str, int]:
        """Returns the sizes of what it makes."""
        raise NotImplementedError

    def _round_trip(self, public: Any, secret: Any) -> object:
        raise NotImplementedError

    def _check_with(self, ask: Callable[..., Any], told: str, remedy: str) -> None:
        """Works with the `OtherParty` that `ask` reaches, which `told` names."""
        raise NotImplementedError

    def _keys(self) -> tuple[Any, Any]:
        return self._exam.pair(self._own.keygen(), "keygen")

    def _two_key_pairs(self) -> tuple[tuple[Any, Any], tuple[Any, Any]]:
        with self._exam.step("fresh keys"):
            first, second = self._keys(), self._keys()
            self._exam.require(first[0] != second[0], "keygen gave the same public key twice")
        return first, second

    def _check_claim(self) -> None:
        with counterpart(self._trial, OtherParty, self.kind, self.algorithm) as ask:
            library, obstacle = ask("standing")
            if library:
                remedy = (
                    f"{self.contract} Its bytes must be those of {self.algorithm}. If it is "
                    "something else, give `algorithm` another name."
                )
                self._check_with(ask, f"{library}'s {self.algorithm}", remedy)
                self._trial.note("checked_against", library)
            elif obstacle:
                message = f"Its claim to be {self.algorithm} was not checked, as {obstacle[0]}."
                self._trial.caveat("claim-unchecked", message, obstacle[1])

    def _standard_public(self, public: Any, expected: bytes, remedy: str) -> bytes:
        sent = self._exam.on_the_wire(public, "its public key")
        problem = f"its public key has {len(sent)} bytes, and the standard's {len(expected)}"
        self._exam.require(len(sent) == len(expected), problem, remedy)
        return sent


class KemCheck(OwnCheck):
    kind, contract, methods = "kem", KEM_CONTRACT, KEM_METHODS

    def _check_alone(self) -> dict[str, int]:
        exam = self._exam
        (_, other_secret), (public, secret) = self._two_key_pairs()
        with exam.step("round trip"):
            ciphertext, shared = self._round_trip(public, secret)
        with exam.step("fresh secrets"):
            again = self._round_trip(public, secret)[1]
            exam.require(again != shared, "two encapsulations gave the same shared secret")
        with exam.step("tampered ciphertext"):
            for at in tampering_places(ciphertext):
                got = answer_or_none(self._own.decapsulate, secret, flipped(ciphertext, at))
                problem = f"with byte {at} of {len(ciphertext)} changed, it gave the same secret"
                exam.require(as_bytes(got) != shared, problem)
        with exam.step("wrong key"):
            got = answer_or_none(self._own.decapsulate, other_secret, ciphertext)
            exam.require(as_bytes(got) != shared, "another secret key gave the same shared secret")
        return sizes_of(public_key=public, secret_key=secret, ciphertext=ciphertext)

    def _round_trip(self, public: Any, secret: Any) -> tuple[bytes, bytes]:
        ciphertext, shared = self._encapsulate(public)
        self._exam.require(
            self._decapsulate(secret, ciphertext) == shared,
            f"decapsulating its ciphertext ({len(ciphertext)} bytes) did not give its shared "
            f"secret ({len(shared)} bytes)",
        )
        return ciphertext, shared

    def _encapsulate(self, public: Any) -> tuple[bytes, bytes]:
        made = self._own.encapsulate(self.scheme.load_public(public))
        ciphertext, shared = self._exam.pair(made, "encapsulate")
        return self._exam.on_the_wire(ciphertext, "its ciphertext"), self._shared(shared)

    def _decapsulate(self, secret: Any, ciphertext: bytes) -> bytes:
        return self._shared(self._own.decapsulate(secret, ciphertext))

    def _shared(self, shared: Any) -> bytes:
        return self._exam.on_the_wire(as_bytes(shared) or shared, "its shared secret")

    def _check_with(self, ask: Callable[..., Any], told: str, remedy: str) -> None:
        exam, theirs = self._exam, ask("public")
        with exam.step("benchctl encapsulates to its key"):
            public, secret = self._keys()
            made = ask("encapsulate", self._standard_public(public, theirs, remedy))
            exam.require(made, f"{told} refuses its public key", remedy)
            agrees = self._decapsulate(secret, made[0]) == made[1]
            exam.require(agrees, f"it got another shared secret than {told}", remedy)
        with exam.step("it encapsulates to benchctl's key"):
            ciphertext, shared = self._encapsulate(theirs)
            agrees = ask("decapsulate", ciphertext) == shared
            exam.require(agrees, f"{told} got another shared secret", remedy)


class SignerCheck(OwnCheck):
    kind, contract, methods = "sig", SIGNER_CONTRACT, SIGNER_METHODS

    def _check_alone(self) -> dict[str, int]:
        exam = self._exam
        (other_public, _), (public, secret) = self._two_key_pairs()
        with exam.step("round trip"):
            message, signature = self._round_trip(public, secret)
        with exam.step("tampered message"):
            for at in tampering_places(message):
                accepted = self._accepts(public, flipped(message, at), signature)
                exam.require(not accepted, f"it accepts one with byte {at} changed")
        with exam.step("tampered signature"):
            for at in tampering_places(signature):
                accepted = self._accepts(public, message, flipped(signature, at))
                problem = f"it accepts one with byte {at} of {len(signature)} changed"
                exam.require(not accepted, problem)
        with exam.step("wrong key"):
            accepted = self._accepts(other_public, message, signature)
            exam.require(not accepted, "it accepts the signature under another public key")
        return sizes_of(public_key=public, secret_key=secret, signature=signature)

    def _round_trip(self, public: Any, secret: Any) -> tuple[bytes, bytes]:
        message, signature = self._sign(secret)
        verdict = self._own.verify(self.scheme.load_public(public), message, signature)
        self._exam.require(verdict, f"verify returned {verdict!r:.40} for its own signature")
        return message, signature

    def _sign(self, secret: Any) -> tuple[bytes, bytes]:
        """A message of the size that is timed."""
        params = self._trial.params
        message = os.urandom(params.get("message_size") or params.get("size") or 64)
        return message, self._exam.on_the_wire(self._own.sign(secret, message), "its signature")

    def _accepts(self, public: Any, message: bytes, signature: bytes) -> bool:
        key = self.scheme.load_public(public)
        return bool(answer_or_none(self._own.verify, key, message, signature))

    def _check_with(self, ask: Callable[..., Any], told: str, remedy: str) -> None:
        exam, theirs = self._exam, ask("public")
        with exam.step("benchctl verifies its signature"):
            public, secret = self._keys()
            sent = self._standard_public(public, theirs, remedy)
            message, signature = self._sign(secret)
            exam.require(ask("verify", sent, message, signature), f"{told} rejects it", remedy)
        with exam.step("it verifies benchctl's signature"):
            accepted = self._accepts(theirs, message, ask("sign", message))
            exam.require(accepted, f"it rejects a signature by {told}", remedy)
