"""Takes a device's counts, turns them into times, and says how far those can be believed."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from benchctl_worker import Failure, Trial

from .chips import CHIPS
from .client import Batch, FirmwareClient

BATCHES = 16
#: Short enough for any watchdog, and far from the wrap of a 32-bit cycle counter.
BATCH_SECONDS = 0.005
MOST_CALLS = 65536
#: In QEMU a batch has the first of these sizes that fits MOST_INSTRUCTIONS, whatever the clock.
#: Most periods divide them, so a cost that comes in bursts is shared out evenly.
COUNTED_CALLS = (2**6 * 3**2 * 5 * 7, 64, 1)
MOST_INSTRUCTIONS = 100_000_000


def optimised_away(kernel: str) -> Failure:
    return Failure(
        f"More calls of {kernel} cost next to nothing more, so its work was optimised away.",
        "Its `run` must loop `count` times, and return a value that depends on every pass.",
    )


class Costs:
    """Records a device's counts of instructions or cycles, and the times they imply."""

    def __init__(self, trial: Trial, client: FirmwareClient) -> None:
        self._trial = trial
        self._client = client
        self.emulated = client.emulated
        self.clock = self._clock(client.hello)
        # Cycles for each count.
        self._least = 1.0
        self._most: float | None = None
        self._assumption: str | None = None
        if self.emulated:
            self._assume(trial.params["cycles_per_instruction"])

    def batches(self, kernel: str, arguments: Mapping[str, object], cycle: int = 1) -> list[Batch]:
        """Runs a kernel, in batches that the device times itself.

        Each batch is a multiple of `cycle` calls, for work whose cost comes in bursts.
        """
        first = self._client.run(kernel, cycle, arguments)
        if not self.emulated and first.seconds * self.clock >= 2**32:
            raise Failure(
                f"One call of {kernel} took {first.seconds:.1f} s, so the cycle counter wrapped.",
                "Give it less work for each call.",
            )
        # The first may have filled caches and tables.
        least = min(first.cost, self._client.run(kernel, cycle, arguments).cost)
        calls = self._calls(least, cycle)
        count = 1 if self.emulated else BATCHES
        batches = [self._client.run(kernel, calls, arguments) for _ in range(count)]
        growth = min(batch.cost for batch in batches) - (least if calls >= 16 * cycle else 0)
        if growth <= (0 if calls == 1 else calls / 16):
            raise optimised_away(kernel)
        return batches

    def _calls(self, cost: int, cycle: int) -> int:
        """The size of a batch, given the cost of one cycle of calls."""
        if self.emulated:
            fitting = (n for n in COUNTED_CALLS if n * cost / cycle <= MOST_INSTRUCTIONS)
            return math.lcm(next(fitting, 1), cycle)
        cycles = int(min(BATCH_SECONDS * self.clock / max(cost, 1), MOST_CALLS // cycle))
        # A power of two, which a block cipher's bursts divide.
        return cycle << max(0, cycles.bit_length() - 1)

    def record_counts(self, counts: Sequence[float]) -> None:
        metric = "instructions" if self.emulated else "cycles"
        self._trial.record(metric, counts, exact=self.emulated)

    def record_times(self, metric: str, counts: Sequence[float], rate: float = 1.0) -> None:
        """With a rate, the times become shares of a core."""
        values = [seconds * rate for seconds in self._seconds(counts)]
        self._trial.record(
            metric, values, **self._traits(1, self._most and self._most / self._least)
        )

    def record_rates(self, metric: str, counts: Sequence[float], amount: float = 1.0) -> None:
        slowest = self._least / self._most if self._most else 0
        times = self._seconds(counts)
        values = [amount / seconds for seconds in times]
        self._trial.record(metric, values, weights=times, **self._traits(slowest, 1))

    def _traits(self, low: float, high: float | None) -> dict[str, Any]:
        if not self.emulated:
            return {}
        return {"exact": True, "bound": (low, high), "assumption": self._assumption}

    def _seconds(self, counts: Sequence[float]) -> list[float]:
        return [count * self._least / self.clock for count in counts]

    def _assume(self, cycles_per_instruction: Sequence[float] | None) -> None:
        times = "are lower bounds, at one cycle per instruction"
        if cycles_per_instruction:
            self._least, self._most = cycles_per_instruction
            self._assumption = f"{self._least:g} to {self._most:g} cycles per instruction"
            times = f"assume {self._assumption}, and are shown at the low end"
        self._trial.caveat(
            "emulated",
            f"This ran in QEMU, which counts instructions but not cycles. "
            f"Times at {self.clock / 1e6:g} MHz {times}.",
            "For real times, run it on a board with --target serial:PORT.",
        )

    def _clock(self, hello: dict[str, str]) -> float:
        wanted: float | None = self._trial.params["clock"]
        stated = float(hello["clock"]) if hello.get("clock", "").isdecimal() else None
        if stated and wanted and abs(wanted / stated - 1) > 0.001:
            self._trial.caveat(
                "clock-differs",
                f"The spec asks for {wanted / 1e6:g} MHz, but the device ({hello.get('chip')}) "
                f"runs at {stated / 1e6:g} MHz. The times are the device's own.",
                "Choose this chip's benchmark with --only, or build the firmware for that clock.",
            )
        usual = CHIPS[hello["chip"]].clock if self.emulated and hello["chip"] in CHIPS else None
        clock = stated or wanted or usual
        if not clock:
            raise Failure("The device does not state its clock rate.", "Set `clock`.")
        return clock
