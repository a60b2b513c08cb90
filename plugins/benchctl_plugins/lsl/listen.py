"""The declaration of `lsl.listen`."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import ConfigDict, Field, field_validator

from benchctl import (
    BenchmarkView,
    CaseView,
    Caveat,
    Duration,
    Finding,
    Metric,
    Params,
    Process,
    Quantity,
    Requirement,
    Scenario,
    Table,
)
from benchctl_plugins.shared.lsl_requirements import LIBLSL, LSL_MODULES
from benchctl_plugins.shared.programs import check_command, script_of


class LslListenParams(Params):
    # A `{name}` in `start` makes `name` a parameter.
    model_config = ConfigDict(extra="allow")

    stream: str = Field(min_length=1, description="The stream's name.", examples=["BioSemi"])
    peer: str = Field(
        "127.0.0.1", pattern=r"^[\w.-]+$", description="The sender's IPv4 address or host name."
    )
    duration: Duration = Field(10.0, gt=0, description="How long each trial listens.")
    warmup: Duration = Field(0.2, ge=0, description="Listened to before measuring starts.")
    counter_channel: int | None = Field(
        None, ge=0, description="A channel (from 0) that counts samples, for an exact loss."
    )
    source_id: str | None = Field(None, description="Chooses among streams of the same name.")
    session: str = Field("default", pattern=r"^[\w.-]+$", description="The stream's SessionID.")
    multicast: bool = Field(
        False, description="Search the local network too, by multicast and broadcast."
    )
    start: str | None = Field(
        None,
        pattern=r"\S",
        description="A command that sends the stream, run beside the inlet for each trial. "
        "`{name}` is a parameter's value.",
    )
    timeout: Duration = Field(
        10.0, gt=0, description="The longest wait for the stream, or for its next sample."
    )
    liblsl: str | None = Field(None, description="Your own build of liblsl, to load instead.")
    liblsl_config: str | None = Field(
        None, description="An lsl_api.cfg with that build's own settings."
    )

    @field_validator("start")
    @classmethod
    def _can_be_split(cls, text: str | None) -> str | None:
        return check_command(text)


class LslListen(Scenario):
    """How well a Lab Streaming Layer stream of your own arrives.

    An inlet attaches to the stream, and notes each sample's timestamp and arrival. Loss is counted
    by the stream's counter, or else by lasting jumps in its timestamps. The true rate and the
    drift are slopes, fitted to the earliest arrivals of every tenth of a second, and so are
    relative to the listening machine's clock. A sample's age runs from its timestamp to its
    arrival, corrected for the two clocks by LSL's time_correction. It leaves out whatever happened
    before the sender stamped it.
    """

    name = "lsl.listen"
    params = LslListenParams
    roles = ("inlet",)
    module = "benchctl_plugins.lsl.measure.listening"
    requirements = (*LIBLSL, Requirement("numpy", "numpy"))
    metrics = (
        Metric("age", "s", description="From a sample's timestamp to its arrival."),
        Metric("loss", "ratio", "lower", "proportion", "Samples that never arrived."),
        Metric("rate", "1/s", "higher", "mean", "Samples made a second, the lost ones included."),
        Metric("rate_error", "ratio", "lower", "mean", "From the nominal rate, either way."),
        Metric("jitter", "s", "lower", "mean", "SD of the gaps between arrivals."),
        Metric("gaps", "count", "lower", "mean", "Runs of missing samples in a trial.", True),
        Metric("longest_gap", "s", "lower", "max", "The longest wait for a sample.", True),
        Metric("stamp_jitter", "s", "lower", "mean", "SD of the gaps between timestamps.", True),
        Metric("clock_drift", "ratio", "lower", "mean", "Of the timestamps, either way.", True),
        Metric("signed_drift", "ratio", "lower", "mean", "Positive if they gain.", hidden=True),
    )

    def borrows(self, params: LslListenParams) -> Sequence[str]:
        return (*LSL_MODULES, "benchctl_plugins.shared.programs")

    def files(self, params: LslListenParams) -> Sequence[str]:
        own = [path for path in (params.liblsl, params.liblsl_config) if path]
        return [*own, *script_of(params.start)]

    def process(self, params: LslListenParams, role: str) -> Process:
        return Process(env={"OPENBLAS_NUM_THREADS": "1"})

    def seconds(self, params: LslListenParams) -> float:
        return params.warmup + params.duration + 1.2 + (0.5 if params.start else 0.0)

    def deadline(self, params: LslListenParams) -> float:
        return super().deadline(params) + 4 * params.timeout

    def review(self, benchmark: BenchmarkView) -> Iterator[Finding]:
        arms = [(case, arm) for case in benchmark.cases for arm in case.arms]
        if any(case.series(arm, "age") for case, arm in arms):
            yield Caveat(
                code="age-from-stamp",
                message="Age starts at the timestamp that the sender chose. It cannot show a delay "
                "before that (in an amplifier, a radio or a driver), nor a stamp that is wrong.",
                remedy="For the whole delay, record an event whose time you know, such as a pulse.",
            )
        if rows := [_summary(case, arm) for case, arm in arms if _nominal(case, arm)]:
            yield Table(
                title="Rate, loss and drift",
                columns=["stream", "nominal", "true rate", "off by", "lost", "gaps", "clock drift"],
                rows=rows,
                note="By the listening machine's clock; + is fast, and 1000 ppm is 0.1%. "
                "Lost samples and gaps are those of all trials.",
            )


def _nominal(case: CaseView, arm: str) -> float:
    return float(case.notes(arm).get("nominal_rate", 0)) if case.series(arm, "rate") else 0.0


def _summary(case: CaseView, arm: str) -> list[str | Quantity | None]:
    nominal, rates, loss = _nominal(case, arm), case.repeats(arm, "rate"), case.row(arm, "loss")
    name = arm if len(case.arms) > 1 else case.params[arm]["stream"]
    rate = case.row(arm, "rate")
    unknown = (rate.uncertainty or 0) / nominal if rate else 0
    return [
        f"{case.label} {name}".strip(),
        f"{nominal:g} Hz",
        f"{np.nanmean(rates):.6g} Hz",
        _ppm(case.quantity(rates / nominal - 1, "ratio", signed=True), unknown),
        f"{loss.counts.hits} of {loss.counts.total}" if loss and loss.counts else None,
        f"{np.nansum(case.repeats(arm, 'gaps')):.0f}",
        _ppm(case.quantity(case.repeats(arm, "signed_drift"), "ratio", signed=True), unknown),
    ]


def _ppm(share: Quantity, unknown: float) -> str | None:
    """`unknown` is a systematic error, which widens the interval."""
    if share.value is None:
        return None
    low, high = share.interval or (None, None)
    error = ""
    if low is not None and high is not None:
        error = f" ± {np.ceil(((high - low) / 2 + unknown) * 1e6):.0f}"
    return f"{round(share.value * 1e6):+d}{error} ppm"
