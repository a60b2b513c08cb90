"""The first code on a host: it puts this package into the host's cache and starts the agent.

The controller sends this file through stdin, followed by a call of `boot` or `start`. Any
Python 3 must be able to parse it, so that an old one can be told that it is too old.
"""

import errno
import os
import sys


def boot(digest: str, bundle: str) -> None:
    if tuple(sys.version_info) < (3, 9):
        _refuse("old-python", sys.version.split()[0])
    try:
        cache = private_cache()
        parent = os.path.join(cache, "worker", digest)
        if not os.path.isdir(parent):
            _unpack(bundle, parent)
    except OSError as error:
        _refuse("disk-full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "cache", str(error))
    start(parent, cache)


def start(parent: str, cache: str, spares: int = 0, ahead: str = "") -> None:
    sys.path.insert(0, parent)
    import benchctl_worker  # noqa: F401

    del sys.path[0]
    from benchctl_worker.agent.server import serve

    serve(cache, spares, ahead)


def private_cache() -> str:
    """A folder that only this user can write, since code is run from it."""
    chosen = os.environ.get("BENCHCTL_CACHE")
    if chosen:
        return _claim(os.path.abspath(chosen))
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    base = base or os.path.join(os.path.expanduser("~"), ".cache")
    try:
        if os.path.isabs(base):
            return _claim(os.path.join(base, "benchctl", "host"))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
    # Containers often run without a home, or with a read-only one.
    import tempfile

    user = os.getuid() if hasattr(os, "getuid") else ""
    return _claim(os.path.join(tempfile.gettempdir(), "benchctl-" + str(user)))


def _claim(folder: str) -> str:
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if hasattr(os, "getuid"):
        owners = {os.lstat(folder).st_uid, os.stat(folder).st_uid}
        if owners != {os.getuid()} or os.stat(folder).st_mode & 0o022:
            raise PermissionError(folder + " can be written by another user")
    if not os.access(folder, os.W_OK):
        raise PermissionError(folder + " cannot be written")
    return folder


def _unpack(bundle: str, parent: str) -> None:
    import base64
    import io
    import shutil
    import tempfile
    import zipfile

    os.makedirs(os.path.dirname(parent), exist_ok=True)
    staging = tempfile.mkdtemp(prefix="partial-", dir=os.path.dirname(parent))
    try:
        zipfile.ZipFile(io.BytesIO(base64.b64decode(bundle))).extractall(staging)
        os.rename(staging, parent)
    except OSError:
        shutil.rmtree(staging, ignore_errors=True)
        # Nodes that share a home may all have been unpacking it.
        if not os.path.isdir(parent):
            raise


def _refuse(code: str, detail: str) -> None:
    sys.exit("\nbenchctl-agent " + code + ": " + detail)
