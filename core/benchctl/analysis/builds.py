"""Caveats on revisions: what their builds share, where they differ, and what was really run."""

from collections.abc import Iterator

from benchctl.analysis.case import CaseView
from benchctl.model.results import Caveat
from benchctl.model.revisions import BuildUse, PlannedProject

#: Two builds of one source have been seen to differ by 5 to 9% through code layout alone.
LAYOUT_SHARE = 0.10


def uses(case: CaseView, arm: str) -> list[BuildUse]:
    """Those of its sustained stretches too."""
    trials = [*case.trials[arm], *case.stretches.get(arm, ())]
    return [trial.header.build for trial in trials if trial.header.build]


def proven(case: CaseView) -> list[str]:
    """The packages and programs that every arm was seen to load from its own revision."""
    seen = [{name for use in uses(case, arm) for name in use.own} for arm in case.arms]
    return sorted(set.intersection(*seen))


def build_doubts(case: CaseView, project: PlannedProject) -> Iterator[Caveat]:
    """Reasons why a change between the revisions would not have shown."""
    if not all(uses(case, arm) for arm in case.arms):
        return
    every = [use for arm in case.arms for use in uses(case, arm)]
    if shared := sorted({path for use in every for path in use.shared_project_files}):
        yield case.caveat(
            "shared-code",
            f"{', '.join(shared)} differs between the revisions, yet every arm ran the working "
            "tree's.",
            "Name the project's own code as module:function, or through {checkout}. Keep "
            "benchmark code outside its packages.",
            doubt="the working tree's code was run for both",
        )
    for arm in case.arms:
        if not any(use.own or use.names_checkout for use in uses(case, arm)):
            yield case.caveat(
                "revision-unused",
                "Nothing was seen to load from the revision's build.",
                "Import the project by its name, or name its files through {checkout}.",
                doubt="nothing of the revisions was run" if project.compares else None,
            )
            return


def build_caveats(case: CaseView, project: PlannedProject) -> Iterator[Caveat]:
    """What a reader should know of how the revisions' builds compare."""
    if not project.compares or not all(uses(case, arm) for arm in case.arms):
        return
    every = [use for arm in case.arms for use in uses(case, arm)]
    if shared := sorted({path for use in every for path in use.shared_files}):
        yield case.caveat(
            "shared-benchmark",
            f"{', '.join(shared)} differs between the revisions, and every arm ran the working "
            "tree's, as benchmark code should.",
            "If it is code to be compared, name it as a module, or through {checkout}.",
        )
    for arm in case.arms[1:]:
        yield from _other_versions(case, arm)
        if project.revision_of(arm).content == project.revision_of(case.baseline).content:
            yield case.caveat(
                "identical",
                f"{arm} and {case.baseline} have the same files, so any difference is noise.",
                "To measure a change, name a revision from before it, as in --against HEAD~1.",
            )
        else:
            yield from _binaries(case, arm, project)


def _other_versions(case: CaseView, arm: str) -> Iterator[Caveat]:
    theirs, own = (uses(case, name)[0].versions for name in (case.baseline, arm))
    differing = [
        f"{name} {theirs.get(name, 'absent')} → {own.get(name, 'absent')}"
        for name in sorted(theirs.keys() | own.keys())
        if theirs.get(name) != own.get(name)
    ]
    if differing:
        yield case.caveat(
            "other-dependencies",
            f"The revisions' requirements give them different packages: {', '.join(differing)}.",
            "The change includes theirs. To see the project's own, compare commits that agree.",
            arm,
        )


def _binaries(case: CaseView, arm: str, project: PlannedProject) -> Iterator[Caveat]:
    theirs, own = ([use.binaries for use in uses(case, name)] for name in (case.baseline, arm))
    if not any(own):
        return
    if own == theirs:
        yield case.caveat(
            "identical",
            f"The compiled code of {arm} and {case.baseline} is identical, byte for byte.",
            "Any difference comes from other files, or is noise.",
            arm,
        )
        return
    if project.is_seeded and len(set(own)) > 1:
        return
    changes = [
        abs(row.versus.relative or 0)
        for row in case.rows()
        if row.arm == arm and not (row.secondary or row.exact) and row.unit in ("s", "1/s", "B/s")
        if row.versus and row.versus.change in ("better", "worse")
    ]
    if changes and min(changes) < LAYOUT_SHARE:
        remedy = "Let `build` vary the layout by {seed}, as with Go's -ldflags=-randlayout={seed}."
        yield case.caveat(
            "layout",
            f"Code layout alone can make two compiled builds differ by this much "
            f"({min(changes):.1%}), and more repeats of the same builds would not reveal that.",
            "{seed} did not change the binaries; pass it to the linker."
            if project.is_seeded
            else remedy,
            arm,
            size=min(changes),
        )
