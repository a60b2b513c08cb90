"""A scenario that does what its parameters say, and synthetic cases, for testing the harness."""

import numpy as np
import yaml

from benchctl import CaseView, Metric, PlannedBenchmark, PlannedCase, Series, TrialData
from benchctl.model.trials import Traits, TrialHeader
from benchctl_spec.resolved import Budget

#: The fixed looks of runs that 0.1.0 planned.
LOOKS = (5, 10, 20)

PLUGIN = '''
from benchctl import Duration, Metric, Params, Scenario, hookimpl

class ToyParams(Params):
    value: float = 1.0
    pause: Duration = 0.0
    act: str = ""
    limit: Duration = 60.0

class Toy(Scenario):
    """Reports the value that it is given."""
    name = "toy"
    params = ToyParams
    metrics = (Metric("size", "count"), Metric("absent", "s"))
    module = "toy_measure"

    def deadline(self, params):
        return params.limit

@hookimpl
def benchctl_scenarios():
    return [Toy()]
'''

MEASURE = """
import os, subprocess, sys, time

def main(trial):
    with open(trial.path("trials.log"), "a") as log:
        print(trial.repeat, trial.arm, os.getpid(), file=log)
    time.sleep(trial.params["pause"])
    exec(trial.params["act"])
    trial.record("size", [trial.params["value"] + 0.001 * (trial.repeat % 2)] * 3)
"""


def write_spec(folder, *benchmarks, name="spec", **top):
    path = folder / f"{name}.yaml"
    document = {"name": name, **top, "benchmarks": list(benchmarks)}
    path.write_text(yaml.safe_dump(document, sort_keys=False), encoding="utf-8")
    return path


def toy_spec(folder, *benchmarks, name="spec"):
    (folder / "toy_plugin.py").write_text(PLUGIN)
    (folder / "toy_measure.py").write_text(MEASURE)
    filled = [{"name": "toy", "scenario": "toy", "repeats": 3, **b} for b in benchmarks or [{}]]
    return write_spec(folder, *filled, name=name, plugins=["toy_plugin.py"])


def trials_logged(folder):
    """(repeat, arm, pid) of each toy trial that has started."""
    log = folder / "trials.log"
    lines = [line.split() for line in log.read_text().splitlines()] if log.exists() else []
    return [(int(line[0]), line[1], int(line[2])) for line in lines if len(line) == 3]


TIME = Metric("time", "s")


def series(values, weights=None, **traits):
    weights = None if weights is None else np.atleast_1d(np.asarray(weights, float))
    return Series(np.atleast_1d(np.asarray(values, float)), weights, Traits(**traits))


def synthetic_case(arms, metric=TIME, budget=None, **planned):
    """`arms` gives each arm's repeats: a number, a list of samples, or a Series."""
    case = PlannedCase(params={a: {} for a in arms}, metrics={a: [metric.name] for a in arms})
    benchmark = PlannedBenchmark(
        name="synthetic",
        scenario="synthetic",
        metrics=[metric],
        cases=[case],
        budgets=[Budget(metric.name, **budget)] if budget else [],
        **{"repeats": max(map(len, arms.values())), **planned},
    )
    trials = [
        TrialData(
            TrialHeader(arm=arm, repeat=number),
            {metric.name: samples if isinstance(samples, Series) else series(samples)},
        )
        for arm, repeats in arms.items()
        for number, samples in enumerate(repeats)
    ]
    return CaseView(benchmark, case, trials)
