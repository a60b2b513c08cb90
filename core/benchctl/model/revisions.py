"""Revisions of the user's project, and how a run builds them."""

from typing import Literal

from benchctl.model.base import Model

#: The arms of a comparison of revisions. A bisection puts a third between them.
BASE, MIDDLE, CHANGE = "base", "middle", "change"
#: In a comparison, the arms that a spec gives become cases with this key.
ARM_KEY = "arm"

#: Why a run has revisions: to measure one, to compare several, or to add a commit to the history.
Purpose = Literal["measure", "compare", "backfill"]


class Revision(Model):
    """A commit of the user's project, or a snapshot of its working tree."""

    #: A full id. Of a snapshot, the commit that was checked out.
    commit: str
    subject: str = ""
    author: str = ""
    #: When it was committed: ISO 8601.
    date: str = ""
    #: It is a snapshot that differs from its commit.
    dirty: bool = False

    def __str__(self) -> str:
        """`1a2b3c4d5e Parse dates lazily`"""
        if self.dirty:
            return f"the working tree, on {self.commit[:10]}"
        return f"{self.commit[:10]} {self.subject}".strip()


class Tree(Model):
    """The files of one repository in a revision, as git names them."""

    git_dir: str
    id: str


class PlannedRevision(Revision):
    """A revision with all that is needed to check it out."""

    #: By folder: the repository's own tree at "", and those of its submodules.
    trees: dict[str, Tree]
    #: The submodules that stay empty, as they are in the working tree.
    absent: list[str] = []

    @property
    def content(self) -> list[tuple[str, str]]:
        """Equal for two revisions that have the same files."""
        return sorted((folder, tree.id) for folder, tree in self.trees.items())

    def described(self) -> Revision:
        return Revision(**{name: getattr(self, name) for name in Revision.model_fields})


class PlannedProject(Model):
    """The user's repository, how a revision of it is built, and which ones a run measures."""

    root: str
    purpose: Purpose
    #: A shell command, run in each checkout.
    build: str | None = None
    timeout: float
    #: Folders of a checkout to import from.
    python_path: list[str] = []
    #: The folder of a checkout whose Python project is installed.
    package: str | None = None
    requirements: list[str] = []
    #: By path in the repository, the `git ls-tree` entries that are laid over every commit.
    overlay: dict[str, str] = {}
    #: By arm. Where there is only `change`, every arm has that.
    revisions: dict[str, PlannedRevision]
    #: Of a backfilled commit, the number of its first-parent ancestors.
    depth: int = 0

    def revision_of(self, arm: str) -> PlannedRevision:
        return self.revisions.get(arm) or self.revisions[CHANGE]

    @property
    def compares(self) -> bool:
        return len(self.revisions) > 1

    @property
    def is_seeded(self) -> bool:
        """Whether every repeat has builds of its own."""
        return "{seed}" in (self.build or "")


class BuildUse(Model):
    """What one trial used of its revision's build."""

    #: The packages and programs that it was seen to load from there.
    own: list[str] = []
    #: Its parameters name the checkout, whether or not anything was seen to load from it.
    names_checkout: bool = False
    #: A digest of the compiled files that matter to it, if there are any.
    binaries: str | None = None
    #: By name, the third-party packages that were installed for it.
    versions: dict[str, str] = {}
    #: Files that differ between the revisions, and that it took from the working tree:
    #: those within the project's packages, and the rest.
    shared_project_files: list[str] = []
    shared_files: list[str] = []
