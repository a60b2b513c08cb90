"""The declaration of `lsl.stream`."""

from collections.abc import Iterator, Sequence
from operator import not_
from typing import Literal, Self

from pydantic import Field, model_validator

from benchctl import (
    BenchmarkView,
    CaseView,
    Caveat,
    Duration,
    Finding,
    Metric,
    Params,
    Process,
    Rate,
    Requirement,
    Scenario,
    usage_metrics,
)
from benchctl_plugins.lsl import caveats, two_hosts
from benchctl_plugins.shared.lsl_requirements import LIBLSL

MOST_SAMPLES = 30_000_000


class LslStreamParams(Params):
    channels: int = Field(64, ge=1, le=65536, description="Values in each sample.")
    format: Literal["float32", "double64", "int8", "int16", "int32", "string"] = Field(
        "float32", description="The type of each value. A string is a marker of 16 characters."
    )
    rate: Rate = Field(1000.0, gt=0, description="Samples a second.")
    duration: Duration = Field(30.0, gt=0, description="How long each trial measures.")
    # Unset, these two are not stored, so that a history begun without them goes on.
    irregular: bool = Field(
        False,
        exclude_if=not_,
        description="Declare no rate, and send at random times, with `rate` as their average.",
    )
    sustain: Duration | None = Field(
        None,
        gt=0,
        exclude_if=not_,
        description="With `turns`: how long each arm then streams without a break; "
        "by default its duration, but at most 5 s.",
    )
    chunk: int = Field(1, ge=1, le=65536, description="Samples created and pushed together.")
    warmup: Duration = Field(0.2, ge=0, description="Streamed before measuring starts.")
    link: Literal["local", "ethernet", "wifi"] = Field(
        "local", description="The link that this is meant to measure; another raises a caveat."
    )
    address: str | None = Field(
        None,
        description="Picks the link between two hosts: an IPv4 address or interface of either. "
        "By default it is the one that SSH uses.",
    )
    security: Literal["none", "padded", "chacha20-poly1305"] = Field(
        "none",
        description="Application-layer sealing of every sample; `padded` is its bytes, unsealed.",
    )
    liblsl: str | None = Field(None, description="Your own build of liblsl, to load instead.")
    liblsl_config: str | None = Field(
        None, description="An lsl_api.cfg with that build's own settings."
    )
    env: dict[str, str] = Field({}, description="Environment variables for both roles.")

    @model_validator(mode="after")
    def _has_enough_samples(self) -> Self:
        samples = self.rate * self.duration
        if samples < 3 * self.chunk:
            raise ValueError("that is under three pushes; raise duration or rate, or lower chunk")
        if samples + self.rate * (self.sustain or 0) > MOST_SAMPLES:
            raise ValueError(f"that is over {MOST_SAMPLES:,} samples a trial; lower duration")
        return self


class LslStream(Scenario):
    """What sealing every sample costs a Lab Streaming Layer stream.

    An outlet and an inlet run as separate processes. Once the inlet is connected, the outlet
    creates samples on absolute deadlines and pushes them through pylsl. Latency runs from creating
    a sample to having its plaintext values at the inlet. Between two hosts it is corrected for
    clock offset and drift, by a fit to LSL's time_correction before, during and after the stream.
    Delivery is counted by sequence number, after the inlet has drained. Where arms take turns,
    latency comes from those, without the first tenth of each; delivery, rate, jitter, CPU and
    memory come from each arm's sustained stretch.

    Sealing is at the application layer, not inside liblsl: an X25519 and HKDF key exchange
    authenticated with Ed25519, then ChaCha20-Poly1305 with counter nonces on every sample, which
    the inlet opens and checks. `padded` sends the same bytes unsealed, so sealed against padded is
    the cost of the cryptography alone.
    """

    name = "lsl.stream"
    params = LslStreamParams
    roles = ("outlet", "inlet")
    module = "benchctl_plugins.lsl.measure"
    takes_turns = True
    requirements = (*LIBLSL, Requirement("pynacl>=1.5", "nacl"))
    metrics = (
        Metric("latency", "s", description="From creating a sample to having its plaintext."),
        Metric("delivery", "ratio", "higher", "proportion", "Samples that arrived intact."),
        Metric("push_time", "s", description="One push into liblsl.", secondary=True),
        Metric("seal_time", "s", description="Sealing one sample.", secondary=True),
        Metric("open_time", "s", description="Opening and checking one sample.", secondary=True),
        Metric(
            "jitter",
            "s",
            "lower",
            "mean",
            "SD of the gaps between arrivals, less any that were meant.",
            True,
        ),
        Metric("rate", "1/s", "higher", "mean", "The rate that the outlet achieved.", True),
        Metric("handshake_time", "s", description="Both ends' key exchange work.", secondary=True),
        *usage_metrics("outlet"),
        *usage_metrics("inlet"),
    )

    def borrows(self, params: LslStreamParams) -> Sequence[str]:
        return ("benchctl_plugins.shared.liblsl",)

    def metrics_for(self, params: LslStreamParams) -> Sequence[Metric]:
        sealed = params.security == "chacha20-poly1305"
        only_sealed = ("seal_time", "open_time", "handshake_time")
        return [metric for metric in self.metrics if sealed or metric.name not in only_sealed]

    def files(self, params: LslStreamParams) -> Sequence[str]:
        return [path for path in (params.liblsl, params.liblsl_config) if path]

    def address(self, params: LslStreamParams, role: str) -> str | None:
        return params.address

    def process(self, params: LslStreamParams, role: str) -> Process:
        # pylsl imports numpy, whose idle BLAS threads would spin beside the stream.
        return Process(env={"OPENBLAS_NUM_THREADS": "1", **params.env})

    def seconds(self, params: LslStreamParams) -> float:
        return params.warmup + params.duration + 1.0

    def seconds_in_turns(self, params: LslStreamParams) -> float:
        stretch = params.sustain or min(params.duration, 5.0)
        return params.warmup + 1.1 * params.duration + stretch + 0.3

    def deadline(self, params: LslStreamParams) -> float:
        return super().deadline(params) + 3 * (params.sustain or 0)

    def doubts(self, case: CaseView) -> Iterator[Caveat]:
        return caveats.overload(case)

    def review(self, benchmark: BenchmarkView) -> Iterator[Finding]:
        yield from caveats.review(benchmark)
        yield from two_hosts.clock_table(benchmark)
