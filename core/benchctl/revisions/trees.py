"""The files of a revision: taking a snapshot, finding submodules, and packing it all up.

git is given an index and an object folder of benchctl's own, so that it writes nothing into the
user's repository, however it ends.
"""

import json
import os
import re
import shutil
import tarfile
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path, PurePosixPath

from benchctl.cache import cache_folder
from benchctl.errors import MeasureError, UsageError
from benchctl.installing import quote
from benchctl.model.revisions import PlannedRevision, Revision, Tree
from benchctl.revisions.repository import GitFailed, git
from benchctl_worker.abandoned import temporary_folder

#: Untracked files that are no part of a project: benchctl's stores, and bytecode.
_LITTER = re.compile(
    r"(^|/)(\.benchctl/|__pycache__/|index\.sqlite|runs/\.?\d{8}-\d{6}-[0-9a-f]{6}(\.pid\w+)?/)"
)
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "submodule.recurse=false",
)
#: Every file gets this time, so that make sees the same in each checkout.
_FILE_TIME = 1_600_000_000
_KEEP_SNAPSHOTS = 30 * 24 * 3600


@dataclass
class _Sandbox:
    """Runs git on one repository, with a private index and object folder."""

    git_dir: Path
    work_tree: Path
    index: Path

    @cached_property
    def common_dir(self) -> Path:
        """Where the objects are: a linked worktree shares those of the main one."""
        pointer = self.git_dir / "commondir"
        return self.git_dir / (
            os.fsdecode(pointer.read_bytes()).strip() if pointer.exists() else ""
        )

    def run(self, *arguments: str, stdin: str = "") -> str:
        env = {
            "GIT_DIR": str(self.git_dir),
            "GIT_WORK_TREE": str(self.work_tree),
            "GIT_INDEX_FILE": str(self.index),
            "GIT_OBJECT_DIRECTORY": str(_snapshots()),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": json.dumps(
                str(self.common_dir / "objects"), ensure_ascii=False
            ),
            "GIT_LITERAL_PATHSPECS": "1",
        }
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        return git(self.work_tree, *settings, *arguments, stdin=stdin, env=env)

    def listed(self, *arguments: str) -> list[str]:
        return self.run(*arguments).split("\0")[:-1]

    def submodules(self, tree: str) -> Iterator[tuple[str, str, str]]:
        """The name, folder and commit of each."""
        try:
            entries = self.listed("config", "-z", f"--blob={tree}:.gitmodules", "--list")
        except GitFailed:
            return
        for key, _, folder in (entry.partition("\n") for entry in entries):
            if name := re.fullmatch(r"submodule\.(.+)\.path", key):
                for entry in self.listed("ls-tree", "-z", tree, "--", folder):
                    _, kind, commit = entry.split()[:3]
                    if kind == "commit":
                        yield name[1], folder, commit


@contextmanager
def _sandbox(git_dir: Path, work_tree: Path | None = None) -> Iterator[_Sandbox]:
    with temporary_folder() as folder:
        yield _Sandbox(git_dir, work_tree or Path(folder), Path(folder, "index"))


def _snapshots() -> Path:
    folder = cache_folder() / "snapshots"
    folder.mkdir(exist_ok=True)
    return folder


def _git_dir(root: Path) -> Path:
    return Path(git(root, "rev-parse", "--absolute-git-dir"))


def of_commit(root: Path, commit: Revision, overlay: Mapping[str, str]) -> PlannedRevision:
    """A commit's files, with those of the `overlay` in place of its own."""
    planned = PlannedRevision(**commit.model_dump(), trees={})
    _add_commit(planned, root, "", _git_dir(root), commit.commit)
    if overlay:
        top = planned.trees[""]
        with _sandbox(Path(top.git_dir)) as sandbox:
            sandbox.run("read-tree", top.id)
            entries = "".join(f"{entry}\t{path}\0" for path, entry in overlay.items())
            sandbox.run("update-index", "-z", "--index-info", stdin=entries)
            top.id = sandbox.run("write-tree")
    return planned


def _add_commit(
    planned: PlannedRevision, root: Path, folder: str, git_dir: Path, commit: str
) -> None:
    with _sandbox(git_dir) as sandbox:
        tree = sandbox.run("rev-parse", "--verify", f"{commit}^{{tree}}")
        planned.trees[folder] = Tree(git_dir=str(git_dir), id=tree)
        for name, inner, wanted in sandbox.submodules(tree):
            path = PurePosixPath(folder, inner).as_posix()
            homes = [_git_dir(root / path)] if (root / path / ".git").exists() else []
            homes += [at / "modules" / name for at in (git_dir, sandbox.common_dir)]
            home = next((at for at in homes if at.is_dir()), None)
            if home is None:
                planned.absent.append(path)
                continue
            try:
                _add_commit(planned, root, path, home, wanted)
            except GitFailed:
                fetch = quote("git", f"--git-dir={home}", "fetch", "origin", wanted)
                raise UsageError(
                    f"the submodule {path} lacks the commit {wanted[:10]}, "
                    f"which {planned.commit[:10]} needs",
                    f"Run: {fetch}",
                ) from None


