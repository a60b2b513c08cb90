"""From a device target to an open port: flashes a board, or builds and boots an emulated one."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from benchctl_worker import Trial

from . import emulator
from .chips import CHIPS
from .client import FirmwareClient
from .flash import flash_if_changed
from .monitor import Monitor
from .port import Port


@contextlib.contextmanager
def monitor_device(trial: Trial) -> Iterator[Monitor]:
    assert trial.device is not None
    params, emulated = trial.params, "chip" in trial.device
    with contextlib.ExitStack() as stack:
        if emulated:
            url = stack.enter_context(_boot(trial, trial.device["chip"]))
        else:
            url = trial.device["port"]
            if params["flash"]:
                flash_if_changed(trial, url)
        port = Port(url, params["baud"])
        stack.callback(port.close, wait=not emulated)
        if params["reset"] and not emulated:
            port.reset_chip()
        trial.log(f"--- arm {trial.arm}, repeat {trial.repeat + 1} ---", "serial")
        monitor = Monitor(port, lambda text: trial.log(text, "serial"))
        stack.callback(monitor.finish_log)
        yield monitor


@contextlib.contextmanager
def connect(trial: Trial) -> Iterator[FirmwareClient]:
    """To benchctl's own firmware."""
    with monitor_device(trial) as monitor:
        client = FirmwareClient(monitor, trial.params["timeout"])
        facts: dict[str, Any] = {**client.hello, "emulated": client.emulated}
        facts.pop("ticks_per_instruction", None)
        record_facts(trial, facts)
        yield client


def record_facts(trial: Trial, facts: Mapping[str, Any]) -> None:
    """Also as a note, since arms may run different builds, and the signal varies."""
    typed = {name: _typed(value) for name, value in facts.items()}
    for name, value in typed.items():
        trial.fact(name, value)
    trial.note("device", typed)


def _typed(value: Any) -> Any:
    is_integer = isinstance(value, str) and value.removeprefix("-").isdecimal()
    return int(value) if is_integer else value


def _boot(trial: Trial, name: str) -> contextlib.AbstractContextManager[str]:
    chip, params = CHIPS[name], trial.params
    kernels = [Path(trial.path(source)) for source in params.get("sources", ())]
    image = emulator.build(chip, Path(trial.cache), params["compiler"], params["flags"], kernels)
    return emulator.boot(chip, image)
