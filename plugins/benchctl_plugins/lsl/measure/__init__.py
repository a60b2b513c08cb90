"""The two roles of `lsl.stream`."""

from __future__ import annotations

from benchctl_worker import Trial


def outlet(trial: Trial) -> None:
    from .sending import Outlet

    Outlet(trial).run()


def inlet(trial: Trial) -> None:
    from .receiving import Inlet

    Inlet(trial).run()
