"""Writes a run's folder. A run has one writer at a time."""

from __future__ import annotations

import os
import re
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from benchctl.errors import UsageError
from benchctl.model.masked_plans import dump_secrets, mask_plan, secrets_of
from benchctl.model.plan import Plan
from benchctl.model.record import CaseKey, RunRecord
from benchctl.model.results import Git, Result
from benchctl.store import Store, files
from benchctl.store.run import SECRETS, Run
from benchctl.version import VERSION
from benchctl_worker.abandoned import clear_abandoned, owner_tag

if TYPE_CHECKING:
    from benchctl.model.trials import TrialData

#: A killed run is among this many of the newest when the next one starts.
RECENT_RUNS = 20
#: No draft takes this many seconds to write.
DRAFT_SECONDS = 60


class Writer:
    """A run's folder, open for writing. It holds the run's lock until `release`."""

    def __init__(self, folder: Path) -> None:
        lock = files.acquire(folder / "lock")
        if lock is None:
            raise UsageError(
                f"the run {folder.name} is still running", "Wait for it, or stop it first."
            )
        self._lock, self.folder = lock, folder
        # Read under the lock, since another writer may only just have finished.
        self.record = Run(folder).record

    @classmethod
    def create(
        cls,
        store: Store,
        plan: Plan,
        *,
        label: str | None = None,
        date: datetime | None = None,
        git: Git | None = None,
        source: str | None = None,
    ) -> Writer:
        """A new run, which appears in the store whole or not at all."""
        plan, now = mask_plan(plan, [label]), datetime.now(UTC)
        # The suffix starts with the fraction of the second, so that ids sort by time.
        name = f"{now:%Y%m%d-%H%M%S}-{now.microsecond >> 4:04x}{os.urandom(1).hex()}"
        record = RunRecord(
            id=name,
            label=secrets_of(plan).hide(label),
            date=(date or now).astimezone(UTC).isoformat(timespec="seconds"),
            benchctl=VERSION,
            source=source,
            git=git or Git(),
            plan=plan,
        )
        for text in (plan.spec_path, *plan.plugins, plan.command, label):
            _require_unicode(text or "")
        _clear_leftovers(store)
        draft = store.runs / f".{name}.{owner_tag()}"
        try:
            with files.writing(store.folder):
                draft.mkdir(parents=True)
                if plan.spec_text is not None:
                    (draft / "spec.yaml").write_bytes(plan.spec_text.encode())
                _save_record(draft, record, durable=True)
                files.patiently(lambda: draft.rename(store.runs / name))
        except BaseException:
            shutil.rmtree(draft, ignore_errors=True)
            raise
        return cls(store.runs / name)

    def release(self) -> None:
        self._lock.close()

    def save_record(self, *, durable: bool = False) -> None:
        _save_record(self.folder, self.record, durable)

    def save_result(self, result: Result) -> None:
        files.write_atomically(self.folder / "result.json", result.model_dump_json().encode())

    def save_trial(self, key: CaseKey, trial: TrialData) -> None:
        from benchctl.store.trial_file import encode_trial

        arms = list(self.record.plan.benchmarks[key[0]].cases[key[1]].params)
        name = f"b{key[0]}-c{key[1]}-r{trial.header.repeat}-a{arms.index(trial.header.arm)}.npz"
        with files.writing(self.folder):
            (self.folder / "trials").mkdir(exist_ok=True)  # git does not copy an empty folder
        files.write_atomically(self.folder / "trials" / name, encode_trial(trial))

    def discard_repeat(self, key: CaseKey, repeat: int) -> None:
        """Removes a half-finished repeat, whose trials must not be paired with later ones."""
        with files.writing(self.folder):
            for path in (self.folder / "trials").glob(f"b{key[0]}-c{key[1]}-r{repeat}-a*.npz"):
                path.unlink()

    def discard_drafts(self) -> None:
        """Removes the files that a killed writer had only begun."""
        for folder in (self.folder, self.folder / "trials"):
            for path in folder.glob(".*.part"):
                with suppress(OSError):
                    path.unlink()

    def discard_result(self) -> None:
        with files.writing(self.folder):
            (self.folder / "result.json").unlink(missing_ok=True)

    def append_log(self, source: str, text: str) -> None:
        path = self.folder / "logs" / f"{re.sub(r'[^A-Za-z0-9_-]', '_', source)[:40]}.log"
        with files.writing(path):
            path.parent.mkdir(exist_ok=True)
            with path.open("a", encoding="utf-8", errors="replace") as file:
                file.write(text)


def _clear_leftovers(store: Store) -> None:
    """Deletes the drafts of runs and of files that killed processes left."""
    clear_abandoned(store.runs, ".[0-9]*-[0-9]*-*", DRAFT_SECONDS)
    with suppress(UsageError):  # writing there will say what is wrong
        for name in store.ids()[-RECENT_RUNS:]:
            for pattern in (".*.part", "trials/.*.part"):
                clear_abandoned(store.runs / name, pattern, DRAFT_SECONDS)


def _save_record(folder: Path, record: RunRecord, durable: bool) -> None:
    # An import is never resumed. A run of 0.1.0 gets the file before its run.json is masked.
    if record.plan.masked and not record.source and not (folder / SECRETS).exists():
        data = dump_secrets(record.plan)
        files.write_atomically(folder / SECRETS, data, durable=True, private=True)
    text = record.model_dump_json(indent=1)
    files.write_atomically(folder / "run.json", text.encode(), durable=durable)


def _require_unicode(text: str) -> None:
    """Linux allows any bytes in a path or an argument, and JSON does not."""
    if (shown := text.encode(errors="replace").decode()) != text:
        raise UsageError(f"cannot store {shown}: it is not UTF-8", "Rename it, or type it again.")
