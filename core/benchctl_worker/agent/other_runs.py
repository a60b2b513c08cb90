"""Notices other runs that measure on this machine meanwhile, whoever's they are.

An agent has a locked file in a shared folder for each worker in a trial. One that arrives
touches the files that it finds there, so that both sides learn of even the shortest overlap.
"""

from __future__ import annotations

import os
import sys
from contextlib import suppress

SUFFIX = ".run"


class Presence:
    """Says that a run is measuring here. Where the folder cannot be used, nothing is noticed."""

    def __init__(self, run: str) -> None:
        temporary = os.environ.get("TEMP", "") if sys.platform == "win32" else "/tmp"
        usual = os.path.join(temporary, "benchctl-measuring")
        self._folder = os.environ.get("BENCHCTL_MEASURING") or usual
        self._path = os.path.join(self._folder, f"{run}-{os.urandom(4).hex()}{SUFFIX}")
        self._file: int | None = None
        self._met = False
        with suppress(OSError):
            self._announce()
            for name in os.listdir(self._folder):
                if name.endswith(SUFFIX) and not name.startswith(f"{run}-"):
                    self._met |= _greet(os.path.join(self._folder, name))

    def leave(self) -> bool:
        """Whether another run has measured since this was made."""
        if self._file is not None:
            self._met |= os.fstat(self._file).st_mtime > 0
            os.close(self._file)
            with suppress(OSError):
                os.unlink(self._path)
        return self._met

    def _announce(self) -> None:
        with suppress(FileExistsError):
            os.mkdir(self._folder)
            os.chmod(self._folder, 0o1777)
        if os.path.islink(self._folder):
            raise PermissionError("another user may have made that link")
        file = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            if sys.platform == "win32":
                os.utime(self._path, (0, 0))
            else:
                import fcntl

                os.utime(file, (0, 0))
                os.fchmod(file, 0o666)
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            os.close(file)
            raise
        self._file = file


def _greet(path: str) -> bool:
    """Touches the file of a trial that goes on, or deletes the one that a killed agent left."""
    with suppress(OSError):
        if sys.platform == "win32":
            try:
                os.unlink(path)
            except PermissionError:  # it is open
                os.utime(path)
                return True
        else:
            import fcntl

            file = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                os.unlink(path)
            except BlockingIOError:
                os.utime(file)
                return True
            finally:
                os.close(file)
    return False
