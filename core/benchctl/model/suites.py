"""What a run learns of a suite's benchmarks, beside their figures."""

from typing import Any, Literal

from benchctl.model.base import Model

#: Each benchmark of a suite is a case with this key.
TEST_KEY = "test"


class FoundBenchmark(Model):
    """One that a worker found, as `benchctl_worker.Found` explains."""

    name: str
    title: str
    details: dict[str, Any] = {}
    version: str | None = None
    error: str | None = None


class SuiteNotice(Model):
    """Something to know of one benchmark of a suite.

    It is `new` if the baseline lacks it, and `gone` if another arm does. It was `skipped` by its
    own wish, or is `broken` and could not be loaded. Each revision ran its `own-copy`, and those
    differ if it was `rewritten`.
    """

    kind: Literal["new", "gone", "skipped", "broken", "own-copy", "rewritten"]
    test: str
    #: Of the case that it has, if any.
    case_label: str | None = None
    #: The arm that lacks, skipped or could not load it.
    arm: str | None = None
    reason: str = ""
