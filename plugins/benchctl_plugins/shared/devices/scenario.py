"""What every scenario that can run on a device declares."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from benchctl import (
    BenchmarkView,
    CaseView,
    Caveat,
    Diagnosis,
    Duration,
    Finding,
    Metric,
    Params,
    Rate,
    Scenario,
    Target,
    UsageError,
)
from benchctl_plugins.shared.devices import builds
from benchctl_plugins.shared.devices.measure import flash
from benchctl_plugins.shared.devices.measure.lines import FAST_BAUD, FIRMWARE_BAUD
from benchctl_plugins.shared.programs import check_command


def count_metrics(what: str) -> tuple[Metric, Metric]:
    return (
        Metric("instructions", "count", "lower", "mean", f"Instructions {what} (in QEMU)."),
        Metric("cycles", "count", "lower", "mean", f"CPU cycles {what} (on a board)."),
    )


class BoardParams(Params):
    """What it takes to reach a board, whatever its firmware."""

    # A `{name}` in `flash` makes `name` a parameter.
    model_config = ConfigDict(extra="allow")

    baud: int = Field(
        FAST_BAUD,
        ge=300,
        lt=2**31,
        description="The serial line's speed. At the default, benchctl's firmware is also found "
        f"at its own default of {FIRMWARE_BAUD}.",
    )
    flash: str | None = Field(
        None,
        description="A command that flashes the board. It runs whenever the values of its "
        "placeholders, {port} or any parameter's {name}, change.",
    )
    reset: bool = Field(False, description="Reset the board through RTS before each trial.")
    timeout: Duration = Field(10.0, gt=0, description="The longest wait for a device to answer.")

    @property
    def flashed(self) -> set[str]:
        """The names in the placeholders of `flash`."""
        return set(re.findall(r"(?<!\$)\{([A-Za-z_]\w*)\}", self.flash or ""))

    @field_validator("compiler", "flags", "flash", "start", check_fields=False)
    @classmethod
    def _can_be_split(cls, text: str | None) -> str | None:
        return check_command(text)

    @model_validator(mode="after")
    def _flash_can_be_filled_in(self) -> Self:
        if self.flash is not None and not self.flash.strip():
            raise ValueError("flash is empty")
        given = {name for name, value in self if value is not None}
        if "port" in given:
            raise ValueError("{port} is the target's port: choose it with --target serial:PORT")
        if unset := sorted(self.flashed - given - {"port"}):
            raise ValueError(f"flash has the placeholder {{{unset[0]}}}, which has no value")
        return self


class DeviceParams(BoardParams):
    """Those of a scenario whose C benchctl can build, for QEMU or for a host."""

    compiler: str | None = Field(
        None, description="The C compiler; by default the target's cc, or the chip's GCC in QEMU."
    )
    flags: str = Field("-O2", description="The compiler's flags.")
    clock: Rate | None = Field(
        None, ge=1e3, description="The chip's clock in QEMU; by default its usual one."
    )
    cycles_per_instruction: list[float] | None = Field(
        None,
        description="In QEMU: the range to assume, as [1, 3]. Without it, times are lower bounds.",
    )

    @field_validator("cycles_per_instruction")
    @classmethod
    def _is_a_range(cls, ends: list[float] | None) -> list[float] | None:
        if ends is not None and not (len(ends) == 2 and 1 <= ends[0] <= ends[1] < 1e6):
            raise ValueError("write the least and the most, as [1, 3]; neither can be under 1")
        return ends


class DeviceScenario(Scenario):
    """The base of the scenarios that run on a board or in QEMU."""

    roles: Sequence[str] = ("device",)
    device_roles: Sequence[str] = ("device",)
    runs_on_hosts = False

    def borrows(self, params: Any) -> Sequence[str]:
        shared = ("devices.measure", "devices.firmware", "native", "programs")
        return [f"benchctl_plugins.shared.{name}" for name in shared]

    def check_target(self, params: Any, role: str, target: Target) -> None:
        device = target.device()
        if device is None and not self.runs_on_hosts:
            raise UsageError(
                f"{self.name} needs a device, and {target.url} is a computer",
                "Add --target serial:PORT or --target qemu://esp32c3.",
            )
        if not device or "port" not in device or not isinstance(params, DeviceParams):
            return
        for name in ("compiler", "flags"):
            is_usual = getattr(params, name) == DeviceParams.model_fields[name].default
            if not is_usual and name not in params.flashed:
                raise UsageError(
                    f"`{name}` would change nothing on {target.url}, which runs what was flashed",
                    f"Pass it to the build as {{{name}}} in `flash`, or leave it out.",
                )

    def seconds(self, params: Any) -> float:
        return 0.3

    def deadline(self, params: Any) -> float:
        flashing = flash.SECONDS_ALLOWED if params.flash else 0
        return super().deadline(params) + 20 * float(params.timeout) + flashing

    def doubts(self, case: CaseView) -> Iterator[Caveat]:
        return builds.arms_alike(case)

    def review(self, benchmark: BenchmarkView) -> Iterator[Finding]:
        yield from builds.cases_alike(benchmark)
        yield from builds.unknown(benchmark)


class CompiledScenario(DeviceScenario):
    """One whose C also runs on a host, where it is compiled and given to the timing engine."""

    runs_on_hosts = True

    def interleaves(self, params: Any, on_device: bool) -> bool:
        return not on_device

    def diagnose(self) -> Iterator[Diagnosis]:
        from benchctl_plugins.shared.native.library import host_compiler
        from benchctl_worker import Failure

        try:
            yield Diagnosis("C compiler", True, host_compiler(None).version)
        except Failure as failure:
            yield Diagnosis("C compiler", False, failure.message, failure.remedy)
