"""The declaration of `device.stream`."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from benchctl import (
    BenchmarkView,
    CaseView,
    Caveat,
    Duration,
    Finding,
    Metric,
    Process,
    Rate,
    Requirement,
    Target,
    UsageError,
    unit_of,
)
from benchctl_plugins.devices.logged import CONSOLE_BAUD, LoggedMetric, check_log_fields, left_out
from benchctl_plugins.shared.devices.measure.lines import baud_needed
from benchctl_plugins.shared.devices.scenario import DeviceParams, DeviceScenario, count_metrics
from benchctl_plugins.shared.lsl_requirements import LIBLSL, LSL_MODULES

MOST_SAMPLES = 5_000_000
MOST_CHANNELS = 256  # BENCH_MAX_CHANNELS
SEALED = "chacha20-poly1305"

FROM_DEVICE = {
    metric.name: metric
    for metric in (
        Metric("push_time", "s", "lower", "mean", "Handing one sample over, without sealing."),
        Metric("push_p95", "s", "lower", "mean", "The 95th percentile of that.", secondary=True),
        Metric("seal_time", "s", "lower", "mean", "Sealing one sample."),
        Metric("cpu", "ratio", "lower", "mean", "Share of a core that pushing and sealing take."),
        Metric("heap_free", "B", "higher", "mean", "Free heap.", secondary=True),
        Metric("heap_min", "B", "higher", "mean", "The least free heap since boot.", True),
    )
}
FROM_HOST = {
    metric.name: metric
    for metric in (
        Metric("loss", "ratio", "lower", "proportion", "Samples that never arrived intact."),
        Metric("throughput", "1/s", "higher", "mean", "Samples received a second (not in QEMU)."),
        Metric("jitter", "s", "lower", "mean", "SD of the gaps between arrivals (not in QEMU)."),
    )
}


class DeviceStreamParams(DeviceParams):
    firmware: Literal["benchctl", "lsl"] = Field(
        "benchctl", description="Ours, which streams over the serial line, or your own LSL outlet."
    )
    channels: int = Field(8, ge=1, description="Values in each sample; ours have 32 bits.")
    rate: Rate = Field(250.0, ge=0.01, description="Samples a second.")
    duration: Duration = Field(5.0, gt=0, description="How long each trial measures.")
    security: str = Field(
        "none", description=f"`none` or `{SEALED}`; with LSL, any value that `flash` understands."
    )
    lsl_name: str | None = Field(None, pattern=r"^[^']+$", description="LSL: the stream's name.")
    lsl_peer: str | None = Field(
        None, pattern=r"^[\w.-]+$", description="LSL: the device's IPv4 address or host name."
    )
    lsl_session: str | None = Field(
        None, pattern=r"^[\w.-]+$", description="LSL: the SessionID, if it is not `default`."
    )
    liblsl: str | None = Field(None, description="LSL: your own build of liblsl, for the inlet.")
    liblsl_config: str | None = Field(None, description="LSL: that build's own lsl_api.cfg.")
    warmup: Duration | None = Field(None, ge=0, description="LSL: ignored first; by default 0.5 s.")
    counter_channel: int | None = Field(
        None, ge=0, description="LSL: a channel (from 0) that counts samples, for an exact loss."
    )
    log_pattern: list[str] | str = Field(
        [], description="LSL: regexes with named groups, each for a whole message; else JSON."
    )
    log_metrics: dict[str, LoggedMetric] = Field(
        {}, description="LSL: the log field and the unit of each metric that the device reports."
    )
    log_facts: dict[str, str] = Field(
        {}, description="LSL: the log field of each fact, such as chip, rssi or wifi_channel."
    )

    @model_validator(mode="after")
    def _can_be_streamed(self) -> Self:
        if not 2.5 < self.rate * self.duration <= MOST_SAMPLES:
            raise ValueError(f"rate × duration must give 3 to {MOST_SAMPLES:,} samples")
        if self.firmware == "lsl":
            self._check_lsl()
            if "baud" not in self.model_fields_set:
                self.__dict__["baud"] = CONSOLE_BAUD
        else:
            self._check_ours()
        return self

    def _check_ours(self) -> None:
        for name, field in DeviceStreamParams.model_fields.items():
            if str(field.description).startswith("LSL:") and getattr(self, name) != field.default:
                remedy = "add `firmware: lsl`"
                if name.startswith("log_"):
                    remedy = f"if it only prints, use `scenario: device.log`; else {remedy}"
                raise ValueError(f"{name} is for your own firmware: {remedy}")
        if self.security not in ("none", SEALED):
            raise ValueError(f"security is none or {SEALED}, not '{self.security}'")
        if self.channels > MOST_CHANNELS:
            raise ValueError(f"the firmware streams at most {MOST_CHANNELS} channels")
        needed = baud_needed(self.channels, self.rate, self.security == SEALED, sums=True)
        if needed > self.baud:
            raise ValueError(
                f"{self.rate:g} Hz needs {math.ceil(needed)} baud, but the line has {self.baud}: "
                f"raise baud, or lower the rate to {math.floor(self.rate * self.baud / needed)} Hz"
            )

    def _check_lsl(self) -> None:
        if self.lsl_name is None or self.lsl_peer is None:
            raise ValueError(
                "with LSL, give the stream's lsl_name and the device's lsl_peer; "
                "for firmware that only prints, use `scenario: device.log`"
            )
        if self.counter_channel is not None and self.counter_channel >= self.channels:
            raise ValueError(f"counter_channel counts from 0, so it is under {self.channels}")
        for name, logged in self.log_metrics.items():
            if name in FROM_HOST:
                raise ValueError(f"the inlet measures {name}; give the device's own another name")
            if name in FROM_DEVICE and unit_of(logged.unit)[0] != FROM_DEVICE[name].unit:
                raise ValueError(f"{name} is in {FROM_DEVICE[name].unit}, unlike '{logged.unit}'")
        check_log_fields(self.log_pattern, self.log_metrics, self.log_facts)


class DeviceStream(DeviceScenario):
    """What streaming samples, plain or sealed, costs a microcontroller.

    benchctl's firmware pushes each sample into a ring buffer when it is due. It then takes it out,
    seals it with ChaCha20-Poly1305 if asked, and sends it over the serial line; the host checks
    every byte against libsodium. The device times the push and the sealing separately.
    In QEMU those are instruction counts and the stream is not paced, so times and loss are bounds.

    With a user's own LSL firmware, an inlet measures loss, throughput and jitter, and the other
    metrics are what the firmware logs on its serial port.

    Jitter is measured at the host, so it includes the USB adapter or the network. No latency is
    reported, because the device's clock and the host's are unrelated.
    """

    name = "device.stream"
    module = "benchctl_plugins.devices.measure.streams"
    params = DeviceStreamParams
    metrics = (*FROM_DEVICE.values(), *FROM_HOST.values(), *count_metrics("to push and seal"))

    def metrics_for(self, params: DeviceStreamParams) -> Sequence[Metric]:
        if params.firmware == "benchctl":
            return [m for m in self.metrics if m.name != "seal_time" or params.security == SEALED]
        logged = [FROM_DEVICE.get(name) or m.metric(name) for name, m in params.log_metrics.items()]
        return [*logged, *FROM_HOST.values()]

    def requirements_for(self, params: DeviceStreamParams) -> Sequence[Requirement]:
        if params.firmware == "lsl":
            return LIBLSL
        return [Requirement("pynacl>=1.5", "nacl")]

    def borrows(self, params: DeviceStreamParams) -> Sequence[str]:
        return [*super().borrows(params), *LSL_MODULES]

    def files(self, params: DeviceStreamParams) -> Sequence[str]:
        return [path for path in (params.liblsl, params.liblsl_config) if path]

    def process(self, params: DeviceStreamParams, role: str) -> Process:
        return Process(env={"OPENBLAS_NUM_THREADS": "1"})

    def check_target(self, params: DeviceStreamParams, role: str, target: Target) -> None:
        if params.firmware == "lsl" and "port" not in (target.device() or {}):
            raise UsageError(
                f"your own LSL firmware runs on a board, not on {target.url}",
                "Add --target serial:PORT.",
            )
        super().check_target(params, role, target)

    def seconds(self, params: DeviceStreamParams) -> float:
        return params.duration + (params.warmup or 0) + (1.5 if params.firmware == "lsl" else 0.3)

    def deadline(self, params: DeviceStreamParams) -> float:
        # QEMU's UART may be much slower than the line that it stands for.
        bits = baud_needed(params.channels, params.rate, True) * params.duration
        return super().deadline(params) + bits / 100_000

    def doubts(self, case: CaseView) -> Iterator[Caveat]:
        yield from super().doubts(case)
        yield from left_out(case)

    def review(self, benchmark: BenchmarkView) -> Iterator[Finding]:
        yield from super().review(benchmark)
        for case in benchmark.cases:
            arms = list(case.params.values())
            differ = len({params["security"] for params in arms}) > 1
            builds = {params["flash"] for params in arms}
            unused = len(builds) == 1 and "{security}" not in (arms[0]["flash"] or "")
            if differ and unused and all(params["firmware"] == "lsl" for params in arms):
                yield case.caveat(
                    "same-firmware",
                    "The arms differ in `security`, but nothing passes that to the device.",
                    "Use {security} in a `flash` command.",
                )
