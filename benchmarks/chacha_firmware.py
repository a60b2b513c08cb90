"""Instruction counts on both emulated chips, and how long the three device specs take.

python benchmarks/chacha_firmware.py
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHIPS = ("esp8266", "esp32c3")
ROUNDS = {"rounds": [12, 20]}
WORK = {
    "block": ("device.kernel", {"kernel": "chacha-block", "args": {"rounds": "{rounds}"}}, ROUNDS),
    "8 B packet": ("chacha.packets", {"packet": "8 B"}, ROUNDS),
    "14 B packet": ("chacha.packets", {"packet": "14 B"}, ROUNDS),
    "push": ("device.stream", {"duration": "0.1 s"}, {"channels": [8, 64]}),
    "push and seal": (
        "device.stream",
        {"duration": "0.1 s", "security": "chacha20-poly1305"},
        {"channels": [8, 64]},
    ),
}


def run(folder, *arguments, **env):
    command = [sys.executable, "-m", "benchctl", "run", *arguments, "--json", "--store", folder]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | env)
    return json.loads(done.stdout)


def print_counts(folder):
    benchmarks = [
        {"name": name, "scenario": scenario, "params": params, "sweep": sweep, "repeats": 2}
        for name, (scenario, params, sweep) in WORK.items()
    ]
    (folder / "spec.yaml").write_text(json.dumps({"benchmarks": benchmarks}))
    results = [
        run(folder / "store", folder / "spec.yaml", "--target", f"qemu://{c}") for c in CHIPS
    ]
    counted = [
        [r for r in result["results"] if r["metric"] == "instructions"] for result in results
    ]
    print(f"| instructions | {' | '.join(CHIPS)} | repeats agree |\n|---|---|---|---|")
    for rows in zip(*counted, strict=True):
        counts = " | ".join(f"{row['value']:,.0f}" for row in rows)
        agree = all(len(set(row["repeats"])) == 1 for row in rows)
        print(f"| {rows[0]['benchmark']}, {rows[0]['case_label']} | {counts} | {agree} |")


def print_quick_times(folder):
    print("\n| spec, with --quick and nothing compiled yet | seconds |\n|---|---|")
    for name in ("chacha", "chacha-mcu", "esp32-stream"):
        start = time.monotonic()
        run(folder / "store", name, "--quick", XDG_CACHE_HOME=str(folder / name))
        print(f"| {name} | {time.monotonic() - start:.1f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print_counts(Path(temporary))
        print_quick_times(Path(temporary))
