"""Runs benchmarks that were written for other harnesses, unchanged."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    from benchctl import Scenario


@hookimpl
def benchctl_scenarios() -> Iterator[Scenario]:
    from benchctl_plugins.suites.compiled import GoogleBenchmarkSuite, GoSuite
    from benchctl_plugins.suites.python import AsvSuite, PytestSuite

    yield from (PytestSuite(), AsvSuite(), GoSuite(), GoogleBenchmarkSuite())
