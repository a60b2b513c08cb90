"""Lab Streaming Layer streams."""

from __future__ import annotations

import benchctl


@benchctl.hookimpl
def benchctl_scenarios() -> list[benchctl.Scenario]:
    from benchctl_plugins.lsl.listen import LslListen
    from benchctl_plugins.lsl.scenario import LslStream

    return [LslStream(), LslListen()]
