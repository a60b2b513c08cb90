"""Stands in for an LSL app: a plain outlet that runs 0.1% fast, and skips one sample in 100."""

import itertools
import time

import pylsl

RATE = 250
outlet = pylsl.StreamOutlet(pylsl.StreamInfo("Example", "EEG", 8, RATE, "float32", "example"))
start = time.perf_counter()
for number in itertools.count():
    time.sleep(max(0, start + number / (RATE * 1.001) - time.perf_counter()))
    if number % 100 != 99:
        outlet.push_sample([0.0] * 8)
