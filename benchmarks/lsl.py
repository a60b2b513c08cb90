"""What benchctl itself costs: in a stream's latency, in memory, and in start-up.

.venv/bin/python benchmarks/lsl.py    # about 2 minutes
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

import benchctl

HERE = Path(__file__).resolve().parent
BENCHCTL = Path(sys.executable).with_name("benchctl")
ROUNDS, SECONDS = 15, 1
SEALED = "chacha20-poly1305"


def bare_latency():
    script = [sys.executable, HERE / "lsl_bare.py"]
    arguments = [os.urandom(6).hex(), str(SECONDS)]
    options = {"text": True, "env": {**os.environ, "OPENBLAS_NUM_THREADS": "1"}}
    with (
        subprocess.Popen(
            [*script, "outlet", *arguments], stdin=subprocess.PIPE, **options
        ) as outlet,
        subprocess.Popen(
            [*script, "inlet", *arguments], stdout=subprocess.PIPE, **options
        ) as inlet,
    ):
        print(inlet.stdout.readline(), end="", file=outlet.stdin, flush=True)
        return float(inlet.stdout.readline())


def write_spec(folder, more=None, **params):
    path = folder / "spec.yaml"
    benchmark = {"scenario": "lsl.stream", "params": params, "repeats": 1, **(more or {})}
    path.write_text(json.dumps({"benchmarks": [benchmark]}))
    return path


def latency(folder):
    """Of a plain arm that takes turns with two others."""
    arms = {"plain": {}, "padded": {"security": "padded"}, "sealed": {"security": SEALED}}
    spec = write_spec(folder, {"arms": arms, "turns": "50 ms"}, duration="1 s", sustain="0.2 s")
    ours, bare = [], []
    for _ in range(ROUNDS):
        ours.append(benchctl.run(spec, store=folder).row(arm="plain", metric="latency").value)
        bare.append(bare_latency())
    ratio = median(a / b for a, b in zip(ours, bare, strict=True))
    print(
        f"Median latency: benchctl {median(ours) * 1e6:.0f} µs, bare pylsl "
        f"{median(bare) * 1e6:.0f} µs; median ratio of {ROUNDS} pairs {ratio:.2f}× (target 1.1×)"
    )


def footprint(folder, seconds):
    """The controller's and both roles' peak memory, and the size of the raw samples."""
    spec = write_spec(folder, duration=f"{seconds} s", rate="2 kHz", security=SEALED)
    command = [BENCHCTL, "run", spec, "--store", folder]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        peaks = {}
        while child.poll() is None:
            peaks |= family_peaks(child.pid)
            time.sleep(0.01)
    run = benchctl.Store(folder).open()
    raw = sum(s.values.nbytes for row in run.result().results for s in run.series(row))
    return sum(peaks.values()), raw


def family_peaks(pid):
    """Linux's record of the peak of each Python process in the family."""
    peaks = {}
    with suppress(psutil.Error, OSError, IndexError):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            if process.exe() == parent.exe():
                status = Path(f"/proc/{process.pid}/status").read_text()
                peaks[process.pid] = 1024 * int(status.partition("VmHWM:")[2].split()[0])
    return peaks


def memory(folder):
    (short, short_raw), (long, long_raw) = (footprint(folder, seconds) for seconds in (4, 40))
    grown, raw = (long - short) / 1e6, (long_raw - short_raw) / 1e6
    print(
        f"At ten times the duration, all processes together grow by {grown:.1f} MB "
        f"for {raw:.1f} MB more of raw samples: {grown / raw:.1f}×"
    )


def start_up():
    commands = {"help": [BENCHCTL, "--help"], "click": [sys.executable, "-c", "import click"]}
    times = {name: [] for name in commands}
    for _ in range(40):
        for name, command in commands.items():
            started = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            times[name].append(time.perf_counter() - started)
    ours, click = median(times["help"]), median(times["click"])
    print(
        f"benchctl --help {ours * 1e3:.0f} ms, import click {click * 1e3:.0f} ms: "
        f"{ours / click:.2f}× (target 2×)"
    )


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    start_up()
    with tempfile.TemporaryDirectory() as name:
        latency(Path(name))
        memory(Path(name))
