"""Measures `device.stream`."""

from __future__ import annotations

from benchctl_worker import Trial


def device(trial: Trial) -> None:
    if trial.params["firmware"] == "lsl":
        from .lsl_stream import measure
    else:
        from .serial_stream import measure
    measure(trial)
