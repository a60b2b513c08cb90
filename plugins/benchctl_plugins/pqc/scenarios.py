"""The declarations of the pqc scenarios."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from benchctl import (
    BenchmarkView,
    CaseView,
    Derived,
    Diagnosis,
    Finding,
    Metric,
    Target,
    TimedScenario,
    UsageError,
)
from benchctl_plugins.pqc import decomposition, stability, tables
from benchctl_plugins.pqc.params import (
    AlgorithmParams,
    CertificateParams,
    ConcurrencyParams,
    KemParams,
    PrimitiveParams,
    SignatureParams,
)
from benchctl_plugins.shared.own_code.tables import checks_table
from benchctl_plugins.shared.pqc.backend_params import BACKENDS, CRYPTOGRAPHY, SchemeScenario

MEASURE = "benchctl_plugins.pqc.measure"
#: What a call of the user's may take, unless `timeout` says otherwise.
OWN_CALL_SECONDS = 0.5

TIMED = (
    Metric("time", "s", description="Wall time of one call."),
    Metric("cov", "ratio", description="SD over mean of a repeat's trimmed times.", secondary=True),
    Metric(
        "floor_cov",
        "ratio",
        description="The same of AES-256-GCM on 1 KiB, interleaved with the operation.",
        secondary=True,
    ),
    Metric("floor", "s", description="Wall time of AES-256-GCM on 1 KiB.", hidden=True),
)
COMBINER = Metric(
    "combiner",
    "s",
    description="A hybrid's time less that of its two parts, where they are arms too.",
    secondary=True,
)


def _sizes(*names: str) -> list[Metric]:
    return [
        Metric(f"{name.replace(' ', '_')}_size", "B", description=f"Of a {name}.", secondary=True)
        for name in names
    ]


def check_algorithm(params: AlgorithmParams, target: Target) -> None:
    """Catches a mistyped name early. Only a target's own liboqs knows which others there are."""
    from benchctl_plugins.shared.pqc.measure import with_liboqs

    if params.algorithm in params.built_in:
        return
    if params.implementation:
        # A slip in a standard's name would spare the implementation the check against it.
        if close := get_close_matches(params.algorithm, params.built_in, n=1, cutoff=0.89):
            raise UsageError(
                f"{params.implementation} claims to be '{params.algorithm}'",
                f"Did you mean '{close[0]}'? If not, give it a name that is less like that.",
            )
        return
    kind = "sig" if isinstance(params, SignatureParams) else "kem"
    others = with_liboqs.known_names(kind) if target.is_local else []
    if params.algorithm in others:
        return
    known = [*params.built_in, *others]
    close = get_close_matches(params.algorithm, known, n=1, cutoff=0.6 if others else 0.8)
    if close or others:
        listing = f"Choose from {', '.join(params.built_in)}, or a name in liboqs."
        remedy = f"Did you mean '{close[0]}'?" if close else listing
        raise UsageError(f"unknown algorithm '{params.algorithm}'", remedy)


class PqcScenario(SchemeScenario):
    """A scenario that runs on a back end, or on the user's implementation."""

    def check_target(self, params: Any, role: str, target: Target) -> None:
        if isinstance(params, AlgorithmParams):
            check_algorithm(params, target)


class Sampled(TimedScenario):
    """What the scenarios that time single calls have in common."""

    @property
    def method(self) -> str:
        return (
            f"{super().method}\n\nEach repeat is a fresh process with fresh keys, which first "
            "passes a round trip and any known answer. Calls are timed singly, through the "
            "library's Python binding, in blocks that alternate at random with those of the other "
            "arms and of AES-256-GCM on 1 KiB. CoV is taken per repeat on the trimmed times. It "
            "measures stability, not leakage."
        )

    def seconds(self, params: Any) -> float:
        per_call = 1.5e-4 + 2e-9 * getattr(params, "message_size", 0)
        return float(0.03 + (params.iterations + params.warmup) * per_call)

    def deadline(self, params: Any) -> float:
        per_call = 0.0
        if getattr(params, "implementation", None):
            per_call = OWN_CALL_SECONDS
        elif isinstance(params, AlgorithmParams) and params.algorithm not in params.built_in:
            per_call = 3.0  # some of liboqs's algorithms take a second a call
        usual = 60 + 50 * self.seconds(params) + (params.iterations + params.warmup) * per_call
        return float(getattr(params, "timeout", None) or usual)

    def derive(self, case: CaseView) -> Iterator[Derived]:
        yield from stability.derive(case)
        if COMBINER in self.metrics:
            yield from decomposition.derive(case)

    def review(self, benchmark: BenchmarkView) -> Iterator[Finding]:
        yield stability.table(benchmark.cases)
        if COMBINER in self.metrics:
            yield from decomposition.review(benchmark.cases)
        yield from tables.sizes(benchmark.cases)
        yield from checks_table(benchmark.cases)


