"""The declaration of `device.kernel`."""

from collections.abc import Iterator, Mapping, Sequence

from pydantic import Field, field_validator

from benchctl import BenchmarkView, Metric, Process, Rate, Table
from benchctl_plugins.devices.platforms import platform_table
from benchctl_plugins.shared.devices.scenario import CompiledScenario, DeviceParams, count_metrics


class KernelParams(DeviceParams):
    kernel: str = Field(description="The name that the firmware gives it.", examples=["fletcher"])
    args: dict[str, str] = Field({}, description="What its setup reads. `{name}` is a swept value.")
    sources: list[str] = Field(
        [], description="Your C files and their headers. One defines bench_user_kernels."
    )
    expect: int | None = Field(
        None, ge=0, lt=2**32, description="What one call must return, checked before timing."
    )
    rate: Rate | None = Field(None, gt=0, description="Calls a second, for the metric `cpu`.")
    # Unset, this is not stored, so that a history begun without it goes on.
    pin: int | None = Field(
        None,
        ge=0,
        exclude_if=lambda pin: pin is None,
        description="On a host: run on this core only (Linux).",
    )

    @field_validator("args")
    @classmethod
    def _has_usable_names(cls, args: dict[str, str]) -> dict[str, str]:
        for name in args:
            if name in ("kernel", "calls") or not name.isidentifier():
                raise ValueError(f"an argument cannot be named '{name}'")
        return args


class Kernel(CompiledScenario):
    """The cost of a C function of your own, on a computer or a microcontroller.

    The kernel's own loop is timed in batches of calls, and the cost of an empty batch is
    subtracted. On a host the arms take turns in short blocks. A board counts cycles, with its
    interrupts left on. QEMU counts instructions, so a time there is a bound and not a measurement.
    """

    name = "device.kernel"
    module = "benchctl_plugins.devices.measure.kernels"
    params = KernelParams
    metrics = (
        Metric("time", "s", "lower", "mean", "One call."),
        Metric("cpu", "ratio", "lower", "mean", "Share of a core at `rate`."),
        *count_metrics("per call"),
    )

    def metrics_for(self, params: KernelParams) -> Sequence[Metric]:
        return [metric for metric in self.metrics if params.rate or metric.name != "cpu"]

    def multipliers(self, params: KernelParams) -> Mapping[str, str]:
        is_passed_on = "rate" in params.flashed or "{rate}" in " ".join(params.args.values())
        return {"rate": "cpu"} if params.rate and not is_passed_on else {}

    def files(self, params: KernelParams) -> Sequence[str]:
        return params.sources

    def process(self, params: KernelParams, role: str) -> Process:
        return Process(alone=True)  # arms would share the static variables of one library

    def overview(self, benchmarks: Sequence[BenchmarkView]) -> Iterator[Table]:
        return platform_table(benchmarks)
