"""The declarations of `suite.pytest` and `suite.asv`."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from benchctl import DetectedSuite, Metric, Process, Requirement, SuiteParams, SuiteScenario

#: By the kind that the measuring module gives an asv benchmark, its metric.
ASV_METRICS = {
    "time": Metric("time", "s", description="Wall time of one call."),
    "peak_memory": Metric("peak_memory", "B", description="Of `peakmem_`: the process's peak."),
    "object_size": Metric("object_size", "B", description="Of `mem_`: what it returns."),
    "tracked": Metric("tracked", "count", description="Of `track_`, in its own unit."),
    "tracked_time": Metric("tracked_time", "s", description="Of `track_`, in seconds."),
    "tracked_size": Metric("tracked_size", "B", description="Of `track_`, in bytes."),
}


class PythonSuiteParams(SuiteParams):
    python: str | None = Field(None, description="Another interpreter, by name or path.")


class PytestParams(PythonSuiteParams):
    args: list[str] = Field([], description="Further arguments for pytest, such as `[-m, fast]`.")


class PytestSuite(SuiteScenario):
    """The benchmarks of a pytest-benchmark or pytest-codspeed suite.

    Each repeat is a fresh pytest session for every arm, with the project's own fixtures and
    parametrisation. benchctl stands in for the `benchmark` fixture, and within each test the arms
    take turns in short blocks, which are checked against a sustained stretch.
    """

    name = "suite.pytest"
    params = PytestParams
    module = "benchctl_plugins.suites.measure.with_pytest"
    requirements = (Requirement("pytest>=8", "pytest"),)

    def detect(self, folder: Path) -> Sequence[DetectedSuite]:
        from benchctl_plugins.suites.detecting import pytest_suites

        return pytest_suites(folder)

    def process(self, params: PytestParams, role: str) -> Process:
        return Process(params.python, params.env)


class AsvSuite(SuiteScenario):
    """The benchmarks of an asv suite, one for each combination of its `params`.

    Each repeat is a fresh process for every arm, and within each benchmark the arms take turns in
    short blocks, which are checked against a sustained stretch. As under asv, `setup` runs before
    every call, the garbage collector is off, and each `peakmem_` has a process of its own.
    """

    name = "suite.asv"
    params = PythonSuiteParams
    metrics = tuple(ASV_METRICS.values())
    module = "benchctl_plugins.suites.measure.with_asv"
    requirements = (Requirement("asv-runner>=0.3.2", "asv_runner"),)

    def detect(self, folder: Path) -> Sequence[DetectedSuite]:
        from benchctl_plugins.suites.detecting import asv_suites

        return asv_suites(folder)

    def metrics_for(self, params: PythonSuiteParams) -> Sequence[Metric]:
        kind = str(params.details.get("metric"))
        return [ASV_METRICS[kind]] if kind in ASV_METRICS else self.metrics

    def process(self, params: PythonSuiteParams, role: str) -> Process:
        alone = params.details.get("metric") == "peak_memory"
        return Process(params.python, params.env, alone=alone)
