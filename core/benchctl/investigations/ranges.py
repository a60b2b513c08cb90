"""What `bisect` and `backfill` share: a range of commits, and a plan for comparing any of them."""

from dataclasses import dataclass, replace
from pathlib import Path

from benchctl.errors import UsageError
from benchctl.model.plan import Plan
from benchctl.model.revisions import Revision
from benchctl.planning.options import Options
from benchctl.planning.planner import make_plan
from benchctl.planning.specs import find_spec
from benchctl.plugins.registry import Registry
from benchctl.revisions.repository import Repository


@dataclass(frozen=True)
class CommitRange:
    """The commits of `A..B` along first parents, after the one that they start from."""

    repository: Repository
    commits: list[Revision]
    #: It compares the two ends, and has no budgets.
    plan: Plan

    @classmethod
    def of(cls, spec: str | Path, span: str, options: Options, registry: Registry) -> "CommitRange":
        if options.revision or options.threshold is not None:
            raise UsageError(
                "a range of commits takes neither `revision` nor `threshold` in Options"
            )
        repository = Repository.holding(find_spec(spec).resolve().parent)
        commits = repository.describe(repository.first_parents(span))
        ends = replace(options, against=commits[0].commit, revision=commits[-1].commit)
        plan = make_plan(spec, ends, registry, with_budgets=False)
        return cls(repository, commits, plan)
