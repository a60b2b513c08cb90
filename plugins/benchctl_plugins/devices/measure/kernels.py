"""Measures `device.kernel`: `operation` on a host, and the role `device` on a microcontroller."""

from __future__ import annotations

from functools import partial
from typing import Any

from benchctl_plugins.shared.devices.measure.client import FirmwareClient
from benchctl_plugins.shared.devices.measure.connecting import connect
from benchctl_plugins.shared.devices.measure.costs import Costs
from benchctl_plugins.shared.programs import as_written
from benchctl_worker import Failure, Operation, Trial, fill

from .host_firmware import HostFirmware


def device(trial: Trial) -> None:
    params = trial.params
    with connect(trial) as (client, _):
        costs = Costs(trial, client)
        batches = costs.batches(params["kernel"], _checked_arguments(trial, client))
    if params["sources"] and not (costs.emulated or params["flash"]):
        trial.caveat(
            "not-flashed",
            "The board ran what was flashed earlier, which may not be `sources` as they are now.",
            "Give the command that builds and flashes it in `flash`.",
        )
    counts = [batch.cost / batch.calls for batch in batches]
    costs.record_times("time", counts)
    costs.record_counts(counts)
    if params["rate"]:
        costs.record_times("cpu", counts, params["rate"])


def operation(trial: Trial) -> Operation:
    firmware = HostFirmware(trial)
    loop = firmware.loop(trial.params["kernel"], _checked_arguments(trial, firmware.client))
    return Operation(loop=loop, finish=partial(_record_cpu, trial))


def _checked_arguments(trial: Trial, client: FirmwareClient) -> dict[str, Any]:
    """Makes one call, which must read every argument and return what is expected."""
    params = trial.params
    kernel = params["kernel"]
    arguments: dict[str, Any] = fill(params["args"], as_written(params))
    call = client.run(kernel, 1, arguments)
    if params["expect"] not in (None, call.result):
        raise Failure(
            f"One call of {kernel} returned {call.result}, not {params['expect']}.",
            "Correct the kernel, or `expect`.",
        )
    if arguments and not call.checked:
        trial.caveat(
            "arguments-unchecked",
            "This firmware cannot tell whether the kernel read its arguments.",
            "Write it out again with `benchctl firmware`, and flash it.",
        )
    return arguments


def _record_cpu(trial: Trial, times: list[float], blocks: int) -> None:
    if rate := trial.params["rate"]:
        trial.record("cpu", [time * rate for time in times], blocks=blocks, batched=True)
