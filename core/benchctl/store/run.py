"""One run's folder, which is self-contained and can be copied to another store."""

from __future__ import annotations

import json
import logging
import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING

from benchctl.errors import UsageError
from benchctl.model import FORMAT
from benchctl.results import Caveat, Result, Row, Status
from benchctl.store import files
from benchctl.store.record import Record

if TYPE_CHECKING:
    from benchctl.registry import Registry
    from benchctl.trials import Series, TrialData

#: The positions of a benchmark in the plan, and of a case in the benchmark.
CaseKey = tuple[int, int]
TRIAL_NAME = re.compile(r"b(\d+)-c(\d+)-r\d+-a\d+\.npz")

log = logging.getLogger("benchctl")


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock: IO[bytes] | None = None
        self._damaged: set[Path] = set()
        self._last_read: tuple[CaseKey, list[TrialData]] | None = None

    @cached_property
    def record(self) -> Record:
        """Raises UsageError if the run is damaged, or comes from a later benchctl."""
        try:
            document = json.loads((self.folder / "run.json").read_bytes())
            if document["format"] > FORMAT:
                raise UsageError(
                    f"the run {self.folder.name} has format {document['format']}, "
                    f"and this benchctl reads up to {FORMAT}",
                    "Upgrade benchctl to open it.",
                )
            return Record.model_validate(document)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UsageError(
                f"the run {self.folder.name} is damaged: its run.json cannot be read",
                f"Restore {self.folder} from a copy, or delete it.",
            ) from error

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def status(self) -> Status:
        if self.record.status == "running" and not files.is_held(self.folder / "lock"):
            del self.record  # it may have ended since it was read
            return "interrupted" if self.record.status == "running" else self.record.status
        return self.record.status

    def result(self, registry: Registry | None = None) -> Result:
        """The analysis that was stored when the run ended, or else one made now."""
        if self.record.status != "running":
            with suppress(OSError, ValueError):
                return Result.model_validate_json((self.folder / "result.json").read_bytes())
        from benchctl.analysis import analyse
        from benchctl.registry import Registry

        status = self.status
        result = analyse(self.record, self.trials, registry or Registry.installed(), status)
        if self._damaged:
            resume = f"Measure them again with: benchctl run --resume {self.id}"
            result.caveats.append(
                Caveat(
                    code="damaged",
                    message="These figures leave out the repeats of damaged trial files "
                    f"({len(self._damaged)}).",
                    remedy="Import the file again." if self.record.source else resume,
                )
            )
        return result

    def series(self, row: Row) -> list[Series]:
        """The raw samples behind a row, a series for each repeat. A derived row has none."""
        from benchctl.analysis.views import whole_repeats

        for at, benchmark in enumerate(self.record.plan.benchmarks):
            for index, case in enumerate(
                benchmark.cases if benchmark.name == row.benchmark else ()
            ):
                if (case.values, case.label) == (row.case, row.case_label):
                    if self._last_read is None or self._last_read[0] != (at, index):
                        self._last_read = (at, index), self.trials((at, index))
                    trials = whole_repeats(benchmark, case, self._last_read[1])[row.arm]
                    return [t.series[row.metric] for t in trials if row.metric in t.series]
        return []

    def trials(self, key: CaseKey) -> list[TrialData]:
        from benchctl.trials import read_trial

        trials = []
        for path in self._trial_paths.get(key, ()):
            try:
                trials.append(read_trial(path))
            except ValueError:
                if path not in self._damaged:
                    log.warning("%s is damaged, so its repeat is left out", path)
                self._damaged.add(path)
        return trials

    def logs(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted((self.folder / "logs").glob("*.log"))}

    @cached_property
    def _trial_paths(self) -> dict[CaseKey, list[Path]]:
        paths = defaultdict(list)
        for path in sorted((self.folder / "trials").glob("*.npz")):
            if match := TRIAL_NAME.fullmatch(path.name):
                paths[int(match[1]), int(match[2])].append(path)
        return paths

    def claim(self) -> None:
        """Becomes the run's only writer, until `release`."""
        self._lock = self._lock or files.acquire(self.folder / "lock")
        if self._lock is None:
            raise UsageError(
                f"the run {self.id} is still running", "Wait for it, or stop it first."
            )

    def release(self) -> None:
        if self._lock:
            self._lock.close()
            self._lock = None

    def save_record(self, *, durable: bool = False) -> None:
        text = self.record.model_dump_json(indent=1)
        files.write_atomically(self.folder / "run.json", text.encode(), durable=durable)

    def save_result(self, result: Result) -> None:
        files.write_atomically(self.folder / "result.json", result.model_dump_json().encode())

    def save_trial(self, key: CaseKey, trial: TrialData) -> None:
        from benchctl.trials import encode_trial

        arms = list(self.record.plan.benchmarks[key[0]].cases[key[1]].params)
        name = f"b{key[0]}-c{key[1]}-r{trial.header.repeat}-a{arms.index(trial.header.arm)}.npz"
        with files.writing(self.folder):
            (self.folder / "trials").mkdir(exist_ok=True)  # git does not copy an empty folder
        files.write_atomically(self.folder / "trials" / name, encode_trial(trial))
        self._damaged.discard(self.folder / "trials" / name)
        self._last_read = None
        self.__dict__.pop("_trial_paths", None)

    def discard_repeat(self, key: CaseKey, repeat: int) -> None:
        """Removes a half-finished repeat, whose trials must not be paired with later ones."""
        with files.writing(self.folder):
            for path in (self.folder / "trials").glob(f"b{key[0]}-c{key[1]}-r{repeat}-a*.npz"):
                path.unlink()
        self.__dict__.pop("_trial_paths", None)

    def discard_result(self) -> None:
        with files.writing(self.folder):
            (self.folder / "result.json").unlink(missing_ok=True)

    def append_log(self, source: str, text: str) -> None:
        path = self.folder / "logs" / f"{re.sub(r'[^A-Za-z0-9_-]', '_', source)[:40]}.log"
        with files.writing(path):
            path.parent.mkdir(exist_ok=True)
            with path.open("a", encoding="utf-8", errors="replace") as file:
                file.write(text)
