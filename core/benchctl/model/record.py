"""`run.json`: what a run is, apart from its samples."""

from benchctl.model.base import FORMAT, Model
from benchctl.model.plan import Plan
from benchctl.model.results import Caveat, Facts, Git, Link, Problem, Status, Table


class Machines(Model):
    """Where one benchmark ran."""

    #: By role.
    facts: dict[str, Facts] = {}
    links: list[Link] = []
    #: A name that the user gave these machines, in place of their own identities.
    machine: str | None = None


class RunRecord(Model):
    """What `run.json` holds: a run's plan, machines and state."""

    format: int = FORMAT
    id: str
    label: str | None = None
    date: str
    status: Status = "running"
    benchctl: str = ""
    source: str | None = None
    git: Git = Git.model_construct()
    plan: Plan
    #: By benchmark.
    settings: dict[str, Machines] = {}
    problems: list[Problem] = []
    caveats: list[Caveat] = []
    #: By target and path, the files that trials have loaded.
    checksums: dict[str, dict[str, int]] = {}
    #: Those of an importer, which is not asked again.
    tables: list[Table] = []


#: The positions of a benchmark in the plan, and of a case in the benchmark.
CaseKey = tuple[int, int]
