"""What turns do for a stream's answer, and whether it stays honest.

    .venv/bin/python benchmarks/turns.py [PART...]    # about 35 minutes in all; Linux

`sharpness` and `demo` set the shipped spec beside whole trials, `alarms` compares identical arms,
`planted` looks for 20 µs, and `overload` adds an arm that cannot keep its rate.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import benchctl
from tests.support import ROOT
from tests.toy import write_spec

FAULTY = str(ROOT / "tests/plugins/lsl/faulty_plugin.py")
PUBLISHED = {"turns": "off", "overrides": ["duration=30 s"], "repeats": 5}
WHOLE_DEMO = {"turns": "off", "overrides": ["duration=1 s", "warmup=0.2 s"], "repeats": 3}


def timed(spec, **options):
    started = time.perf_counter()
    result = benchctl.run(spec, benchctl.Options(**options))
    assert result.status == "complete", result.problems
    return result, time.perf_counter() - started


def versus(result, arm):
    return result.row(arm=arm, metric="latency").versus


def half_width(comparison):
    low, high = comparison.difference_interval
    return (high - low) / 2


def microseconds(comparison):
    return f"{comparison.difference * 1e6:+.1f} ± {half_width(comparison) * 1e6:.1f} µs"


def stream_spec(folder, arms, repeats, **params):
    benchmark = {"scenario": "faulty", "arms": arms, "turns": "50 ms", "repeats": repeats}
    budgets = [{"metric": "latency", "max_overhead": "5%", "allowance": "100 us"}]
    return write_spec(folder, {**benchmark, "params": params, "budgets": budgets}, plugins=[FAULTY])


def sharpness(folder):
    (turns, seconds), (whole, whole_seconds) = timed("ethernet"), timed("ethernet", **PUBLISHED)
    ours, theirs = versus(turns, "sealed"), versus(whole, "sealed")
    agree = abs(ours.difference - theirs.difference) <= half_width(ours) + half_width(theirs)
    print(
        f"sealed - plain: {microseconds(ours)} in {seconds:.0f} s with turns, "
        f"{microseconds(theirs)} in {whole_seconds:.0f} s without: "
        f"{half_width(theirs) / half_width(ours):.1f}× narrower (target 3×); overlap: {agree}"
    )


def demo(folder, pairs=7):
    runs = [
        [timed("ethernet", quick=True, **options) for options in ({}, WHOLE_DEMO)]
        for _ in range(pairs)
    ]
    (width, seconds), (whole_width, whole_seconds) = (
        (median(half_width(versus(r, "sealed")) for r, _ in own), median(s for _, s in own))
        for own in zip(*runs, strict=True)
    )
    print(
        f"The demo, medians of {pairs}: ±{width * 1e6:.0f} µs in {seconds:.1f} s with turns, "
        f"±{whole_width * 1e6:.0f} µs in {whole_seconds:.1f} s without: "
        f"{whole_width / width:.1f}× narrower (target 2×)"
    )


def alarms(folder, runs=100):
    spec = stream_spec(folder, {"a": {}, "b": {}}, 3, duration="0.2 s", sustain="0.1 s", warmup=0)
    results = [timed(spec)[0] for _ in range(runs)]
    changed = sum(versus(result, "b").change in ("better", "worse") for result in results)
    overruled = sum(bool(result.rows(sustained=True)) for result in results)
    print(f"Identical arms: {changed}/{runs} changed (target 8), {overruled} overruled")


def planted(folder, runs=20):
    arms = {"a": {"delay": 0}, "b": {"delay": "20 us"}}
    spec = stream_spec(folder, arms, 8, fault="delay", duration="1 s", sustain="0.2 s", warmup=0)
    results, seconds = zip(*(timed(spec) for _ in range(runs)), strict=True)
    found = sum(versus(result, "b").change == "worse" for result in results)
    read = median(versus(result, "b").difference for result in results)
    print(
        f"A planted 20 µs: found in {found}/{runs} runs (target 18) of {median(seconds):.0f} s, "
        f"and read as {read * 1e6:.1f} µs"
    )


def overload(folder):
    arms = {"plain": {}, "sealed": {"security": "chacha20-poly1305"}}
    flood = {"flood": {"rate": "150 kHz", "chunk": 500, **arms["sealed"]}}
    for chosen in (arms, arms | flood) * 2:
        spec = stream_spec(folder, chosen, 5, duration="0.5 s", sustain="0.3 s", warmup="20 ms")
        result, _ = timed(spec)
        plain = result.row(arm="plain", metric="latency")
        said = [f"{b.arm} {b.verdict}" for b in result.budgets]
        said += [c.code for c in result.caveats if c.arm == "flood"]
        print(
            f"{len(chosen)} arms: plain {plain.value * 1e6:.0f} µs, sealed "
            f"{microseconds(versus(result, 'sealed'))}; {', '.join(said)}"
        )


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    parts = {part.__name__: part for part in (sharpness, demo, alarms, planted, overload)}
    with tempfile.TemporaryDirectory() as name:
        os.environ["BENCHCTL_STORE"] = f"{name}/store"
        for wanted in sys.argv[1:] or parts:
            parts[wanted](Path(name))
            sys.stdout.flush()
