"""A plain stream with nothing but pylsl. As `outlet` it sends; as `inlet` it prints the median."""

import statistics
import sys
import time

import pylsl

role, name, seconds = sys.argv[1], sys.argv[2], float(sys.argv[3])
RATE, WARMUP = 1000, 200
total = WARMUP + int(seconds * RATE)
pylsl.set_config_content(
    "[ports]\nIPv6 = disable\n[multicast]\nResolveScope = machine\n"
    f"[lab]\nKnownPeers = {{127.0.0.1}}\nSessionID = {name}\n[log]\nlevel = -3\n"
)

if role == "outlet":
    outlet = pylsl.StreamOutlet(pylsl.StreamInfo(name, "x", 64, RATE, "float32", name))
    sys.stdin.readline()
    sample, start = [float(channel) for channel in range(64)], time.perf_counter()
    for number in range(total):
        due = start + number / RATE
        if (left := due - time.perf_counter() - 0.0002) > 0:
            time.sleep(left)
        while time.perf_counter() < due:
            pass
        outlet.push_sample(sample, pylsl.local_clock())
    sys.stdin.readline()
else:
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", name, 1, 10)[0])
    inlet.open_stream(10)
    offset = inlet.time_correction(10)
    print("ready", flush=True)
    latencies = []
    for _ in range(total):
        _, created = inlet.pull_sample(10)
        latencies.append(pylsl.local_clock() - created - offset)
    print(statistics.median(latencies[WARMUP:]))
