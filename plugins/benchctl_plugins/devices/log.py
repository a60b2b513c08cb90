"""The declaration of `device.log`."""

from collections.abc import Iterator, Sequence
from typing import Self

from pydantic import Field, model_validator

from benchctl import CaseView, Caveat, Duration, Metric, Target, UsageError
from benchctl_plugins.devices.logged import CONSOLE_BAUD, LoggedMetric, check_log_fields, left_out
from benchctl_plugins.shared.devices.scenario import BoardParams, DeviceScenario
from benchctl_plugins.shared.programs import script_of


class DeviceLogParams(BoardParams):
    baud: int = Field(CONSOLE_BAUD, ge=300, lt=2**31, description="The serial line's speed.")
    log_metrics: dict[str, LoggedMetric] = Field(
        min_length=1,
        description="The log field and the unit of each metric.",
        examples=[{"time": {"field": "micros", "unit": "us"}}],
    )
    log_pattern: list[str] | str = Field(
        [], description="Regexes with named groups, each for a whole message; else lines are JSON."
    )
    log_facts: dict[str, str] = Field(
        {}, description="The log field of each fact, such as chip, clock or build."
    )
    duration: Duration = Field(5.0, gt=0, description="How long each trial reads the log.")
    warmup: Duration = Field(0.0, ge=0, description="What is logged in this time is ignored.")
    start: str | None = Field(
        None,
        pattern=r"\S",
        description="Without a serial target: a command whose output is the log, such as a "
        "simulator or a debug probe's client. `{name}` is a parameter's value.",
    )

    @model_validator(mode="after")
    def _has_its_fields(self) -> Self:
        check_log_fields(self.log_pattern, self.log_metrics, self.log_facts)
        return self


class DeviceLog(DeviceScenario):
    """The figures that a firmware of your own prints.

    The firmware measures, and benchctl reads its log. A trial's value is the mean of what was
    logged in it. Lines that are torn or garbled are dropped. A duration that is negative or longer
    than the trial, and a negative rate, are left out and counted. What the figures include, and
    how well the device's clock keeps time, is up to the firmware.
    """

    name = "device.log"
    module = "benchctl_plugins.devices.measure.logs"
    params = DeviceLogParams
    runs_on_hosts = True

    def metrics_for(self, params: DeviceLogParams) -> Sequence[Metric]:
        return [logged.metric(name) for name, logged in params.log_metrics.items()]

    def files(self, params: DeviceLogParams) -> Sequence[str]:
        return script_of(params.start)

    def check_target(self, params: DeviceLogParams, role: str, target: Target) -> None:
        device = target.device()
        if not (params.start if device is None else "port" in device):
            raise UsageError(
                f"{self.name} reads a board that runs your firmware, and {target.url} is none",
                "Add --target serial:PORT; or on a computer, name a command that prints the log "
                "in `start`.",
            )

    def seconds(self, params: DeviceLogParams) -> float:
        return params.warmup + params.duration + 0.1

    def doubts(self, case: CaseView) -> Iterator[Caveat]:
        yield from super().doubts(case)
        yield from left_out(case)
