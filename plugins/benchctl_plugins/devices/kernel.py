"""The declaration of `device.kernel`."""

from collections.abc import Sequence

from pydantic import Field, field_validator

from benchctl import Metric, Rate
from benchctl_plugins.shared.devices.scenario import DeviceParams, DeviceScenario, count_metrics


class KernelParams(DeviceParams):
    kernel: str = Field(description="The name that the firmware gives it.", examples=["fletcher"])
    args: dict[str, str] = Field({}, description="What its setup reads. `{name}` is a swept value.")
    sources: list[str] = Field(
        [], description="For QEMU: your C files, one of which defines bench_user_kernels."
    )
    expect: int | None = Field(
        None, ge=0, lt=2**32, description="What one call must return, checked before timing."
    )
    rate: Rate | None = Field(None, gt=0, description="Calls a second, for the metric `cpu`.")

    @field_validator("args")
    @classmethod
    def _has_usable_names(cls, args: dict[str, str]) -> dict[str, str]:
        for name in args:
            if name in ("kernel", "calls") or not name.isidentifier():
                raise ValueError(f"an argument cannot be named '{name}'")
        return args


class Kernel(DeviceScenario):
    """The cost of a C function of your own on a microcontroller.

    The device times batches of calls, about 5 ms each, with its own counter, and the cost of an
    empty batch is subtracted. A board counts cycles, with its interrupts left on. QEMU counts
    instructions, so a time there is a bound and not a measurement.
    """

    name = "device.kernel"
    module = "benchctl_plugins.devices.measure"
    params = KernelParams
    metrics = (
        Metric("time", "s", "lower", "mean", "One call."),
        Metric("cpu", "ratio", "lower", "mean", "Share of a core at `rate`."),
        *count_metrics("per call"),
    )

    def metrics_for(self, params: KernelParams) -> Sequence[Metric]:
        return [metric for metric in self.metrics if params.rate or metric.name != "cpu"]

    def files(self, params: KernelParams) -> Sequence[str]:
        return params.sources
