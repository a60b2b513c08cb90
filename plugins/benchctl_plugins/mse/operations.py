"""The declarations of the `mse` scenarios that time one short operation."""

from collections.abc import Iterator
from operator import not_
from typing import Any, Literal, Self, get_args

from pydantic import Field, model_validator

from benchctl import BenchmarkView, Finding, Metric, Size, TimedParams, TimedScenario
from benchctl_plugins.mse.common import GroupBits, MseScenario, RealCipher
from benchctl_plugins.shared.own_code.params import OwnCodeParams, OwnCodeScenario
from benchctl_plugins.shared.own_code.tables import checks_table

CIPHERS = get_args(RealCipher)


class DiffieHellmanParams(TimedParams):
    dh_bits: GroupBits = 768


class DiffieHellman(MseScenario, TimedScenario):
    """The key exchange of BitTorrent's Message Stream Encryption, step by step.

    Private keys have 160 random bits, and GMP exponentiates through gmpy2. Each end of a
    handshake does each of the three steps once.
    """

    name = "mse.dh"
    params = DiffieHellmanParams
    module = "benchctl_plugins.mse.measure.time_dh"
    metrics = (
        Metric("key_pair_time", "s", description="Drawing a private key and raising 2 to it."),
        Metric("shared_secret_time", "s", description="Checking and raising the peer's key."),
        Metric("derivation_time", "s", description="The five SHA-1 hashes of the secret."),
    )


class CipherParams(OwnCodeParams, TimedParams):
    cipher: RealCipher = Field("rc4", description="AES is non-standard.")
    operation: Literal["encrypt", "decrypt"] = Field("encrypt", description="What is timed.")
    size: Size = Field(16 * 1024, ge=1, le=2**28, description="The buffer of one call.")
    reuse_cipher: bool = Field(
        True, description="Keep one cipher, as a connection does; else set one up in every call."
    )
    algorithm: str | None = Field(
        None,
        exclude_if=not_,
        description="What your `implementation` claims to be; by default, the `cipher`.",
    )

    @model_validator(mode="before")
    @classmethod
    def _a_standard_algorithm_is_the_cipher(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and isinstance(given.get("algorithm"), str)):
            return given
        name = given["algorithm"].strip().lower().replace("_", "-")
        name = "rc4" if name in ("arc4", "arcfour") else name
        return given | {"algorithm": name} | ({"cipher": name} if name in CIPHERS else {})

    @model_validator(mode="after")
    def _another_algorithm_is_implemented(self) -> Self:
        if self.algorithm not in (None, *CIPHERS) and not self.implementation:
            raise ValueError(f"benchctl has no '{self.algorithm}'; name your `implementation`")
        return self


class Cipher(OwnCodeScenario, MseScenario, TimedScenario):
    """How fast the ciphers of BitTorrent's Message Stream Encryption encrypt and decrypt.

    One call passes one buffer through OpenSSL, by way of the cryptography package, and allocates
    its output. Encrypting and decrypting are each timed alone. A cipher that is made afresh also
    pays for its key schedule and, with RC4, for the 1,024 bytes of keystream that MSE drops.
    An implementation of your own is timed alike, once it has passed its checks.
    """

    name = "mse.cipher"
    params = CipherParams
    module = "benchctl_plugins.mse.measure.time_cipher"
    metrics = (Metric("throughput", "B/s", "higher", "mean", "Bytes through the cipher."),)

    def review(self, benchmark: BenchmarkView) -> Iterator[Finding]:
        yield from super().review(benchmark)
        yield from checks_table(benchmark.cases)


class MseStreamParams(TimedParams):
    cipher: Literal["none", RealCipher] = Field(
        "rc4", description="`none` is the bare socket, with no wrapper. AES is non-standard."
    )
    size: Size = Field(16 * 1024, ge=1, le=2**20, description="The buffer of one read or write.")


class StreamScenario(MseScenario, TimedScenario):
    """What an encrypting wrapper adds to one read and one write on a socket.

    Both ends of a loopback TCP connection are in one thread. A timed write finds the socket's
    buffer empty, and a timed read finds its bytes waiting; the other end's work is not timed.
    """

    name = "mse.stream"
    params = MseStreamParams
    module = "benchctl_plugins.mse.measure.time_stream"
    metrics = (
        Metric("write_time", "s", description="Encrypting a buffer and sending it."),
        Metric("read_time", "s", description="Receiving a buffer and decrypting it."),
    )
