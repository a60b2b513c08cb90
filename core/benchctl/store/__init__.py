"""The store: a folder of runs."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from benchctl.errors import UsageError
from benchctl.store.run import Run

if TYPE_CHECKING:
    from benchctl.history.model import RunEntry

__all__ = ["Run", "Store", "as_store"]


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
        """By id, unique prefix, `latest`, `latest~N`, folder or entry."""
        text = str(reference if isinstance(reference, str | os.PathLike) else reference.id)
        if back := re.fullmatch(r"latest(?:~(\d{1,9}))?", text):
            ids, steps = self.ids(), int(back[1] or 0)
            if steps >= len(ids):
                raise UsageError(
                    f"there is no run {text}: the store {self.folder} holds {len(ids)}",
                    "Make one with `benchctl run SPEC`, or name another store with --store DIR.",
                )
            return Run(self.runs / ids[-1 - steps])
        for folder in (self.runs / text, Path(text)):
            if os.path.isfile(folder / "run.json"):
                return Run(folder)
        matches = [name for name in self.ids() if text and name.startswith(text)]
        if len(matches) == 1:
            return Run(self.runs / matches[0])
        if matches:
            some = ", ".join(matches[-3:])
            raise UsageError(f"{len(matches)} runs start with {text}", f"Type more of it: {some}")
        raise UsageError(f"there is no run {text}", "`benchctl list runs` shows them.")


def as_store(store: Store | str | Path | None) -> Store:
    return store if isinstance(store, Store) else Store(store)
