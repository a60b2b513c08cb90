"""The store: a folder of runs."""

import os
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

from benchctl.errors import UsageError
from benchctl.plan import Plan
from benchctl.results import Git
from benchctl.store import files
from benchctl.store.record import Record
from benchctl.store.run import Run
from benchctl.version import VERSION

__all__ = ["Run", "Store"]


class Store:
    def __init__(self, folder: str | Path | None = None) -> None:
        """By default, the folder that `BENCHCTL_STORE` names, or `.benchctl`."""
        self.folder = Path(folder or os.environ.get("BENCHCTL_STORE") or ".benchctl")
        self.runs = self.folder / "runs"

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

    def open(self, reference: str | Path = "latest") -> Run:
        """By id, unique prefix, `latest`, `latest~N` or folder."""
        text = str(reference)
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

    def create(
        self,
        plan: Plan,
        *,
        label: str | None = None,
        date: datetime | None = None,
        git: Git | None = None,
        source: str | None = None,
    ) -> Run:
        """A new run, claimed by the caller. It appears in the store whole or not at all."""
        now = datetime.now(UTC)
        # The suffix starts with the fraction of the second, so that ids sort by time.
        name = f"{now:%Y%m%d-%H%M%S}-{now.microsecond >> 4:04x}{os.urandom(1).hex()}"
        run = Run(self.runs / f".{name}")
        run.record = Record(
            id=name,
            label=label,
            date=(date or now).astimezone(UTC).isoformat(timespec="seconds"),
            benchctl=VERSION,
            source=source,
            git=git or Git(),
            plan=plan,
        )
        for text in (plan.spec_path, *plan.plugins, plan.command, label):
            _require_unicode(text or "")
        try:
            with files.writing(self.folder):
                run.folder.mkdir(parents=True)
                if plan.spec_text is not None:
                    (run.folder / "spec.yaml").write_bytes(plan.spec_text.encode())
                run.save_record(durable=True)
                run.folder = run.folder.rename(self.runs / name)
        except BaseException:
            shutil.rmtree(run.folder, ignore_errors=True)
            raise
        run.claim()
        return run


def _require_unicode(text: str) -> None:
    """Linux allows any bytes in a path or an argument, and JSON does not."""
    if (shown := text.encode(errors="replace").decode()) != text:
        raise UsageError(f"cannot store {shown}: it is not UTF-8", "Rename it, or type it again.")
