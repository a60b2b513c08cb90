"""The host's cache of builds and environments.

Each is made in a folder with a random name of fixed length, where it stays. Only once it is whole
does an entry point to it, so neither a kill nor a second builder can put half of one to use.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from benchctl_worker.agent import server

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

HOUR, DAY = 3600, 24 * 3600
KEEP_UNUSED, MOST_BYTES = 14 * DAY, 10 << 30

_unfinished: set[Path] = set()


class Shelf:
    """One place in the cache, named by all that its content depends on."""

    def __init__(self, cache: str, *depends_on: object) -> None:
        self._home = Path(os.path.realpath(cache), "builds")
        key = hashlib.sha256(json.dumps(depends_on, sort_keys=True).encode()).hexdigest()[:32]
        self._entry = self._home / f"{key}.json"

    def find(self) -> Any:
        """What `publish` was given, or None."""
        try:
            entry = json.loads(self._entry.read_bytes())
            os.utime(self._home / entry["folder"])
        except (OSError, ValueError, KeyError):
            with suppress(OSError):
                self._entry.unlink()
            return None
        return entry["facts"]

    @contextmanager
    def workplace(self) -> Iterator[Path]:
        """An empty folder, which is deleted again unless it is published."""
        prune(self._home)
        folder = self._home / os.urandom(6).hex()
        folder.mkdir(parents=True)
        _unfinished.add(folder)
        try:
            yield folder
        finally:
            if folder in _unfinished:
                _delete(folder)

    def publish(self, folder: Path, facts: object) -> Any:
        """Returns the facts of the one to use: another builder may have been quicker."""
        if earlier := self.find():
            return earlier
        draft = folder / "entry.json"
        draft.write_text(json.dumps({"folder": folder.name, "size": _size(folder), "facts": facts}))
        _unfinished.discard(folder)
        draft.replace(self._entry)
        return facts


def prune(home: Path) -> None:
    """Deletes what is old, then the least recently used until the rest fits. An hour is spared."""
    sizes = {}
    for path in home.glob("*.json"):
        with suppress(OSError, ValueError, KeyError):
            entry = json.loads(path.read_bytes())
            sizes[home / entry["folder"]] = entry["size"], path
    total = 0
    for age, folder in sorted((_age(path), path) for path in home.glob("*") if not path.suffix):
        size, entry = sizes.get(folder, (0, None))
        total += size
        if age > (KEEP_UNUSED if entry else DAY) or (entry and total > MOST_BYTES and age > HOUR):
            with suppress(OSError):
                if entry:
                    entry.unlink()
                _delete(folder)


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except OSError:
        return 0.0


def _size(folder: Path) -> int:
    walked = os.walk(folder)
    return sum(
        os.lstat(os.path.join(at, name)).st_size for at, _, names in walked for name in names
    )


def _delete(path: Path) -> None:
    _unfinished.discard(path)
    if path.is_file():
        path.unlink()
    shutil.rmtree(path, ignore_errors=True)


def _delete_unfinished() -> None:
    for folder in list(_unfinished):
        _delete(folder)


server.at_end.append(_delete_unfinished)
