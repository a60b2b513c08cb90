"""benchctl's time per ChaCha packet beside that of a stand-alone C program.

    python benchmarks/chacha_accuracy.py [ROUNDS]

In each round both run once, in fresh processes and in random order. A ratio is the median of the
rounds' ratios. The target is 0.90 to 1.10.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import benchctl
from benchctl_plugins.shared.native.compiler import CHACHA_SOURCES

CASES = [(size, rounds) for size in (8, 14, 1024) for rounds in (8, 12, 20)]

PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include "bench_chacha.h"

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char **argv)
{
    static uint8_t packet[1024];
    struct bench_link link;
    uint32_t size = atoi(argv[1]), count = 8000000 / size;
    bench_link_init(&link, atoi(argv[2]), 32, BENCH_CONTINUOUS, packet, size);
    bench_link_packets(&link, count / 8);
    double start = now();
    bench_link_packets(&link, count);
    printf("%g %d\n", (now() - start) / count, packet[0]);
}
"""


def stand_alone(folder, size, rounds):
    said = subprocess.check_output([folder / "loop", str(size), str(rounds)], text=True)
    return float(said.split()[0])


def with_benchctl(folder, size, rounds):
    params = {"packet": f"{size} B", "rounds": rounds}
    spec = {"benchmarks": [{"scenario": "chacha.packets", "params": params, "repeats": 1}]}
    (folder / "spec.yaml").write_text(json.dumps(spec))
    result = benchctl.run(folder / "spec.yaml", store=benchctl.Store(folder / "store"))
    return next(row.value for row in result.results if row.metric == "time")


def main(repeats=25):
    if hasattr(os, "sched_setaffinity"):  # a VM's cores can differ by more than the target
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "loop.c").write_text(PROGRAM)
        sources = [folder / "loop.c", CHACHA_SOURCES / "bench_chacha.c"]
        subprocess.run(
            ["cc", "-O2", f"-I{CHACHA_SOURCES}", *sources, "-o", folder / "loop"], check=True
        )
        print("| packet | rounds | C program | benchctl | ratio |\n|---|---|---|---|---|")
        for size, rounds in CASES:
            times = {stand_alone: [], with_benchctl: []}
            for _ in range(repeats):
                for contender in random.sample(list(times), 2):
                    times[contender].append(contender(folder, size, rounds))
            ratio = statistics.median(
                ours / bare for bare, ours in zip(*times.values(), strict=True)
            )
            bare, ours = (statistics.median(seconds) * 1e9 for seconds in times.values())
            print(f"| {size} B | {rounds} | {bare:.1f} ns | {ours:.1f} ns | {ratio:.2f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
