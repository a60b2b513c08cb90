"""From a device target to an open port: flashes a board, or builds and boots an emulated one."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchctl_worker import Trial

from . import emulator
from .chips import CHIPS
from .client import FirmwareClient
from .flash import flash_if_changed
from .lines import FAST_BAUD, FIRMWARE_BAUD
from .monitor import DeviceLine, Monitor

if TYPE_CHECKING:
    from .port import Port


@contextlib.contextmanager
def _monitored_port(trial: Trial, bauds: Sequence[int]) -> Iterator[tuple[Port, Monitor]]:
    """At the first of `bauds`; the others are there to be tried."""
    from .port import Port  # pyserial is not on the hosts that need only the rest

    assert trial.device is not None
    params, emulated = trial.params, "chip" in trial.device
    with contextlib.ExitStack() as stack:
        patience = 0.0
        if emulated:
            url = stack.enter_context(_boot(trial, trial.device["chip"]))
        else:
            url = trial.device["port"]
            if params["flash"] and flash_if_changed(trial, url):
                patience = params["timeout"]
        port = Port(url, bauds[0], patience, bauds[1:])
        stack.callback(port.close, wait=not emulated)
        if params["reset"] and not emulated:
            port.reset_chip()
        yield port, stack.enter_context(monitored(trial, port, _reopener(trial, port)))


@contextlib.contextmanager
def monitored(
    trial: Trial, connection: DeviceLine, reopen: Callable[[], None] | None = None
) -> Iterator[Monitor]:
    """Keeps all that is read in the run's serial log."""
    trial.log(f"--- arm {trial.arm}, repeat {trial.repeat + 1} ---", "serial")
    monitor = Monitor(connection, lambda text: trial.log(text, "serial"), reopen)
    try:
        yield monitor
    finally:
        monitor.finish_log()


@contextlib.contextmanager
def monitor_device(trial: Trial) -> Iterator[Monitor]:
    """For a user's own firmware."""
    with _monitored_port(trial, [trial.params["baud"]]) as (_, monitor):
        yield monitor


@contextlib.contextmanager
def connect(trial: Trial) -> Iterator[tuple[FirmwareClient, int]]:
    """To benchctl's own firmware. Also gives the speed of the line."""
    baud = trial.params["baud"]
    bauds = [FIRMWARE_BAUD, baud] if baud == FAST_BAUD else [baud]
    with _monitored_port(trial, bauds) as (port, monitor):
        client = FirmwareClient(monitor, trial.params["timeout"], port.retune)
        facts: dict[str, Any] = {**client.hello, "emulated": client.emulated}
        facts.pop("ticks_per_instruction", None)
        if port.is_paced:
            baud = facts["baud"] = port.baud
        record_facts(trial, facts)
        yield client, baud


def _reopener(trial: Trial, port: Port) -> Callable[[], None] | None:
    """A board has `timeout` to settle, however often its port comes and goes meanwhile."""
    if "://" in port.url:
        return None
    deadline = time.monotonic() + trial.params["timeout"]

    def reopen() -> None:
        if time.monotonic() > deadline:
            raise TimeoutError
        port.reopen(deadline)

    return reopen


def record_facts(trial: Trial, facts: Mapping[str, Any]) -> None:
    """Also as a note, since arms may run different builds, and the signal varies."""
    typed = {name: value if name == "build" else _typed(value) for name, value in facts.items()}
    for name, value in typed.items():
        trial.fact(name, value)
    trial.note("device", typed)


def _typed(value: Any) -> Any:
    is_integer = isinstance(value, str) and value.removeprefix("-").isdecimal()
    return int(value) if is_integer else value


def user_sources(trial: Trial) -> list[Path]:
    sources = [trial.path(source) for source in trial.params.get("sources", ())]
    for source in sources:
        trial.watch(source)
    return [Path(source) for source in sources]


def _boot(trial: Trial, name: str) -> contextlib.AbstractContextManager[str]:
    chip, params = CHIPS[name], trial.params
    kernels = user_sources(trial)
    image = emulator.build(chip, Path(trial.cache), params["compiler"], params["flags"], kernels)
    return emulator.boot(chip, image)
