"""Temporary files that are named after their process, so that a later one can clear them away."""

from __future__ import annotations

import os
import re
import shutil
import socket
import sys
import tempfile
import time
from binascii import crc32
from contextlib import suppress
from pathlib import Path

OWNER = re.compile(r"pid(\d{1,9})on([0-9a-f]{8})")
DAY = 24 * 3600


def owner_tag() -> str:
    """For the name of a file or folder that this process will delete, unless it is killed."""
    return f"pid{os.getpid()}on{_machine()}"


def clear_abandoned(folder: Path, pattern: str, seconds: float = DAY) -> None:
    """Deletes the matches whose process has gone, or if that cannot be told, is so old."""
    with suppress(OSError):
        for path in folder.glob(pattern):
            with suppress(OSError):
                if _is_abandoned(path, seconds):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def temporary_folder(
    parent: Path | None = None, prefix: str = "benchctl-"
) -> tempfile.TemporaryDirectory[str]:
    """A temporary folder, made after those that killed processes left there are cleared away."""
    clear_abandoned(parent or Path(tempfile.gettempdir()), f"{prefix}pid*on*")
    return tempfile.TemporaryDirectory(prefix=f"{prefix}{owner_tag()}-", dir=parent)


def _is_abandoned(path: Path, seconds: float) -> bool:
    owner, status = OWNER.search(path.name), path.lstat()
    if sys.platform != "win32":  # where os.kill would end the process
        if status.st_uid != os.getuid():
            return False
        if owner and owner[2] == _machine():
            try:
                os.kill(int(owner[1]), 0)
            except ProcessLookupError:
                return True
            return False
    return time.time() - status.st_mtime > seconds


def _machine() -> str:
    """Tells apart those that share a disk but not their process ids, as containers do."""
    name = socket.gethostname()
    with suppress(OSError):
        name += os.readlink("/proc/self/ns/pid")
    return f"{crc32(name.encode(errors='replace')):08x}"
