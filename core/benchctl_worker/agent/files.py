"""Files from the controller, kept in the host's cache under the hash of their content."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from benchctl_worker.abandoned import clear_abandoned, owner_tag
from benchctl_worker.agent import server
from benchctl_worker.tracebacks import HARNESS

#: The file that a venv gets once it is whole.
VENV_READY = "benchctl.json"
_KEEP_UNUSED = 30 * 24 * 3600


def area(name: str) -> Path:
    folder = Path(server.cache, name)
    folder.mkdir(exist_ok=True)
    return folder


def data_folder() -> str:
    """Where measuring modules keep what they build."""
    return str(area("data"))


def room() -> tuple[str, int]:
    """The cache's folder, and the bytes that are free there."""
    return server.cache, shutil.disk_usage(server.cache).free


def missing(digests: list[str]) -> list[str]:
    contents = area("contents")
    return [digest for digest in digests if not _touch(contents / digest)]


def receive(pieces: list[tuple[str, int, bool]], payload: bytes) -> None:
    """Each piece is a file's hash, its share of the payload, and whether it ends the file."""
    start = 0
    for digest, size, last in pieces:
        partial = scratch() / digest
        try:
            with partial.open("ab") as file:
                file.write(payload[start : start + size])
            if last:
                _store(partial, digest)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise
        start += size


def check_out(files: dict[str, tuple[str, bool]], inside: str, keep_as: str | None) -> str:
    """Lays out files, each given as its hash and whether it is a program; returns `inside` them.

    Without a name to keep it under, the copy lasts as long as the agent. What a benchmark
    writes into it can then never reach a later run.
    """
    kept = area("modules") / keep_as if keep_as else None
    if kept and _touch(kept):
        return str(kept / inside)
    root, contents = Path(tempfile.mkdtemp(dir=scratch())), area("contents")
    for name, (digest, executable) in files.items():
        path = root / name
        if not digest:
            path.mkdir(parents=True, exist_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(contents / digest, path)
        path.chmod(0o755 if executable else 0o644)
    if kept:
        try:
            root.rename(kept)
        except OSError:
            # Nodes that share a home may all have been laying it out.
            if not kept.is_dir():
                raise
    return str((kept or root) / inside)


def locate(digest: str) -> str:
    """Where a file that was received lies. It must only be read."""
    return str(area("contents") / digest)


@cache
def scratch() -> Path:
    folder = tempfile.mkdtemp(prefix=f"{owner_tag()}-", dir=area("scratch"))
    server.at_end.append(lambda: shutil.rmtree(folder, ignore_errors=True))
    return Path(folder)


def prune() -> None:
    """Deletes what killed agents left, and what has not been used for a month."""
    cache = Path(server.cache)
    _touch(Path(HARNESS).parent)
    clear_abandoned(cache, "scratch/*", _KEEP_UNUSED)
    clear_abandoned(cache, "worker/partial-*")
    for pattern in ("contents/*", "modules/*", "worker/*", "venvs/*/*"):
        for path in cache.glob(pattern):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _KEEP_UNUSED:
                    # Moved first, so that no run finds half of it.
                    doomed = path.rename(scratch() / os.urandom(8).hex())
                    shutil.rmtree(doomed) if doomed.is_dir() else doomed.unlink()
    for venv in cache.glob("venvs/*/*"):
        if not (venv / VENV_READY).exists():
            clear_abandoned(venv.parent, venv.name)


def _store(partial: Path, digest: str) -> None:
    found = hashlib.sha256()
    with partial.open("rb+") as file:
        while block := file.read(1 << 20):
            found.update(block)
        # A Pi is often switched off at the wall.
        os.fsync(file.fileno())
    if found.hexdigest() != digest:
        raise server.Refusal("a file changed while it was being sent")
    partial.replace(area("contents") / digest)


def _touch(path: Path) -> bool:
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    return True