def snapshot(root: Path, head: Revision, spec: Path) -> PlannedRevision:
    """The working tree as it is, with the untracked files that git does not ignore.

    An untracked `spec` is left out, so that editing it needs no new build.
    """
    _forget_old_snapshots()
    planned = PlannedRevision(**head.model_dump(), trees={})
    _add_snapshot(planned, root, "", spec)
    return planned


def _add_snapshot(planned: PlannedRevision, root: Path, folder: str, spec: Path) -> None:
    here = root / folder
    with _sandbox(_git_dir(here), here) as sandbox:
        with suppress(FileNotFoundError):
            shutil.copy2(sandbox.git_dir / "index", sandbox.index)
        sandbox.run("add", "--update")
        untracked = sandbox.listed("ls-files", "-z", "--others", "--exclude-standard")
        wanted = "".join(f"{n}\0" for n in _of_the_project(untracked) if here / n != spec)
        sandbox.run("update-index", "--add", "-z", "--stdin", stdin=wanted)
        tree = sandbox.run("write-tree")
        planned.trees[folder] = Tree(git_dir=str(sandbox.git_dir), id=tree)
        planned.dirty |= tree != sandbox.run("rev-parse", "HEAD^{tree}")
        for _, inner, _ in sandbox.submodules(tree):
            path = PurePosixPath(folder, inner).as_posix()
            if (root / path / ".git").exists():
                _add_snapshot(planned, root, path, spec)
            else:
                planned.absent.append(path)


def _of_the_project(untracked: Sequence[str]) -> Iterator[str]:
    """Leaves out litter, venvs, and other repositories, which git lists as folders."""
    venvs = tuple(n.removesuffix("pyvenv.cfg") for n in untracked if n.endswith("/pyvenv.cfg"))
    for name in untracked:
        if not (name.endswith("/") or name.startswith(venvs) or _LITTER.search(name)):
            yield name


def _forget_old_snapshots() -> None:
    """git renews the time of an object whenever a snapshot has it again."""
    for path in _snapshots().glob("*/*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _KEEP_SNAPSHOTS:
                path.unlink()


def entries(revision: PlannedRevision, path: str) -> dict[str, str]:
    """The files at or below a path, as `of_commit` takes them for an overlay."""
    top = revision.trees[""]
    with _sandbox(Path(top.git_dir)) as sandbox:
        listed = sandbox.listed("ls-tree", "-r", "-z", top.id, "--", path)
    return {name: entry for entry, _, name in (line.partition("\t") for line in listed)}


def changed_files(revisions: Collection[PlannedRevision]) -> set[str]:
    """The paths that two of the revisions both have, with different contents."""
    changed = set()
    for older, newer in pairwise(revisions):
        for folder in older.trees.keys() & newer.trees.keys():
            before, after = older.trees[folder], newer.trees[folder]
            if before.id != after.id and before.git_dir == after.git_dir:
                options = "-r", "-z", "--name-only", "--diff-filter=M"
                with _sandbox(Path(before.git_dir)) as sandbox:
                    names = sandbox.listed("diff-tree", *options, before.id, after.id)
                changed |= {PurePosixPath(folder, name).as_posix() for name in names}
    return changed


@contextmanager
def archive(revision: PlannedRevision) -> Iterator[Path]:
    """A tar file of the checkout. `git archive` would leave out what is marked export-ignore."""
    with temporary_folder() as scratch:
        checkout, packed = Path(scratch, "checkout"), Path(scratch, "checkout.tar")
        try:
            for folder, tree in sorted(revision.trees.items()):
                (checkout / folder).mkdir(parents=True, exist_ok=True)
                with _sandbox(Path(tree.git_dir), checkout / folder) as sandbox:
                    sandbox.run("read-tree", tree.id)
                    sandbox.run("checkout-index", "--all", "--force")
            with tarfile.open(packed, "w") as tar:
                tar.add(checkout, "checkout", filter=_anonymous)
        except (GitFailed, OSError) as error:
            raise MeasureError(
                f"cannot check out {revision}: {error}",
                "Check that the repository is where it was, and that the disk has room. "
                "A snapshot of the working tree is kept for a month.",
            ) from None
        yield packed


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.mtime, member.uid, member.gid, member.uname, member.gname = _FILE_TIME, 0, 0, "", ""
    return member
