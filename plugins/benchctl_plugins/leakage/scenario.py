"""The declaration of `timing.leakage`."""

from collections.abc import Iterator, Sequence
from operator import not_
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, model_validator

from benchctl import Duration, Metric, Requirement, Size
from benchctl_plugins.shared.own_code.params import Reference, files_of
from benchctl_plugins.shared.pqc.backend_params import SchemeParams, SchemeScenario
from benchctl_plugins.shared.pqc.measure.schemes import (
    IN_CRYPTOGRAPHY,
    KEMS,
    SIGNATURES,
    UNSTATED,
    standard_name,
)

if TYPE_CHECKING:
    from benchctl import BenchmarkView, CaseView, Derived, Finding

REFERENCES = ("call", "fixed", "random", "load")
NEED_NO_LIBRARY = ("call", "compare-digest", "early-exit")


class LeakageParams(SchemeParams):
    subject: Literal[
        "ml-kem-512",
        "ml-kem-768",
        "ml-kem-1024",
        "x25519",
        "ed25519",
        "aes-256-gcm",
        "chacha20-poly1305",
        "compare-digest",
        "early-exit",
        "call",
        "implementation",
    ] = Field(
        "ml-kem-768", description="What is tested. Giving `call` or `implementation` selects it."
    )
    algorithm: str | None = Field(
        None, exclude_if=not_, description="What your `implementation` claims to be."
    )
    samples: int = Field(10_000, ge=20, le=2_000_000, description="Calls per class in each trial.")
    size: Size = Field(32, gt=0, le=65536, description="Of a message, a digest or your input.")
    call: Reference | None = Field(
        None, description="`file.py:function` or `module:function`, which takes one input."
    )
    fixed: Reference | None = Field(
        None, description="A function that returns the fixed class's bytes; by default, zeros."
    )
    random: Reference | None = Field(
        None, description="A function that returns the other class's bytes; by default, random."
    )
    load: Reference | None = Field(
        None, description="A function that turns those bytes into the call's argument, untimed."
    )
    files: list[str] = Field([], description="Other files or folders to send to a remote target.")
    timeout: Duration = Field(600.0, gt=0, description="When a trial is given up.")

    @classmethod
    def asked_of_backend(cls, given: dict[str, Any]) -> Any:
        return given.get("algorithm") or given.get("subject") or "ml-kem-768"

    @classmethod
    def completed(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Arms with and without an implementation can share a `subject`, or an `algorithm`."""
        claim = standard_name(str(given.get("algorithm") or ""))
        if not given.get("implementation"):
            subject = "call" if given.get("call") else claim
            return {"subject": subject} | given if subject else given
        if str(given.get("backend")) in cls.named:
            claim = standard_name(str(cls.asked_of_backend(given)))
        elif given.get("subject") in (*KEMS, *SIGNATURES):
            claim = claim or given["subject"]
        return {"subject": "implementation"} | given | {"algorithm": claim or UNSTATED}

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.subject == "call" and not self.call:
            raise ValueError("the subject `call` needs `call: file.py:function`")
        if self.subject == "implementation" and not self.implementation:
            raise ValueError("the subject `implementation` needs `implementation: file.py:name`")
        if self.implementation and self.subject not in ("implementation", *KEMS, *SIGNATURES):
            raise ValueError(
                f"`implementation` is a KEM or a signer, not {self.subject}; use `call`"
            )
        unused = [name for name in REFERENCES if getattr(self, name)]
        if self.subject != "call" and unused:
            raise ValueError(f"`{unused[0]}` is for your own function, not for {self.subject}")
        lacking = self.backend == "pynacl" or (
            self.backend == "cryptography" and self.subject not in IN_CRYPTOGRAPHY
        )
        if self.subject.startswith("ml-kem") and lacking and not self.implementation:
            raise ValueError(f"the back end {self.backend} has no {self.subject}")
        return self


class Leakage(SchemeScenario):
    """Whether the time of a call depends on its secret input: a fixed-versus-random test.

    Calls on two classes of input are timed singly, in random order, and compared by Welch's t on
    all times and on the fastest 99, 95, 90, 75 and 50%. An |t| above 10 in any repeat is a leak.
    A null control (the same call, with classes that do not differ) and a leaky control (a
    comparison that stops early) take turns with the subject. Finding no leak bounds the size of
    one between these classes on this machine, and proves nothing further.
    """

    name = "timing.leakage"
    params = LeakageParams
    metrics = (
        Metric("t", "count", description="The largest |t| of any crop."),
        Metric("smallest_leak", "s", "lower", "median", "The least delay it would find.", True),
        Metric("difference", "s", "lower", "median", "Fixed less random.", True),
        Metric("time", "s", "lower", "median", "Of one call, in the random class.", True),
        Metric("null_t", "count", "lower", "median", "|t| of the null control.", True),
        Metric("leaky_t", "count", "higher", "median", "|t| of the leaky control.", True),
        *(
            Metric(f"{tested}_{label}", "s", hidden=True)
            for tested in ("subject", "null", "leaky")
            for label in ("fixed", "random")
        ),
    )
    module = "benchctl_plugins.leakage.measure"

    def requirements_for(self, params: LeakageParams) -> Sequence[Requirement]:
        return () if params.subject in NEED_NO_LIBRARY else super().requirements_for(params)

    def files(self, params: LeakageParams) -> Sequence[str]:
        functions = files_of(getattr(params, name) for name in REFERENCES)
        return [*functions, *super().files(params)]

    def seconds(self, params: LeakageParams) -> float:
        slow = params.subject.startswith(("ml-kem", "x25519", "ed25519", "implementation"))
        return 0.15 + params.samples * (2e-4 if slow else 2e-5)

    def deadline(self, params: LeakageParams) -> float:
        return max(params.timeout, 10 * self.seconds(params))

    def derive(self, case: "CaseView") -> Iterator["Derived"]:
        from .review import derive

        return derive(case)

    def review(self, benchmark: "BenchmarkView") -> Iterator["Finding"]:
        from .review import review

        return review(benchmark.cases)
