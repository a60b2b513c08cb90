"""Plans the revisions of a run: which they are, how they are built, and what their arms are."""

import os
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from benchctl.errors import UsageError
from benchctl.model.plan import Plan
from benchctl.model.revisions import (
    ARM_KEY,
    BASE,
    CHANGE,
    PlannedProject,
    PlannedRevision,
    Purpose,
    Revision,
)
from benchctl.planning.options import Options
from benchctl.revisions import trees
from benchctl.revisions.repository import Repository
from benchctl_spec.resolved import Benchmark, Budget, Case, Project, Spec


def plan_project(spec: Spec, options: Options, runs_checkout: bool) -> PlannedProject:
    """`runs_checkout` says that some scenario goes to the checkouts unasked."""
    given, path = spec.project or Project(), spec.path.resolve()
    repository = Repository.holding(path.parent)
    root = repository.root

    def described(commit: str) -> Revision:
        return repository.describe([commit])[0]

    commits = {}
    if options.against and options.revision:
        commits[BASE] = repository.resolve(options.against)
    elif options.against:
        commits[BASE] = repository.merge_base(options.against)
    if options.revision:
        commits[CHANGE] = repository.resolve(options.revision)
    overlay: dict[str, str] = {}
    snapshots = {}
    if given.files or not options.revision:
        snapshots[CHANGE] = trees.snapshot(root, described(repository.resolve("HEAD")), path)
        for file in given.files:
            overlay |= _entries(snapshots[CHANGE], root, path.parent, file)
    revisions = snapshots | {
        arm: trees.of_commit(root, described(commit), overlay) for arm, commit in commits.items()
    }
    project = PlannedProject(
        root=str(root),
        purpose="compare" if options.against else "measure",
        build=given.build,
        timeout=given.timeout,
        python_path=list(given.python_path),
        package=_package(given, root, path.parent),
        requirements=list(given.requirements),
        overlay=overlay,
        revisions={arm: revisions[arm] for arm in (BASE, CHANGE) if arm in revisions},
    )
    if project.package is None and not (
        project.python_path or spec.names_checkout or runs_checkout
    ):
        raise UsageError(
            f"every revision would run the same code: {root} has no Python project to install, "
            "and no parameter names {checkout}",
            "For plain Python files, add `project: {python_path: [.]}` to the spec. For a "
            "program, add `project: {build: make}`, and run it as {checkout}/NAME.",
        )
    return project


def _entries(snapshot: PlannedRevision, root: Path, folder: Path, file: str) -> dict[str, str]:
    path = Path(os.path.normpath(folder / file))
    inside = path.is_relative_to(root)
    if found := inside and trees.entries(snapshot, path.relative_to(root).as_posix()):
        return found
    raise UsageError(
        f"the project's `files` names {file}, which git ignores, or is not in {root} itself",
        "List only files that could be committed there.",
    )


def _package(given: Project, root: Path, folder: Path) -> str | None:
    """The folder of the Python project to install, if any: the nearest, from the spec's up."""
    if given.install is False or (given.python_path and not given.install):
        return None
    for place in (at for at in (folder, *folder.parents, root) if at.is_relative_to(root)):
        if (place / "setup.py").is_file() or _declares_a_package(place / "pyproject.toml"):
            return place.relative_to(root).as_posix()
    return "." if given.install else None


def _declares_a_package(path: Path) -> bool:
    """Many other projects keep only their tools' settings in that file."""
    with suppress(OSError):
        try:
            tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except ValueError:
            return True  # its build will say what is wrong
        return bool({"project", "build-system"} & tables.keys())
    return False


def as_revisions(benchmark: Benchmark) -> Benchmark:
    """The benchmark with the arms `base` and `change`. Arms of its own become cases."""
    arms = list(benchmark.cases[0].arms)
    if len(arms) > 1 and ARM_KEY in benchmark.cases[0].values:
        raise UsageError(
            f"{benchmark.name}: its arms become the case '{ARM_KEY}', which its sweep has too",
            "Rename that value in the sweep.",
        )
    cases = []
    for case in benchmark.cases:
        for arm, params in case.arms.items():
            values, label = case.values, case.label
            if len(arms) > 1:
                values = {**values, ARM_KEY: arm}
                label = ", ".join(filter(None, (label, f"{ARM_KEY}={arm}")))
            cases.append(Case(values, label, {BASE: params, CHANGE: params}))
    budgets = list(_budgets(benchmark, several_arms=len(arms) > 1))
    headline = benchmark.headline if len(arms) == 1 else ()  # it asks about the spec's own arms
    return replace(benchmark, cases=cases, against={}, budgets=budgets, headline=headline)


def _budgets(benchmark: Benchmark, several_arms: bool) -> Iterator[Budget]:
    """Limits on values hold for the change. An overhead between arms says nothing of revisions."""
    for budget in benchmark.budgets:
        if budget.max_overhead is None or not several_arms:
            yield replace(budget, arm=CHANGE, case_arm=budget.arm if several_arms else None)


def with_commits(plan: Plan, commits: Mapping[str, Revision], purpose: Purpose) -> Plan:
    """A comparison's plan, for other commits. They are given by arm, the baseline first."""
    assert plan.project and plan.command
    root, overlay = Path(plan.project.root), plan.project.overlay
    revisions = {arm: trees.of_commit(root, commit, overlay) for arm, commit in commits.items()}
    other = plan.model_copy(deep=True)
    other.project = plan.project.model_copy(update={"revisions": revisions, "purpose": purpose})
    for case in (case for benchmark in other.benchmarks for case in benchmark.cases):
        case.seconds *= len(commits) / len(case.params)
        case.params = dict.fromkeys(commits, case.params[BASE])
        case.metrics = dict.fromkeys(commits, case.metrics[BASE])
    words = shlex.split(plan.command)
    for flag, arm in (("--against", BASE), ("--revision", CHANGE)):
        words[words.index(flag) + 1] = commits[arm].commit
    other.command = shlex.join(words)
    return other
