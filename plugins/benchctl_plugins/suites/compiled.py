"""The declarations of `suite.go` and `suite.google-benchmark`."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import Field, field_validator

from benchctl import DetectedSuite, Metric, Process, SuiteParams, SuiteScenario

TIME = Metric("time", "s", description="Wall time of one iteration.")


class GoParams(SuiteParams):
    path: str = Field(".", description="A folder; the packages in and below it are searched.")
    args: list[str] = Field([], description="Further flags for `go test -c`, such as `-tags=x`.")

    @field_validator("path")
    @classmethod
    def _as_folder(cls, path: str) -> str:
        return path.removesuffix("...") if path.endswith("/...") else path


class GoSuite(SuiteScenario):
    """The benchmarks and sub-benchmarks of Go packages.

    Each repeat links and starts a package's test program afresh for every arm. Within each
    benchmark the arms take turns of 20 ms or more, in Go's own loop, which are checked against
    longer ones. Between revisions, every repeat has another layout of the code.
    """

    name = "suite.go"
    params = GoParams
    metrics = (
        TIME,
        Metric("allocated", "B", description="Allocated by one iteration.", secondary=True),
        Metric("allocations", "count", description="Of one iteration.", secondary=True),
    )
    module = "benchctl_plugins.suites.measure.with_go"
    compiled = True

    def detect(self, folder: Path) -> Sequence[DetectedSuite]:
        from benchctl_plugins.suites.detecting import go_suites

        return go_suites(folder)

    def process(self, params: GoParams, role: str) -> Process:
        return Process(env=params.env, key=str(params.details))

    def seconds(self, params: GoParams) -> float:
        return 0.1


class GoogleBenchmarkParams(SuiteParams):
    path: str = Field(description="The benchmark program.", examples=["{checkout}/build/bench"])
    args: list[str] = Field([], description="Further arguments for it.")


class GoogleBenchmarkSuite(SuiteScenario):
    """The benchmarks of a program that uses Google Benchmark.

    Within each benchmark the arms take turns of 20 ms or more, in the library's own loop, which
    are checked against longer ones. The library cannot wait, so each turn is a fresh process.
    """

    name = "suite.google-benchmark"
    params = GoogleBenchmarkParams
    metrics = (TIME, Metric("cpu_time", "s", description="Of one iteration.", secondary=True))
    module = "benchctl_plugins.suites.measure.with_google_benchmark"
    compiled = True

    def detect(self, folder: Path) -> Sequence[DetectedSuite]:
        from benchctl_plugins.suites.detecting import google_benchmark_suites

        return google_benchmark_suites(folder)

    def files(self, params: GoogleBenchmarkParams) -> Sequence[str]:
        """Not the program, which a `project` may be yet to build."""
        return params.files

    def seconds(self, params: GoogleBenchmarkParams) -> float:
        return 0.1
