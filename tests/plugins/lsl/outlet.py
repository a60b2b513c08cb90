"""A plain outlet that runs 0.1% fast. Of every 50 samples it skips 3, in two gaps."""

import itertools
import sys
import time

import pylsl

stamped = sys.argv[1]
rate, kind = (0, "string") if stamped == "markers" else (200, "int16")
outlet = pylsl.StreamOutlet(pylsl.StreamInfo("Amp", "EEG", 1, rate, kind, "amp-1"))
start = pylsl.local_clock()
for number in itertools.count():
    due = start + number / 200.2
    time.sleep(max(0, due - pylsl.local_clock()))
    if number % 50 not in (7, 8, 30):
        stamp = time.time() if stamped == "by-calendar" else due
        outlet.push_sample(["go" if stamped == "markers" else number], stamp)
