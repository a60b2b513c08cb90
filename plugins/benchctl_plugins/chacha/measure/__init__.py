"""Measures `chacha.packets`: `operation` on a host, and the role `device` on a microcontroller."""

from __future__ import annotations

from benchctl_worker import Operation, Trial


def operation(trial: Trial) -> list[Operation]:
    from .on_host import operations

    return operations(trial)


def device(trial: Trial) -> None:
    from .on_device import measure

    measure(trial)
