"""How a scenario lets its user choose a back end or an implementation, and what those need."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field, model_validator

from benchctl import NamedBackend, Params, Requirement
from benchctl_plugins.shared.own_code.params import OwnCodeParams, OwnCodeScenario, source_of
from benchctl_plugins.shared.pqc.measure.schemes import BUILT_IN, standard_name

#: The measuring module with the back ends, for `Scenario.borrows`.
BACKENDS = "benchctl_plugins.shared.pqc.measure"
ABOUT_BACKEND = "auto is liboqs where it is installed, and otherwise cryptography."


class BackendParams(Params):
    backend: Literal["auto", "liboqs", "cryptography", "pynacl"] = Field(
        "auto", description=ABOUT_BACKEND
    )
    classical: Literal["auto", "cryptography", "pynacl"] = Field(
        "auto",
        description="The library for X25519 and Ed25519. auto is PyNaCl beside liboqs, "
        "and otherwise the back end itself.",
    )


CRYPTOGRAPHY = Requirement("cryptography>=48", "cryptography")
REQUIREMENTS = (
    CRYPTOGRAPHY,
    Requirement("pynacl>=1.6", "nacl"),
    Requirement(
        "liboqs-python>=0.16; python_version >= '3.10'",
        "oqs",
        "pip install liboqs-python, then run `benchctl setup liboqs`.",
        optional=True,
    ),
)


class SchemeParams(OwnCodeParams, BackendParams):
    """Chooses a built-in back end, one that a plugin has named, or the user's implementation."""

    named: ClassVar[Mapping[str, NamedBackend]] = {}

    @classmethod
    def asked_of_backend(cls, given: dict[str, Any]) -> Any:
        """The algorithm that a named back end must have."""
        return given.get("algorithm") or cls.model_fields["algorithm"].default

    @classmethod
    def completed(cls, given: dict[str, Any]) -> dict[str, Any]:
        """What a spec gives, with whatever follows from it."""
        return given

    @model_validator(mode="before")
    @classmethod
    def _named_backend_gives_the_implementation(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        backend = cls.named.get(str(given.get("backend")))
        if backend and not given.get("implementation"):
            offered = {standard_name(name): own for name, own in backend.implementations.items()}
            algorithm = standard_name(str(cls.asked_of_backend(given)))
            if algorithm not in offered:
                has = ", ".join(offered)
                raise ValueError(f"the back end {backend.name} has no '{algorithm}', only {has}")
            given = {"algorithm": cls.model_fields["algorithm"].default, **given}
            given["implementation"] = offered[algorithm]
        elif backend and given["implementation"] not in backend.implementations.values():
            given = {**given, "backend": "auto"}  # so that its figures never bear that name
        return cls.completed(given)


class SchemeScenario(OwnCodeScenario):
    """A scenario whose parameters are `SchemeParams`. `backends` are those of all plugins."""

    requirements: Sequence[Requirement] = REQUIREMENTS

    def __init__(self, backends: Mapping[str, NamedBackend] | None = None) -> None:
        self._named = {name: own for name, own in (backends or {}).items() if name not in BUILT_IN}
        choices: Any = Literal.__getitem__((*BUILT_IN, *self._named))
        fields = {
            "__module__": self.params.__module__,
            "__annotations__": {"backend": choices},
            "backend": Field("auto", description=ABOUT_BACKEND),
            "named": self._named,
        }
        self.params = type(self.params.__name__, (self.params,), fields)

    def requirements_for(self, params: Any) -> Sequence[Requirement]:
        named = self._named.get(params.backend)
        return (*self.requirements, *(named.requirements if named else ()))

    def borrows(self, params: Any) -> Sequence[str]:
        source = source_of(params.implementation)
        is_module = params.backend in self._named and not source.endswith(".py")
        return (*super().borrows(params), BACKENDS, *([source] if is_module else []))
