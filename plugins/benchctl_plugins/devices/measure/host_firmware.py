"""benchctl's firmware with the user's kernels, built as a library and loaded into this process."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from ctypes import c_char_p, c_uint32
from pathlib import Path

from benchctl_plugins.shared.devices.measure.chips import EXAMPLE_KERNELS, FIRMWARE, library_files
from benchctl_plugins.shared.devices.measure.client import FirmwareClient
from benchctl_plugins.shared.devices.measure.connecting import user_sources
from benchctl_plugins.shared.devices.measure.costs import optimised_away
from benchctl_plugins.shared.devices.measure.monitor import Monitor
from benchctl_plugins.shared.native.library import host_compiler, load_library, time_loop
from benchctl_worker import Trial

#: Seconds: a batch that the clock can tell from an empty one, and a call that is never batched.
CLEAR_BATCH, SLOW_CALL = 0.0001, 0.002
MOST_CALLS = 2**24


class HostFirmware:
    """It takes the commands that a board takes, so a kernel is set up and checked alike."""

    url = "this host"

    def __init__(self, trial: Trial) -> None:
        params, theirs = trial.params, user_sources(trial)
        compiler = host_compiler(params["compiler"])
        trial.library("compiler", compiler.version)
        ours = [*library_files(), FIRMWARE / "ports" / "host" / "port.c"]
        ours += [] if theirs else [EXAMPLE_KERNELS]
        self._c = load_library(
            compiler, params["flags"], ours, Path(trial.cache, "kernels"), theirs
        )
        self._c.host_answer.argtypes, self._c.host_answer.restype = [c_char_p], c_char_p
        self._c.host_run.argtypes = [c_uint32]
        self._c.host_start()
        self._answer = b""
        # A command is carried out as it is written, so the trial's deadline is the only one.
        self.client = FirmwareClient(Monitor(self, lambda text: None), timeout=86400)

    def write(self, data: bytes) -> None:
        self._answer += self._c.host_answer(data)

    def read(self) -> bytes:
        answer, self._answer = self._answer, b""
        return answer

    def loop(self, kernel: str, arguments: Mapping[str, object]) -> Callable[[int], float]:
        """Sets the kernel up. What this returns gives the seconds of so many calls."""
        self.client.run(kernel, 0, arguments)
        if not any(self._grows() for _ in range(3)):
            raise optimised_away(kernel)
        run, empty = self._c.host_run, self._least(0, tries=20)

        def loop(count: int) -> float:
            seconds = time_loop(run, count)
            return max(seconds - empty, seconds / 10)  # one call may be lost in the clock's noise

        return loop

    def _grows(self) -> bool:
        """Whether more calls take longer."""
        if time_loop(self._c.host_run, 1) > SLOW_CALL and self._least(0, tries=1) < SLOW_CALL / 2:
            return True
        empty, calls = self._least(0), 1
        while (seconds := self._least(calls) - empty) < CLEAR_BATCH and calls < MOST_CALLS:
            calls *= 4
        return seconds >= CLEAR_BATCH and self._least(4 * calls) - empty > 2 * seconds

    def _least(self, calls: int, tries: int = 3) -> float:
        return min(time_loop(self._c.host_run, calls) for _ in range(tries))
