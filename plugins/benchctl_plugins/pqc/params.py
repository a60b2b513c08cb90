"""The parameters of the pqc scenarios."""

from typing import ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from benchctl import Ratio, Size, TimedParams
from benchctl_plugins.shared.pqc.backend_params import BackendParams
from benchctl_plugins.shared.pqc.measure.schemes import (
    CLASSICAL,
    IN_CRYPTOGRAPHY,
    KEMS,
    PARTS,
    SIGNATURES,
)

MOST_BYTES = 64 * 2**20
KEM_NAMES = f"{', '.join(KEMS)}, or any other KEM by its name in liboqs."
PUBLIC_KEY = "Whether {} starts from a loaded public key, or from bytes that it must parse."


class AlgorithmParams(BackendParams):
    #: The names that need no lookup in liboqs.
    built_in: ClassVar[tuple[str, ...]] = KEMS
    algorithm: str

    @field_validator("algorithm")
    @classmethod
    def _in_lower_case(cls, name: str) -> str:
        return name.strip().lower()

    @model_validator(mode="after")
    def _backend_has_it(self) -> Self:
        has = {"pynacl": CLASSICAL, "cryptography": (*CLASSICAL, *IN_CRYPTOGRAPHY, *PARTS)}
        offered = [name for name in self.built_in if name in has.get(self.backend, ())]
        if offered and self.algorithm not in offered:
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


class KemParams(SampledParams, AlgorithmParams):
    algorithm: str = Field("ml-kem-768", description=KEM_NAMES)
    operation: Literal["keygen", "encapsulate", "decapsulate", "handshake"] = Field(
        "handshake", description="A handshake is the other three in a row."
    )
    public_key: Literal["loaded", "bytes"] = Field(
        "loaded", description=PUBLIC_KEY.format("encapsulate")
    )


class SignatureParams(SampledParams, AlgorithmParams):
    built_in: ClassVar[tuple[str, ...]] = SIGNATURES
    algorithm: str = Field(
        "ml-dsa-65", description=f"{', '.join(SIGNATURES)}, or any other by its name in liboqs."
    )
    operation: Literal["keygen", "sign", "verify", "cycle"] = Field(
        "sign", description="A cycle is the other three in a row."
    )
    message_size: Size = Field(32, gt=0, le=MOST_BYTES, description="Each message is random.")
    public_key: Literal["loaded", "bytes"] = Field(
        "loaded", description=PUBLIC_KEY.format("verify")
    )


class CertificateParams(SampledParams, BackendParams):
    algorithm: Literal["alt-signature", "ml-dsa-65-ed25519", "ed25519", "ml-dsa-65"] = Field(
        "alt-signature",
        description="alt-signature is an Ed25519 certificate with an ML-DSA-65 signature in its "
        "extensions; ml-dsa-65-ed25519 is the composite.",
    )
    operation: Literal["build", "verify"] = Field("build", description="What is timed.")

    @model_validator(mode="after")
    def _backend_has_it(self) -> Self:
        if self.backend == "pynacl" and self.algorithm not in CLASSICAL:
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
