"""Which commit a run measured."""

import subprocess
from pathlib import Path

from benchctl.model.results import Git


def describe_checkout(folder: Path) -> Git:
    """Of the repository that holds the spec, or else of the one that the user is in."""
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "-uno"]
    for place in (folder, Path()):
        try:
            done = subprocess.run(command, cwd=place, capture_output=True, timeout=20, check=True)
        except (OSError, subprocess.SubprocessError):
            continue
        lines = done.stdout.decode(errors="replace").splitlines()
        commit = next((line.split()[2] for line in lines if line.startswith("# branch.oid")), None)
        dirty = any(not line.startswith("#") for line in lines)
        return Git(commit=None if commit == "(initial)" else commit, dirty=dirty)
    return Git()
