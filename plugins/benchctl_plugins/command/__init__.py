"""Times a program."""

from __future__ import annotations

import benchctl


@benchctl.hookimpl
def benchctl_scenarios() -> list[benchctl.Scenario]:
    from benchctl_plugins.command.scenario import Command

    return [Command()]
