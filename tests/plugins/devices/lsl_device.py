"""Stands in for a user's firmware: a real LSL outlet, and a log on stdout.

Of every 20 samples it drops 3. Its first channel counts them all.
"""

import json
import sys
import time

import pylsl

RATE = 200
settings = json.loads(sys.argv[1])
info = pylsl.StreamInfo("Stand-in", "EEG", 4, RATE, settings.get("format", "float32"), "")
outlet = pylsl.StreamOutlet(info)
start, consumed = pylsl.local_clock(), 0

for number in range(RATE * 120):
    due = start + number / RATE
    time.sleep(max(0, due - pylsl.local_clock()))
    if number % 20 not in (3, 4, 11):
        counter = (number + 128) % 256 - 128 if settings.get("format") == "int8" else number
        outlet.push_sample([counter, 7, 7, 7], due + settings.get("wobble", 0) * (number % 2))
    consumed += outlet.have_consumers()
    if consumed == settings.get("crash_after"):
        print("Guru Meditation Error: Core 1 panic'ed (LoadProhibited)", flush=True)
        break
    if number % 10 == 0:
        print("\x1b[0;32mI (812) wifi:connected with lab, aid = 1, channel 10, BW20\x1b[0m\r")
        print(settings["log"] + "\r", flush=True)
