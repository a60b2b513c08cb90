"""Measures microcontrollers. This runs on the controller's machine, which has the port."""

from __future__ import annotations

from benchctl_worker import Trial


def device(trial: Trial) -> None:
    if "kernel" in trial.params:
        from .kernels import measure
    elif trial.params["firmware"] == "lsl":
        from .lsl_stream import measure
    else:
        from .serial_stream import measure
    measure(trial)
