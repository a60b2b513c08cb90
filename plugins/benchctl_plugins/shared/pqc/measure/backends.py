"""Chooses the library that runs each algorithm. Only a chosen library is imported."""

from __future__ import annotations

import difflib
import importlib
import os
from collections.abc import Mapping
from typing import Any

from benchctl_worker import Failure, Trial

from . import cpu, locate, schemes, with_liboqs
from .schemes import CLASSICAL, IN_CRYPTOGRAPHY, PARTS, Kem, Signer

#: The class that implements each, in `hybrids` or in a back end.
_CLASSES = {
    schemes.X_WING: "XWing",
    schemes.HKDF_HYBRID: "HkdfHybrid",
    schemes.COMPOSITE: "Composite",
    schemes.X25519: "X25519",
    schemes.ED25519: "Ed25519",
}
_BUILT_IN = {"kem": schemes.KEMS, "sig": schemes.SIGNATURES}


def _module(name: str) -> Any:
    try:
        return importlib.import_module(f".{name}", __package__)
    except ImportError as error:
        remedy = 'Install what is missing: pip install "cryptography>=48" pynacl'
        raise Failure(f"a back end does not load: {error}", remedy) from None


class Backend:
    """Makes schemes for the parameters `backend` and `classical`, and remembers what it used."""

    def __init__(self, backend: str = "auto", classical: str = "auto") -> None:
        self._asked, self._classical = backend, classical
        #: The library of each basic algorithm, by the algorithm's name.
        self.used: dict[str, str] = {}
        #: Why `auto` passed over a liboqs that is installed, and the remedy.
        self.fallback: tuple[str, str] | None = None

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> Backend:
        return cls(params["backend"], params["classical"])

    def kem(self, algorithm: str) -> Kem:
        made: Kem = self._make("kem", algorithm)
        return made

    def signer(self, algorithm: str) -> Signer:
        made: Signer = self._make("sig", algorithm)
        return made

    def _make(self, kind: str, algorithm: str) -> Any:
        if algorithm in PARTS:
            parts = [self._make(kind, part) for part in PARTS[algorithm]]
            return getattr(_module("hybrids"), _CLASSES[algorithm])(*parts)
        if algorithm in CLASSICAL:
            library = self.used[algorithm] = self._classical_library()
            return getattr(_module(f"with_{library}"), _CLASSES[algorithm])()
        library = self.used[algorithm] = self._quantum_library(kind, algorithm)
        if library == "liboqs":
            return (with_liboqs.LiboqsKem if kind == "kem" else with_liboqs.LiboqsSigner)(algorithm)
        module = _module("with_cryptography")
        return (module.MlKem if kind == "kem" else module.MlDsa)(algorithm)

    def _classical_library(self) -> str:
        if self._classical != "auto":
            return self._classical
        if self._asked in ("cryptography", "pynacl"):
            return self._asked
        return "cryptography" if self._liboqs_problem() else "pynacl"

    def _liboqs_problem(self) -> locate.Unusable | None:
        try:
            locate.load()
        except locate.Unusable as problem:
            if self._asked == "liboqs":
                remedy = f"{problem.remedy} Or use --set backend=cryptography."
                raise Failure(problem.message, remedy) from None
            if problem.found:
                self.fallback = problem.message, problem.remedy
            return problem
        return None

    def _quantum_library(self, kind: str, algorithm: str) -> str:
        in_cryptography = algorithm in IN_CRYPTOGRAPHY and algorithm in _BUILT_IN[kind]
        if self._asked in ("cryptography", "pynacl"):
            if self._asked == "cryptography" and in_cryptography:
                return "cryptography"
            raise Failure(f"{self._asked} has no {algorithm}", "Use backend: liboqs.")
        problem = self._liboqs_problem()
        if problem is None:
            if algorithm in with_liboqs.names(kind):
                return "liboqs"
            message, remedy = _not_in_liboqs(kind, algorithm)
        else:
            message = f"only liboqs could have '{algorithm}', and {problem.message}"
            remedy = f"{_suggestion(kind, algorithm, [])} {problem.remedy}".strip()
        if self._asked == "liboqs" or not in_cryptography:
            raise Failure(message, remedy)
        if problem is None:
            self.fallback = message, remedy
        return "cryptography"

    def describe(self, trial: Trial) -> None:
        name_libraries(trial, *self.used.values())
        if self.fallback:
            message, remedy = self.fallback
            trial.caveat("backend-fallback", f"cryptography ran, as {message}.", remedy)


def name_libraries(trial: Trial, *libraries: str) -> None:
    """Names in the result what ran, with its version and CPU extensions."""
    told = []
    for library in sorted(set(libraries)):
        versions = _module(f"with_{library}").versions()
        for name, version in versions.items():
            trial.library(name, version)
        extensions = with_liboqs.extensions() if library == "liboqs" else cpu.extensions()
        if library == "cryptography":
            masks = filter(os.environ.get, ("OPENSSL_ia32cap", "OPENSSL_armcap"))
            extensions += [f"masked by {key}={os.environ[key]}" for key in masks]
        listed = " ".join(extensions) or "none found"
        trial.fact(f"{library}_extensions", listed)
        told.append(f"{library} {next(iter(versions.values()))} ({listed})")
    trial.note("backend", " + ".join(sorted(set(libraries))))
    trial.note("libraries", told)
    trial.note("uncached", True)


def _not_in_liboqs(kind: str, algorithm: str) -> tuple[str, str]:
    known = with_liboqs.known_names(kind)
    if algorithm in known:
        remedy = f"Run `benchctl setup liboqs --with {algorithm}`."
        return f"this liboqs was built without {algorithm}", remedy
    built = dict.fromkeys([*_BUILT_IN[kind], *with_liboqs.names(kind)])
    remedy = _suggestion(kind, algorithm, known) or f"Choose from: {', '.join(built)}."
    return f"there is no {'KEM' if kind == 'kem' else 'signature'} '{algorithm}'", remedy


def _suggestion(kind: str, algorithm: str, others: list[str]) -> str:
    close = difflib.get_close_matches(algorithm, [*_BUILT_IN[kind], *others], n=1)
    return f"Did you mean '{close[0]}'?" if close and close[0] != algorithm else ""
