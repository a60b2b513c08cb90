"""Microcontrollers: the targets `serial:` and `qemu://`, their scenarios, and the firmware."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    import click

    from benchctl import Scenario, Target


@hookimpl
def benchctl_scenarios() -> Iterator[Scenario]:
    from benchctl_plugins.devices.kernel import Kernel
    from benchctl_plugins.devices.stream import DeviceStream

    yield Kernel()
    yield DeviceStream()


@hookimpl
def benchctl_targets() -> Iterator[type[Target]]:
    from benchctl_plugins.devices.targets import Qemu, SerialPort

    yield SerialPort
    yield Qemu


@hookimpl
def benchctl_commands() -> Iterator[click.Command]:
    from benchctl_plugins.devices.export import firmware

    yield firmware
