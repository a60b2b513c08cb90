"""Measures `device.log`, from a serial port or from the output of a command."""

from __future__ import annotations

import contextlib
import time

from benchctl_plugins.shared.devices.measure.connecting import monitor_device, monitored
from benchctl_plugins.shared.devices.measure.monitor import Monitor
from benchctl_plugins.shared.programs import StartedProgram, started
from benchctl_worker import Trial

from .log_values import LogValues


def device(trial: Trial) -> None:
    if trial.device is not None:
        with monitor_device(trial) as monitor:
            values = LogValues(trial)
            if not trial.params["reset"]:
                monitor.skip_begun_line()
            _read(trial, monitor, values)
        return
    values = LogValues(trial)
    with started(trial) as program, monitored(trial, ProgramOutput(program)) as monitor:
        _read(trial, monitor, values)


def _read(trial: Trial, monitor: Monitor, values: LogValues) -> None:
    def read_for(seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and (line := monitor.next_line(deadline)):
            values.take(line.text)
            monitor.running = values.has_any  # until then, it may still be booting

    with contextlib.suppress(EOFError):
        read_for(trial.params["warmup"])
        values.counting = True
        read_for(trial.params["duration"])
        # Some firmware reports only every few seconds, or when it has finished.
        deadline = time.monotonic() + trial.params["timeout"]
        while values.missing() and time.monotonic() < deadline:
            read_for(0.1)
    if metric := values.missing():
        raise monitor.failure(*values.explain(metric))
    values.record()


class ProgramOutput:
    """Stands in for a port. Once the program has ended well, a read raises EOFError."""

    url = "`start`"

    def __init__(self, program: StartedProgram) -> None:
        self._program, self._has_ended = program, False

    def read(self) -> bytes:
        if self._has_ended:
            raise EOFError
        status, data = self._program.status(), self._program.read()
        if status and not data:
            raise self._program.failure()
        if status == 0:
            self._has_ended = True
            return data + b"\n"
        if not data:
            time.sleep(0.02)
        return data

    def write(self, data: bytes) -> None:
        """A log is only read."""
