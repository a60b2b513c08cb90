"""Stores with planted histories, written and analysed as real runs are."""

from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np

from benchctl import Metric, Plan, PlannedBenchmark, PlannedCase, Registry, Run, Series, TrialData
from benchctl.analysis.result import analyse
from benchctl.model.record import Machines
from benchctl.model.results import Git
from benchctl.model.trials import TrialHeader
from benchctl.store.writer import Writer

METRICS = [Metric("time", "s"), Metric("throughput", "B/s", "higher", "mean")]
START = datetime(2025, 1, 1, tzinfo=UTC)
registry = cache(lambda: Registry.installed())


def add_run(
    store,
    day,
    arms,
    *,
    name="nightly",
    benchmark="zip",
    case=None,
    metrics=METRICS,
    params=None,
    facts=None,
    quick=False,
    status="complete",
    label=None,
):
    """`arms` holds the value of each metric, by arm. The repeats lie 1% around it."""
    used = [metric for metric in metrics if any(metric.name in each for each in arms.values())]
    planned = PlannedCase(
        values=case or {},
        label=", ".join(f"{key}={value}" for key, value in (case or {}).items()),
        params={arm: params or {} for arm in arms},
        metrics={arm: list(values) for arm, values in arms.items()},
    )
    entry = PlannedBenchmark(
        name=benchmark, scenario="planted", metrics=used, cases=[planned], repeats=3
    )
    run = Writer.create(
        store,
        Plan(name=name, quick=quick, benchmarks=[entry]),
        date=START + timedelta(days=day),
        git=Git(commit=commit(day), dirty=False),
        label=label,
        source="planted",
    )
    facts = {"target": "local", "hostname": "box", "kernel": "6.1", "load": day, **(facts or {})}
    run.record.settings[benchmark] = Machines(facts={"main": facts})
    for arm, values in arms.items():
        for repeat, factor in enumerate((0.99, 1, 1.01)):
            series = {key: Series(np.array([value * factor])) for key, value in values.items()}
            run.save_trial((0, 0), TrialData(TrialHeader(arm=arm, repeat=repeat), series))
    if status != "running":
        run.save_result(analyse(run.record, Run(run.folder).trials_at, registry(), status))
        run.record.status = status
    run.save_record()
    run.release()
    return run.record.id


def commit(day):
    return f"{day:04d}" * 10


def noise(seed):
    random = np.random.default_rng(seed)
    return lambda value: value * (1 + 0.03 * random.standard_normal())


def forty_runs(store):
    """`zstd` slows by 20% at run 20, with a new kernel, and `gzip` loses 20% of its throughput
    at run 26. Both metrics of `lz4` improve at run 14."""
    noisy = noise(1)
    ids = []
    for day in range(40):
        slower, dropped = 1.2 if day >= 20 else 1, 0.8 if day >= 26 else 1
        arms = {
            "none": {"time": noisy(0.1), "throughput": noisy(9e8)},
            "gzip": {"time": noisy(0.4), "throughput": noisy(1e8 * dropped)},
            "zstd": {"time": noisy(0.2 * slower), "throughput": noisy(4e8)},
        }
        gain = 1.25 if day >= 14 else 1
        arms["lz4"] = {"time": noisy(0.15 / gain), "throughput": noisy(6e8 * gain)}
        ids.append(add_run(store, day, arms, facts={"kernel": "6.5" if day >= 20 else "6.1"}))
    return ids
