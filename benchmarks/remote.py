"""What running elsewhere costs, and whether latency between two hosts can be believed.

    sudo python benchmarks/remote.py [clocks] [turns] [start] [cable] [slurm]

It uses the tests' hosts: network namespaces with a real sshd, and a real two-node Slurm cluster.
The packages in .ci/packages/remote.txt must be installed.
"""

import os
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests import toy
from tests.plugins.remote.cluster import Cluster
from tests.plugins.remote.namespaces import eventually
from tests.plugins.remote.runs import running, write_spec
from tests.plugins.remote.two_hosts import CLOCK_OFFSET, PI_BY_SLOW_LINK, TwoHosts
from tests.support import ROOT, benchctl, benchctl_json, row

DELAY_MS = 5
ROUNDS = 5
FAULTY = str(ROOT / "tests/plugins/lsl/faulty_plugin.py")
PI = ("--target", "inlet=ssh://pi")


def show(what, figure):
    print(f"{what:58}{figure}", flush=True)


def on_laptop(hosts):
    return {"prefix": hosts.laptop.prefix, "env": hosts.environment()}


def clocks(hosts, folder):
    spec = write_spec(folder, "lsl.stream", params={"duration": "2 s"}, repeats=3)
    for what, options in {
        "one host": (),
        f"inlet's clock {CLOCK_OFFSET} s off": PI,
        f"the same, with {DELAY_MS} ms of delay": (*PI, "--set", f"address={PI_BY_SLOW_LINK}"),
    }.items():
        latency = row(benchctl_json("run", spec, *options, **on_laptop(hosts)), metric="latency")
        clock = f" (clock ± {latency['uncertainty'] * 1e3:.3f} ms)" if options else ""
        show(f"Median latency, {what}", f"{latency['value'] * 1e3:.3f} ms{clock}")


def turns(hosts, folder):
    """Over the slow link, with the wrong clock."""
    params = {"duration": "1 s", "sustain": "0.5 s", "rate": "250 Hz", "address": PI_BY_SLOW_LINK}
    arms = {"plain": {}, "late": {"fault": "delay"}}
    benchmark = {"scenario": "faulty", "params": params, "arms": arms, "turns": "50 ms"}
    spec = toy.write_spec(folder, {**benchmark, "repeats": 5}, plugins=[FAULTY])
    result = benchctl_json("run", spec, *PI, **on_laptop(hosts))
    plain, late = (row(result, arm=arm, metric="latency") for arm in arms)
    low, high = (end * 1e3 for end in late["versus"]["difference_interval"])
    show(f"Median latency in turns, with {DELAY_MS} ms of delay", f"{plain['value'] * 1e3:.3f} ms")
    show("... and a planted 2 ms", f"{(low + high) / 2:.3f} ms ({low:.3f} to {high:.3f})")


def start(hosts, folder):
    """The trial says when it began: both namespaces have the same wall clock."""
    began = {"began": {"regex": r"([\d.]+)", "unit": "s", "better": "lower"}}
    params = {"run": "date +%s.%N", "metrics": began, "iterations": 1, "warmup": 0}
    spec = write_spec(folder, "command", params=params, repeats=1)

    def until_a_command_runs(url):
        launched = time.time()
        result = benchctl_json("run", spec, "--target", url, **on_laptop(hosts))
        return row(result, metric="began")["value"] - launched

    def until_a_stream_is_ordered(url):
        launched = time.time()
        with running("ethernet", "--target", f"inlet={url}", **on_laptop(hosts)) as controller:
            next(line for line in controller.stderr if "repeat 1" in line)
            return time.time() - launched

    for what, measure in {
        "Launch to a command's first run": until_a_command_runs,
        "Launch to the first trial of ethernet.yaml": until_a_stream_is_ordered,
    }.items():
        rounds = [[measure(url) for url in ("local", "ssh://pi")] for _ in range(ROUNDS + 1)][1:]
        local, remote = map(statistics.median, zip(*rounds, strict=True))
        show(what, f"local {local:.2f} s, ssh {remote:.2f} s: {remote - local:+.2f} s")


def cable(hosts, folder):
    spec = write_spec(folder, "command", params={"run": "sleep 50"})
    with running(spec, "--target", "ssh://pi", **on_laptop(hosts)) as controller:
        eventually(lambda: any(line.endswith("sleep 50") for line in hosts.leftovers()))
        hosts.cut_cable()
        cut = time.monotonic()
        controller.communicate()
        show("From a cut cable to the end of the run", f"{time.monotonic() - cut:.0f} s")
        eventually(lambda: not hosts.leftovers())
        show("... and of every process on both hosts", f"{time.monotonic() - cut:.0f} s")
    hosts.mend_cable()


def slurm(cluster, folder):
    params = {"run": "sleep 0.5", "iterations": 1, "env": {"CASE": "{n}"}}
    spec = write_spec(folder, "command", params=params, sweep={"n": list(range(8))}, repeats=3)
    seconds = []
    for jobs in (1, 2):
        eventually(cluster.idle)
        launched = time.monotonic()
        options = {"prefix": cluster.prefix, "env": cluster.environment()}
        benchctl("run", spec, "--target", "slurm://", "--jobs", jobs, **options)
        seconds.append(time.monotonic() - launched)
    one, two = seconds
    show(
        "A sweep of 8 sleeping cases", f"1 node {one:.1f} s, 2 nodes {two:.1f} s: {one / two:.2f}x"
    )


def main(wanted):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["BENCHCTL_STORE"] = str(folder / "store")
        if over_ssh := [f for f in (clocks, turns, start, cable) if f.__name__ in wanted]:
            with closing(TwoHosts(folder)) as hosts:
                benchctl("deploy", "ssh://pi", "ethernet", env=hosts.online_environment())
                hosts.add_slow_link(DELAY_MS)
                for measure in over_ssh:
                    measure(hosts, folder)
        if "slurm" in wanted:
            with closing(Cluster(Path(tempfile.mkdtemp(dir=folder)))) as cluster:
                slurm(cluster, folder)


if __name__ == "__main__":
    main(sys.argv[1:] or ["clocks", "turns", "start", "cable", "slurm"])
