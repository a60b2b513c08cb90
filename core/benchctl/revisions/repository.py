"""Questions to git: what a name means, and how commits are related."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchctl.errors import UsageError, did_you_mean
from benchctl.installing import quote
from benchctl.model.results import Git
from benchctl.model.revisions import Revision
from benchctl.text import last_lines, one_line

#: A git hook that runs benchctl has these set, for its own repository and index.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_SETTINGS = ("core.fsmonitor=false", "log.showSignature=false", "i18n.logOutputEncoding=UTF-8")


class GitFailed(UsageError):
    """git refused a command, or could not be run."""


def git(
    folder: Path, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None
) -> str:
    """What a git command prints, less its last line break."""
    inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        done = subprocess.run(
            ["git", *settings, *arguments],
            cwd=folder,
            env={**inherited, "GIT_OPTIONAL_LOCKS": "0", **(env or {})},
            input=os.fsencode(stdin),
            capture_output=True,
        )
    except (OSError, ValueError) as error:
        raise GitFailed(f"cannot run git in {folder}: {error}", "Install git.") from None
    if done.returncode:
        raise GitFailed(f"git says: {last_lines(done.stderr.decode(errors='replace'))}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def describe_checkout(folder: Path) -> Git:
    """Of the repository that holds the spec, or else of the one that the user is in."""
    for place in (folder, Path()):
        try:
            lines = git(place, "status", "--porcelain=v2", "--branch", "-uno").splitlines()
        except GitFailed:
            continue
        commit = next((line.split()[2] for line in lines if line.startswith("# branch.oid")), None)
        dirty = any(not line.startswith("#") for line in lines)
        return Git(commit=None if commit == "(initial)" else commit, dirty=dirty)
    return Git()


@dataclass(frozen=True)
class Repository:
    """A git repository with a working tree."""

    root: Path

    @classmethod
    def holding(cls, folder: Path) -> "Repository":
        """The one that holds a spec's folder, or else the one that the user is in."""
        for place in (folder, Path()):
            try:
                return cls(Path(git(place, "rev-parse", "--show-toplevel")))
            except GitFailed as error:
                refusal = error
        raise GitFailed(
            f"revisions need a git repository, and none was found at {folder}; {refusal.message}",
            refusal.remedy or "Keep the spec in the repository of the project that it measures.",
        )

    def ask(self, *arguments: str, stdin: str = "") -> str | None:
        """What git prints, or None if it refuses."""
        try:
            return git(self.root, *arguments, stdin=stdin)
        except GitFailed:
            return None

    def resolve(self, name: str) -> str:
        """The full id of the commit that a branch, tag or expression names."""
        commit = self._commit(name)
        if commit is None:
            raise self._unknown(name)
        return commit

    def merge_base(self, name: str) -> str:
        """Where the checked-out commit branched off the named one."""
        if base := self.ask("merge-base", self.resolve(name), self.resolve("HEAD")):
            return base
        if self._is_shallow():
            raise self._too_shallow(f"where HEAD branched off {name}")
        raise UsageError(
            f"HEAD and {name} have no commit in common",
            "To compare the two as they are, add --revision HEAD.",
        )

    def first_parents(self, span: str) -> list[str]:
        """The commits of `A..B` along first parents, oldest first, after the oldest's parent."""
        first, dots, last = span.partition("..")
        if not (dots and first) or last.startswith("."):
            raise UsageError(f"'{span}' is not a range of commits", "Write it as in v1.0..main.")
        older, newer = self.resolve(first), self.resolve(last or "HEAD")
        listed = git(self.root, "rev-list", "--first-parent", "--reverse", f"{older}..{newer}")
        if not (commits := listed.split()):
            swapped = f"Put the older end first: {last or 'HEAD'}..{first}"
            raise UsageError(
                f"{span} holds no commits", "Its ends are the same." if older == newer else swapped
            )
        if parent := self._commit(f"{commits[0]}^"):
            return [parent, *commits]
        if self._is_shallow():
            raise self._too_shallow(f"all the commits of {span}")
        raise UsageError(f"the ends of {span} have no commit in common", "Name two of one branch.")

    def describe(self, commits: Sequence[str]) -> list[Revision]:
        layout = "--format=%H%x00%s%x00%an%x00%cI"
        log = git(self.root, "log", "--no-walk=unsorted", "--stdin", layout, stdin=_lines(commits))
        found = {}
        for line in log.split("\n"):
            commit, subject, author, date = map(one_line, line.split("\0"))
            found[commit] = Revision(commit=commit, subject=subject, author=author, date=date)
        return [found[commit] for commit in commits]

    def count(self, span: str) -> int | None:
        """The commits of `A..B`, or up to `B`, along first parents. None if one is not here."""
        counted = self.ask("rev-list", "--count", "--first-parent", "--end-of-options", span, "--")
        return None if counted is None else int(counted)

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", "--end-of-options", older, newer) is not None

    def newest_first(self, commits: Sequence[str], most: int) -> list[str]:
        """Those commits that are here, and their ancestors; never a parent before its child."""
        options = "--topo-order", "--ignore-missing", f"--max-count={most}", "--stdin"
        return (self.ask("rev-list", *options, stdin=_lines(commits)) or "").split()

    def version(self, commit: str) -> str:
        """That of the nearest tag, for build tools that would otherwise ask git."""
        tag = self.ask("describe", "--tags", "--abbrev=0", commit) or ""
        found = re.search(r"\d+(\.\d+)+", tag)
        return found[0] if found else "0.0.0"

    def _commit(self, name: str) -> str | None:
        # In two steps, since a suffix would become part of a search such as `:/message`.
        found = self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", name)
        if not found or not found.isalnum():
            return None
        return self.ask("rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")

    def _is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def _too_shallow(self, lacking: str, *fetched: str) -> UsageError:
        return UsageError(
            f"this clone is shallow, and does not have {lacking}",
            f"Run: {quote('git', 'fetch', '--unshallow', *fetched)}\n"
            "With actions/checkout, set fetch-depth: 0.",
        )

    def _unknown(self, name: str) -> UsageError:
        if self._commit("HEAD") is None:
            return UsageError(f"the repository {self.root} has no commits", "Commit something.")
        unknown = f"there is no revision '{one_line(name)}' in {self.root}"
        remotes = (self.ask("remote") or "").split()
        for remote in remotes:
            if self._commit(f"{remote}/{name}"):
                return UsageError(unknown, f"Did you mean '{remote}/{name}'?")
        fetched = _how_to_fetch(name, remotes)
        if self._is_shallow():
            return self._too_shallow(one_line(name), *fetched)
        known = (self.ask("for-each-ref", "--format=%(refname:short)") or "").split()
        remedy = did_you_mean(name, known, most_listed=10)
        if fetched:
            remedy += f" If it is not fetched yet, run: {quote('git', 'fetch', *fetched)}"
        return UsageError(unknown, remedy.strip() or "`git log --oneline` lists the commits.")


def _how_to_fetch(name: str, remotes: list[str]) -> list[str]:
    """The arguments of `git fetch` after which the name would be known."""
    ref = re.split(r"[~^@]", name)[0]
    if not remotes or not re.fullmatch(r"\w[\w./+-]*", ref):
        return []
    remote, _, branch = ref.partition("/")
    if remote in remotes and branch:
        return [remote, f"{branch}:refs/remotes/{ref}"]
    remote = "origin" if "origin" in remotes else remotes[0]
    if ref == "HEAD" or re.fullmatch(r"[0-9a-f]{7,39}", ref):
        return [remote]
    if re.fullmatch(r"[0-9a-f]{40,64}", ref):
        return [remote, ref]
    return ["--tags", remote] if re.match(r"v?\d+\.\d", ref) else [remote, f"{ref}:{ref}"]


def _lines(items: Sequence[str]) -> str:
    return "".join(f"{item}\n" for item in items)
