"""The store: a folder of runs."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from benchctl.cache import cache_folder
from benchctl.errors import UsageError
from benchctl.store import files
from benchctl.store.run import Run

if TYPE_CHECKING:
    from benchctl.history.model import RunEntry

__all__ = ["Run", "Store", "as_store", "forget_old_one_liners", "one_line_store"]

#: Of the runs of `benchctl time` that were given no store, so many are kept.
MOST_ONE_LINERS = 100


class Store:
    """A folder of runs."""

    def __init__(self, folder: str | Path | None = None) -> None:
        """By default, the folder that `BENCHCTL_STORE` names, or `.benchctl`."""
        self.folder = Path(folder or os.environ.get("BENCHCTL_STORE") or ".benchctl")
        self.runs = self.folder / "runs"

    def __repr__(self) -> str:
        return f"Store({str(self.folder)!r})"

    def ids(self) -> list[str]:
        """In the order in which the runs were stored."""
        try:
            return sorted(name for name in os.listdir(self.runs) if name[0] != ".")
        except FileNotFoundError:
            return []
        except OSError as error:
            raise UsageError(
                f"cannot read the store {self.folder}: {error.strerror}",
                "Name a store's folder with --store DIR.",
            ) from error

    def open(self, reference: "str | Path | RunEntry" = "latest") -> Run:
        """By id, unique prefix, `latest`, `latest~N`, folder or entry.

        `time` and `time~N` are the latest runs of `benchctl time`, which need not be in this store.
        """
        text = str(reference if isinstance(reference, str | os.PathLike) else reference.id)
        if back := re.fullmatch(r"latest(?:~(\d{1,9}))?", text):
            ids, steps = self.ids(), int(back[1] or 0)
            if steps >= len(ids):
                raise UsageError(
                    f"there is no run {text}: the store {self.folder} holds {len(ids)}",
                    "Make one with `benchctl run SPEC`, or name another store with --store DIR. "
                    "The last run of `benchctl time` is called `time`.",
                )
            return Run(self.runs / ids[-1 - steps])
        for folder in (self.runs / text, Path(text)):
            if os.path.isfile(folder / "run.json"):
                return Run(folder)
        if back := re.fullmatch(r"time(?:~(\d{1,9}))?", text):
            return self._one_liner(text, int(back[1] or 0))
        matches = [name for name in self.ids() if text and name.startswith(text)]
        if len(matches) == 1:
            return Run(self.runs / matches[0])
        if matches:
            some = ", ".join(matches[-3:])
            raise UsageError(f"{len(matches)} runs start with {text}", f"Type more of it: {some}")
        if re.match(r"\d{8}-\d", text) and (other := one_line_store()).runs != self.runs:
            return other.open(text)
        raise UsageError(f"there is no run {text}", "`benchctl list runs` shows them.")

    def _one_liner(self, text: str, steps: int) -> Run:
        folders = {name: at.runs / name for at in (one_line_store(), self) for name in at.ids()}
        found = 0
        for name in sorted(folders, reverse=True):
            with suppress(UsageError):  # a damaged run hides no other
                run = Run(folders[name])
                if run.plan.is_one_line:
                    found += 1
                if found > steps:
                    return run
        raise UsageError(
            f"there is no run {text}: {found} of `benchctl time` are stored",
            "Make one with `benchctl time COMMAND...`, or name its store with --store DIR.",
        )


def one_line_store() -> Store:
    """Where `benchctl time` keeps its runs, unless it is given a store."""
    return Store(cache_folder() / "time")


def forget_old_one_liners() -> None:
    store = one_line_store()
    for name in store.ids()[:-MOST_ONE_LINERS]:
        if not files.is_held(store.runs / name / "lock"):
            shutil.rmtree(store.runs / name, ignore_errors=True)


def as_store(store: Store | str | Path | None) -> Store:
    return store if isinstance(store, Store) else Store(store)
