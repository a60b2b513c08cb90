"""The declaration of a suite: benchmarks that the user wrote for another harness."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field

from benchctl.api.scenario import Process, TimedParams, TimedScenario
from benchctl_spec.fields import Data, Duration, Params


class SuiteParams(TimedParams):
    """What every suite takes."""

    path: str = Field(".", description="Where the benchmarks are.")
    select: list[str] = Field(
        [], description="Measure only the benchmarks whose names hold one of these globs."
    )
    exclude: list[str] = Field([], description="Leave out those whose names hold one of these.")
    folder: str = Field(".", description="The harness's working folder, where `path` starts.")
    env: dict[str, str] = Field({}, description="Environment variables.")
    files: list[str] = Field([], description="Other files or folders to send to a remote target.")
    timeout: Duration = Field(
        300.0, gt=0, description="When a trial, or the search for benchmarks, is given up."
    )
    test: str | None = Field(None, description="One benchmark's exact name; each case has its own.")
    details: dict[str, Data] = Field({}, description="Set by benchctl: how to run that benchmark.")


@dataclass(frozen=True)
class DetectedSuite:
    """A suite in a project's folder, as `benchctl new spec` is to write it down."""

    params: Mapping[str, Any]
    #: Keys of the spec's `project`, if the suite needs one.
    project: Mapping[str, Any] = field(default_factory=dict)


class SuiteScenario(TimedScenario):
    """A harness's benchmarks, each a case. Its module has `find(trial)` and `serve(suite)`.

    The cases whose `process` is equal share their workers for the length of a repeat.
    """

    params: type[Params] = SuiteParams
    #: The benchmarks are built into the program, so each revision runs its own copy of them.
    compiled: bool = False

    def detect(self, folder: Path) -> Sequence[DetectedSuite]:
        """The suites of this kind that a project has. None of its code is run."""
        return ()

    def files(self, params: Any) -> Sequence[str]:
        return [(Path(params.folder) / params.path).as_posix(), *params.files]

    def process(self, params: Any, role: str) -> Process:
        return Process(env=params.env)

    def deadline(self, params: Any) -> float:
        return float(params.timeout)
