"""Caveats on the benchmarks of a suite that were not simply measured."""

from collections.abc import Iterator

from benchctl.analysis.case import CaseView
from benchctl.model.plan import PlannedBenchmark
from benchctl.model.results import Caveat

MOST_NAMED = 30
#: By the kind of notice, its sentence and its remedy.
WORDS = {
    "new": (
        "New, as {arm} does not have {it}: {names}.",
        "One is compared all the same if the working tree's copy of it runs in every arm.",
    ),
    "gone": (
        "Gone, as {arm} does not have {it}: {names}.",
        "If one was renamed, give it its old name for this comparison.",
    ),
    "skipped": (
        "Skipped by the suite{reason}: {names}.",
        "To be rid of this caveat, list such benchmarks in `exclude`.",
    ),
    "own-copy": (
        "Each ran its own copy of {names}, as one cannot load the working tree's{reason}.",
        "Check that the fixtures and constants that they use are the same in both.",
    ),
}


def suite_caveats(benchmark: PlannedBenchmark) -> Iterator[Caveat]:
    """One for all the benchmarks of which the same is to be said."""
    groups: dict[tuple[str, str | None, str], dict[str, None]] = {}
    for notice in (notice for notice in benchmark.notices if notice.kind in WORDS):
        arm = notice.arm if notice.kind in ("new", "gone") else None
        groups.setdefault((notice.kind, arm, notice.reason), {})[notice.test] = None
    for (kind, arm, reason), tests in groups.items():
        names = ", ".join(list(tests)[:MOST_NAMED])
        if len(tests) > MOST_NAMED:
            names += f" and {len(tests) - MOST_NAMED} more"
        message, remedy = WORDS[kind]
        words = {"it": "them" if len(tests) > 1 else "it", "reason": reason and f" ({reason})"}
        yield Caveat(
            code=f"{kind}-benchmark" if kind != "own-copy" else kind,
            message=message.format(arm=arm, names=names, **words),
            remedy=remedy,
            benchmark=benchmark.name,
        )


def suite_doubts(case: CaseView) -> Iterator[Caveat]:
    if any(n.kind == "rewritten" and n.case_label == case.label for n in case.benchmark.notices):
        yield case.caveat(
            "rewritten-benchmark",
            "The benchmark's own code differs between the arms, so they may do different work.",
            "List its file under the project's `files`, so that every revision gets the same.",
            doubt="the benchmark itself differs",
        )
