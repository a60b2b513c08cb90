"""Writing files so that a kill never leaves half of one, and knowing who is writing."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from benchctl.errors import StoreError
from benchctl_worker.abandoned import owner_tag


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"cannot write {path}: {error.strerror or error}",
            "Make room or allow writing there, or choose another store with --store DIR.",
        ) from error


def write_atomically(
    path: Path, data: bytes, *, durable: bool = False, private: bool = False
) -> None:
    draft = path.with_name(f".{path.name}.{owner_tag()}.part")
    with writing(path):
        try:
            if private:
                draft.touch(0o600)
            with draft.open("wb") as file:
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(path)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise


def acquire(path: Path) -> IO[bytes] | None:
    """Locks the file until it is closed or this process dies. None if another holds it."""
    with writing(path):
        file = path.open("ab")
    for _ in range(20):  # `is_held` takes the lock too, for an instant
        if _try_lock(file, shared=False):
            return file
        time.sleep(0.01)
    file.close()
    return None


def is_held(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return not _try_lock(file, shared=True)
    except OSError:
        return False


def _try_lock(file: IO[bytes], *, shared: bool) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:
        return True  # a file system without locks
    return True
