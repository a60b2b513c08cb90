"""The output folder. benchctl lists the files it puts there, and never deletes any other."""

import contextlib
import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchctl import UsageError

MANIFEST = ".benchctl-site"


def check_usable(folder: Path) -> None:
    if not folder.exists() or (folder / MANIFEST).is_file():
        return
    if not folder.is_dir() or any(folder.iterdir()):
        raise UsageError(
            f"{folder} exists, and is not a site that benchctl made",
            "Give -o a new or empty folder.",
        )


@contextlib.contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty folder to build in. If the build succeeds, its files replace the earlier site's."""
    check_usable(folder)
    folder.mkdir(parents=True, exist_ok=True)
    manifest = folder / MANIFEST
    manifest.touch()
    with tempfile.TemporaryDirectory(prefix=".building-", dir=folder) as name:
        staging = Path(name).resolve()
        yield staging
        new = _files(staging)
        old = set(manifest.read_text("utf-8", "replace").splitlines()) & _files(folder)
        # Listed first, so that an interrupted move leaves no file unaccounted for.
        manifest.write_text("\n".join(sorted(old | new)), "utf-8")
        for file in old:
            _delete(folder / file)
        for inner, _, names in os.walk(staging):
            # Even an empty one: git knows a repository by its folders.
            place = folder / Path(inner).relative_to(staging)
            place.mkdir(exist_ok=True)
            for file in names:
                Path(inner, file).replace(place / file)
        manifest.write_text("\n".join(sorted(new)), "utf-8")


def _files(folder: Path) -> set[str]:
    return {
        Path(inner, name).relative_to(folder).as_posix()
        for inner, _, names in os.walk(folder)
        for name in names
    }


def _delete(file: Path) -> None:
    try:
        file.unlink()
    except PermissionError:
        # Windows will not delete git's read-only objects.
        file.chmod(stat.S_IWRITE)
        file.unlink()
    with contextlib.suppress(OSError):
        os.removedirs(file.parent)  # stops at the site's folder, which holds the manifest
