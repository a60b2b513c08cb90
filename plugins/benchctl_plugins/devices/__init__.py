"""Microcontrollers: the targets `serial:` and `qemu://`, their scenarios, and the firmware."""

from __future__ import annotations

from typing import TYPE_CHECKING

import benchctl

if TYPE_CHECKING:
    import click


@benchctl.hookimpl
def benchctl_scenarios() -> list[benchctl.Scenario]:
    from benchctl_plugins.devices.kernel import Kernel
    from benchctl_plugins.devices.log import DeviceLog
    from benchctl_plugins.devices.stream import DeviceStream

    return [Kernel(), DeviceLog(), DeviceStream()]


@benchctl.hookimpl
def benchctl_targets() -> list[type[benchctl.Target]]:
    from benchctl_plugins.devices.targets import Qemu, SerialPort

    return [SerialPort, Qemu]


@benchctl.hookimpl
def benchctl_commands() -> list[click.Command]:
    from benchctl_plugins.devices.export import firmware

    return [firmware]
