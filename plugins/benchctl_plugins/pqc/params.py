"""The parameters of the pqc scenarios."""

from operator import not_
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from benchctl import Duration, Ratio, Size, TimedParams
from benchctl_plugins.shared.pqc.backend_params import SchemeParams
from benchctl_plugins.shared.pqc.measure.schemes import (
    ALT_SIGNATURE,
    CLASSICAL,
    IN_CRYPTOGRAPHY,
    KEMS,
    ML_DSA,
    PARTS,
    SIGNATURES,
    UNSTATED,
    standard_name,
)

MOST_BYTES = 64 * 2**20
OR_OTHERS = "or any other by its name in liboqs; or what your `implementation` claims to be."
KEM_NAMES = f"{', '.join(KEMS)}, {OR_OTHERS}"
PUBLIC_KEY = "Whether {} starts from a loaded public key, or from bytes that it must parse."


class AlgorithmParams(SchemeParams):
    #: The names that need no lookup in liboqs.
    built_in: ClassVar[tuple[str, ...]] = KEMS
    algorithm: str
    timeout: Duration | None = Field(
        None, gt=0, exclude_if=not_, description="When a trial is given up."
    )

    @classmethod
    def completed(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The default algorithm is no claim of the user's."""
        return {"algorithm": UNSTATED} | given if given.get("implementation") else given

    @field_validator("algorithm")
    @classmethod
    def _as_it_is_spelt_here(cls, name: str) -> str:
        return standard_name(name)

    @model_validator(mode="after")
    def _backend_has_it(self) -> Self:
        has = {"pynacl": CLASSICAL, "cryptography": (*CLASSICAL, *IN_CRYPTOGRAPHY, *PARTS)}
        offered = [name for name in self.built_in if name in has.get(self.backend, ())]
        if offered and self.algorithm not in offered and not self.implementation:
            raise ValueError(
                f"the back end {self.backend} has no '{self.algorithm}', only {', '.join(offered)}"
            )
        return self


class SampledParams(TimedParams):
    iterations: int = Field(1000, gt=1, le=10_000_000, description="Calls timed in each trial.")
    warmup: int = Field(100, ge=0, description="Untimed calls before a trial.")
    trim: Ratio = Field(
        0.01, ge=0, lt=0.5, description="Share of each tail left out of per-repeat statistics."
    )


class HybridParams(AlgorithmParams):
    parts: list[str] = Field(
        [],
        exclude_if=not_,
        description="Of a hybrid: the arms of its classical and its post-quantum part.",
    )

    @field_validator("parts")
    @classmethod
    def _are_two(cls, parts: list[str]) -> list[str]:
        if parts and (len(parts) != 2 or parts[0] == parts[1]):
            raise ValueError("expected two arms, such as [x25519, ml-kem-768]")
        return parts


class KemParams(SampledParams, HybridParams):
    algorithm: str = Field("ml-kem-768", description=KEM_NAMES)
    operation: Literal["keygen", "encapsulate", "decapsulate", "handshake"] = Field(
        "handshake", description="A handshake is the other three in a row."
    )
    public_key: Literal["loaded", "bytes"] = Field(
        "loaded", description=PUBLIC_KEY.format("encapsulate")
    )


class SignatureParams(SampledParams, HybridParams):
    built_in: ClassVar[tuple[str, ...]] = SIGNATURES
    algorithm: str = Field("ml-dsa-65", description=f"{', '.join(SIGNATURES)}, {OR_OTHERS}")
    operation: Literal["keygen", "sign", "verify", "cycle"] = Field(
        "sign", description="A cycle is the other three in a row."
    )
    message_size: Size = Field(32, gt=0, le=MOST_BYTES, description="Each message is random.")
    public_key: Literal["loaded", "bytes"] = Field(
        "loaded", description=PUBLIC_KEY.format("verify")
    )


class CertificateParams(SampledParams, SchemeParams):
    algorithm: Literal["alt-signature", "ml-dsa-65-ed25519", "ed25519", "ml-dsa-65"] = Field(
        "alt-signature",
        description="alt-signature is an Ed25519 certificate with an ML-DSA-65 signature in its "
        "extensions; ml-dsa-65-ed25519 is the composite.",
    )
    operation: Literal["build", "verify"] = Field("build", description="What is timed.")

    @classmethod
    def asked_of_backend(cls, given: dict[str, Any]) -> Any:
        algorithm = super().asked_of_backend(given)
        return ML_DSA if algorithm == ALT_SIGNATURE else algorithm

    @model_validator(mode="after")
    def _backend_has_it(self) -> Self:
        if self.backend == "pynacl" and self.algorithm not in CLASSICAL and not self.implementation:
            raise ValueError(f"the back end pynacl has no '{self.algorithm}', only ed25519")
        return self


class PrimitiveParams(SampledParams):
    algorithm: Literal["aes-256-gcm", "hkdf-sha256", "fingerprint"] = Field(
        "aes-256-gcm", description="A fingerprint is the SHA-256 of a hybrid public key, in hex."
    )
    operation: Literal["encrypt", "decrypt"] = Field("encrypt", description="For aes-256-gcm.")
    message_size: Size = Field(1024, ge=0, le=MOST_BYTES, description="For aes-256-gcm.")


class ConcurrencyParams(AlgorithmParams):
    algorithm: str = Field("hkdf-hybrid", description=KEM_NAMES)
    users: int = Field(100, gt=0, le=1_000_000, description="Handshakes queued at once.")
    pool: Literal["threads", "processes"] = Field("threads", description="What serves them.")
    pool_size: int = Field(2, gt=0, le=1024, description="Threads or processes in the pool.")
