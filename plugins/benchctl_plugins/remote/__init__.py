"""Targets on other machines: SSH, launchers and Slurm."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    from benchctl import Target


@hookimpl
def benchctl_targets() -> Iterator[type[Target]]:
    from benchctl_plugins.remote.launcher import Launcher
    from benchctl_plugins.remote.slurm import Slurm
    from benchctl_plugins.remote.ssh import Ssh

    yield from (Ssh, Launcher, Slurm)
