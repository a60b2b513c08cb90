"""The user's KEM or signer, in the shape that the back ends have."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from benchctl_plugins.shared.own_code.measure.examination import as_bytes

KEM_METHODS = ("keygen", "encapsulate", "decapsulate")
SIGNER_METHODS = ("keygen", "sign", "verify")


def _unchanged(public: Any) -> Any:
    return public


class _OwnKeys:
    def __init__(self, implementation: Any) -> None:
        self._keygen = implementation.keygen
        self.load_public: Callable[..., Any] = getattr(implementation, "load_public", _unchanged)

    def keygen(self) -> tuple[Any, Any]:
        public, secret = self._keygen()
        return secret, public


class OwnKem(_OwnKeys):
    """Its methods are the user's own, so that nothing is timed beside them."""

    def __init__(self, implementation: Any) -> None:
        super().__init__(implementation)
        self.encapsulate: Callable[..., Any] = implementation.encapsulate
        self.decapsulate: Callable[..., Any] = implementation.decapsulate


class OwnSigner(_OwnKeys):
    def __init__(self, implementation: Any) -> None:
        super().__init__(implementation)
        self.sign: Callable[..., Any] = implementation.sign
        self.verify: Callable[..., Any] = implementation.verify


def sizes_of(**made: Any) -> dict[str, int]:
    """A key that is an object without bytes has none."""
    return {name: len(data) for name, value in made.items() if (data := as_bytes(value))}
