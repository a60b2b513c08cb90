"""How often the stopping rule errs, and how soon it decides, on simulated repeats.

    .venv/bin/python benchmarks/stopping.py    # about 10 minutes

Two arms have a budget of 5% overhead, and their log-ratio an SD of 2%. The repeats go through the
run loop's own rule and verdict code, with the default limits; only the measuring is made up.
"""

import argparse
import math
import time
from collections import Counter
from functools import partial

import numpy as np

from benchctl import CaseView, Metric, PlannedBenchmark, PlannedCase, Series, TrialData
from benchctl.analysis.budgets import judge_case
from benchctl.model.stopping import StoppingRule
from benchctl.model.trials import TrialHeader
from benchctl.running.progress import CaseProgress
from benchctl_spec.resolved import Budget

LIMIT, SD = 0.05, 0.02
CASE = PlannedCase(params={"a": {}, "b": {}}, metrics={"a": ["time"], "b": ["time"]})
BENCHMARK = PlannedBenchmark(
    name="simulated",
    scenario="simulated",
    metrics=[Metric("time", "s")],
    cases=[CASE],
    budgets=[Budget("time", max_overhead=LIMIT, relative=True)],
    repeats=1,
).with_stopping(StoppingRule.choose(None, None, quick=False, judged=True))
#: SDs between the truth and the limit, the seconds that a repeat takes, and the runs to simulate.
CELLS = [
    *((0, 0.05, 500), (0, 1, 1000), (0, 9, 5000), (0, 20, 5000)),
    *((distance, 0.05, 1000) for distance in (0.5, 1, 2, 5)),
]


def simulate(random, distance, seconds):
    """The verdict and the number of repeats, where the truth is `distance` SDs over the limit."""
    case = CaseProgress((0, 0), BENCHMARK, CASE, partial(CaseView, BENCHMARK, CASE))
    count = 0
    while case.wants_more():
        machine = random.normal(0, 0.1)
        logs = machine, machine + math.log1p(LIMIT) + random.normal(distance * SD, SD)
        for arm, log in zip("ab", logs, strict=True):
            header = TrialHeader(arm=arm, repeat=count, seconds=seconds / 2)
            case.trials.append(TrialData(header, {"time": Series(np.exp([log]))}))
        count += 1
    [budget] = judge_case(case.view(case.trials))
    return budget.verdict, count


def describe(random, distance, seconds, runs):
    verdicts, counts, started = Counter(), [], time.process_time()
    for at in range(runs):
        side = 1 if at % 2 else -1
        verdict, count = simulate(random, side * distance, seconds)
        right = None if not distance else "fail" if side > 0 else "pass"
        verdicts["open" if verdict == "inconclusive" else verdict == right] += 1
        counts.append(count)
    cost = (time.process_time() - started) / sum(counts)
    return (
        f"| {distance} SD | {seconds} s | {runs} | {1 - verdicts['open'] / runs:.1%} "
        f"| {verdicts[False] / runs:.1%} | {np.mean(counts):.1f} | {1000 * cost:.2f} ms |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--scale", type=float, default=1.0, help="times the usual number of runs")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| from the limit | a repeat takes | runs | decided | wrong | repeats | CPU per repeat |")
    print("|---|---|---|---|---|---|---|")
    for at, (distance, seconds, runs) in enumerate(CELLS):
        random = np.random.default_rng([options.seed, at])
        print(describe(random, distance, seconds, math.ceil(runs * options.scale)), flush=True)
    print("\nOn the limit, any verdict counts as wrong.")


if __name__ == "__main__":
    main()
