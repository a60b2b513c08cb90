"""Targets on other machines: SSH, launchers and Slurm."""

from __future__ import annotations

import benchctl


@benchctl.hookimpl
def benchctl_targets() -> list[type[benchctl.Target]]:
    from benchctl_plugins.remote.launcher import Launcher
    from benchctl_plugins.remote.slurm import Slurm
    from benchctl_plugins.remote.ssh import Ssh

    return [Ssh, Launcher, Slurm]
