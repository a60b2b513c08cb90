"""The real stream, with a fault planted in the outlet between creating a sample and pushing it."""

import time

from benchctl_plugins.lsl.measure import inlet as inlet
from benchctl_plugins.lsl.measure.sending import Outlet


class FaultyOutlet(Outlet):
    pushed = 0

    def push(self, samples, created):
        fault, sample = self.trial.params["fault"], samples[0]
        if not fault:
            return super().push(samples, created)
        self.pushed += 1
        warmup = round(self.trial.params["warmup"] * self.wire.rate)
        struck = self.pushed > warmup and self.pushed % 10 == 0
        if fault == "delay":
            until = time.perf_counter() + self.trial.params["delay"]
            while time.perf_counter() < until:
                pass
        if fault == "slow":
            time.sleep(2 / self.wire.rate)
        if struck and fault == "flip":
            sample = (*sample[:5], sample[5] ^ 1, *sample[6:])
        if struck and fault == "replay":
            super().push([sample], created)
        if not (struck and fault == "drop"):
            super().push([sample], created)


def outlet(trial):
    FaultyOutlet(trial).run()