class KemScenario(PqcScenario, Sampled):
    """The time of a key encapsulation: classical, post-quantum or hybrid.

    Key generation includes encoding the public key. X25519 runs as a KEM, so its encapsulation
    makes an ephemeral key. A handshake is both sides in one process, with the public key passed
    as bytes and no network.
    """

    name = "pqc.kem"
    params = KemParams
    metrics = (*TIMED, COMBINER, *_sizes("public key", "secret key", "ciphertext"))
    module = f"{MEASURE}.kem"

    def diagnose(self) -> Iterator[Diagnosis]:
        from benchctl_plugins.shared.pqc.measure import locate, with_liboqs

        try:
            path = locate.load()[1]
        except locate.Unusable as problem:
            detail = f"{problem.message}, so the pqc scenarios use cryptography"
            yield Diagnosis("liboqs", False, detail, problem.remedy)
        else:
            yield Diagnosis("liboqs", True, f"{with_liboqs.versions()['liboqs']} at {path}")


class SignatureScenario(PqcScenario, Sampled):
    """The time of a signature: classical, post-quantum or composite.

    Messages are random and differ from call to call, since ML-DSA signing repeats its work until
    a candidate passes (rejection sampling). A cycle is a fresh key, one signature and its
    verification, with the public key passed as bytes.
    """

    name = "pqc.signature"
    params = SignatureParams
    metrics = (*TIMED, COMBINER, *_sizes("public key", "secret key", "signature"))
    module = f"{MEASURE}.signature"


class CertificateScenario(PqcScenario, Sampled):
    """The time to build or verify an X.509 certificate signed with Ed25519 and ML-DSA-65.

    Building encodes and signs a leaf certificate with a fresh serial number, for keys that exist.
    Verifying parses it, and checks its dates, its issuer and every signature against the
    authority's loaded keys. No path is built, and no revocation is checked.
    """

    name = "pqc.certificate"
    params = CertificateParams
    metrics = (*TIMED, *_sizes("certificate"))
    module = f"{MEASURE}.certificate"


class PrimitiveScenario(Sampled):
    """The time of the symmetric steps around a key exchange: AES-GCM, HKDF and a fingerprint.

    All run on `cryptography`. The AES key is set up beforehand. HKDF gets the inputs of the HKDF
    hybrid: 64 bytes of secrets and 1120 of salt.
    """

    name = "pqc.primitive"
    params = PrimitiveParams
    metrics = TIMED
    requirements = (CRYPTOGRAPHY,)
    module = f"{MEASURE}.primitive"

    def borrows(self, params: Any) -> Sequence[str]:
        return (BACKENDS,)


class ConcurrencyScenario(PqcScenario):
    """Throughput and latency of a burst of full handshakes, on threads or on processes.

    All users arrive at once, as one task each on a `concurrent.futures` pool that is already
    started and warm. There is no network. Efficiency is the throughput over that of a plain loop
    in the same trial, divided by the size of the pool.
    """

    name = "pqc.concurrency"
    params = ConcurrencyParams
    metrics = (
        Metric("throughput", "1/s", "higher", "mean", "Handshakes per second of the burst."),
        Metric("latency", "s", "lower", "median", "From the burst's start to a result.", True),
        Metric("service_time", "s", "lower", "median", "A handshake without its wait.", True),
        Metric("wall_time", "s", "lower", "median", "The whole burst.", True),
        Metric("efficiency", "ratio", "higher", "mean", "100% is perfect scaling.", True),
        Metric("cpu_per_wall", "ratio", "higher", "mean", "Over 100% ran in parallel.", True),
    )
    module = f"{MEASURE}.concurrency"

    def seconds(self, params: ConcurrencyParams) -> float:
        return (0.3 if params.pool == "threads" else 0.6) + params.users * 3e-4

    def deadline(self, params: ConcurrencyParams) -> float:
        per_handshake = 0.02 if params.algorithm in params.built_in else 3
        per_handshake = OWN_CALL_SECONDS if params.implementation else per_handshake
        return params.timeout or 120 + params.pool_size + (params.users + 500) * per_handshake

    def review(self, benchmark: BenchmarkView) -> Iterator[Finding]:
        yield tables.scaling(benchmark.cases)
        yield from checks_table(benchmark.cases)
