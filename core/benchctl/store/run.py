"""Reads one run's folder, which is self-contained and can be copied to another store."""

from __future__ import annotations

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from benchctl.errors import UsageError
from benchctl.model.base import FORMAT
from benchctl.model.masked_plans import load_secrets, mask_plan, secrets_of
from benchctl.model.record import CaseKey, RunRecord
from benchctl.model.results import Caveat, Result, Row, Status
from benchctl.store import files

if TYPE_CHECKING:
    from benchctl.model.explanation import Explanation
    from benchctl.model.plan import Plan, PlannedBenchmark, PlannedCase
    from benchctl.model.trials import Series, TrialData
    from benchctl.plugins.registry import Registry
    from benchctl_spec.secrets.masking import Secrets

ACCEPTED = "accepted"
EXPLANATION = "explanation.json"
SECRETS = "secrets.json"
TRIAL_NAME = re.compile(r"b(\d+)-c(\d+)-r\d+-a\d+\.npz")

log = logging.getLogger("benchctl")


class Run:
    """One stored execution of a spec, for reading. All that it gives has its secrets masked."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._damaged: set[Path] = set()
        self._last_read: tuple[CaseKey, list[TrialData]] | None = None

    def __repr__(self) -> str:
        return f"<Run {self.folder}>"

    @cached_property
    def record(self) -> RunRecord:
        """Raises UsageError if the run is damaged, or comes from a later benchctl."""
        try:
            document = json.loads(files.read(self.folder / "run.json"))
            if document["format"] > FORMAT:
                raise UsageError(
                    f"the run {self.folder.name} has format {document['format']}, "
                    f"and this benchctl reads up to {FORMAT}",
                    "Upgrade benchctl to open it.",
                )
            return self._masked(RunRecord.model_validate(document))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UsageError(
                f"the run {self.folder.name} is damaged: its run.json cannot be read",
                f"Restore {self.folder} from a copy, or delete it.",
            ) from error

    def _masked(self, record: RunRecord) -> RunRecord:
        if record.plan.masked is None:  # 0.1.0 stored secrets as they were
            plan = mask_plan(record.plan, [record.label])
            return secrets_of(plan).hide(record.model_copy(update={"plan": plan}))
        if record.plan.masked:
            # Without them it can still be shown.
            with suppress(OSError, ValueError, KeyError, TypeError):
                load_secrets(record.plan, (self.folder / SECRETS).read_bytes())
        return record

    @cached_property
    def _secrets(self) -> Secrets:
        return secrets_of(self.plan)

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def plan(self) -> Plan:
        return self.record.plan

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
                return self.stored_result()
        from benchctl.analysis.result import analyse
        from benchctl.plugins.registry import Registry

        status = self.status
        result = analyse(self.record, self.trials_at, registry or Registry.installed(), status)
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

    def stored_result(self) -> Result:
        """Raises OSError or ValueError if there is none, or it is damaged."""
        result = Result.model_validate_json(files.read(self.folder / "result.json"))
        if secrets := self._secrets:
            result.command = self.plan.command
            for problem in result.problems:
                problem.message = secrets.hide_output(problem.message)
        return secrets.hide(result)

    def series(self, row: Row) -> list[Series]:
        """The raw samples behind a row, a series for each repeat. A derived row has none."""
        from benchctl.analysis.case import whole_repeats

        for at, benchmark in enumerate(self.record.plan.benchmarks):
            for index, case in enumerate(
                benchmark.cases if benchmark.name == row.benchmark else ()
            ):
                if (case.values, case.label) == (row.case, row.case_label):
                    if self._last_read is None or self._last_read[0] != (at, index):
                        self._last_read = (at, index), self.trials_at((at, index))
                    trials = whole_repeats(benchmark, case, self._last_read[1])[row.arm]
                    alike = _of_kind(trials, case, row.sustained)[: len(row.repeats)]
                    return [t.series[row.metric] for t in alike if row.metric in t.series]
        return []

    def trials(
        self, *, both_kinds: bool = False
    ) -> Iterator[tuple[PlannedBenchmark, PlannedCase, TrialData]]:
        """The stored trials, with hidden metrics and those of unfinished repeats.

        Of short blocks and sustained stretches, only the kind that a case's rows rest on, unless
        `both_kinds` are asked for.
        """
        sustained: set[tuple[str, str, str]] | None = None
        for at, benchmark in enumerate(self.plan.benchmarks):
            for index, case in enumerate(benchmark.cases):
                trials = sorted(self.trials_at((at, index)), key=lambda t: t.header.repeat)
                if both_kinds or not (case.stretch or case.turns):
                    yield from ((benchmark, case, trial) for trial in trials)
                    continue
                if sustained is None:
                    rows = self.result().rows(sustained=True)
                    sustained = {(row.benchmark, row.case_label, row.arm) for row in rows}
                for trial in trials:
                    kind = (benchmark.name, case.label, trial.header.arm) in sustained
                    yield from ((benchmark, case, t) for t in _of_kind([trial], case, kind))

    def trials_at(self, key: CaseKey) -> list[TrialData]:
        from benchctl.store.trial_file import read_trial

        trials = []
        for path in self._trial_paths.get(key, ()):
            try:
                trials.append(self._secrets.hide(read_trial(path)))
            except ValueError:
                if path not in self._damaged:
                    log.warning("%s is damaged, so its repeat is left out", path)
                self._damaged.add(path)
        return trials

    def logs(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted((self.folder / "logs").glob("*.log"))}

    def log_text(self, source: str) -> str:
        """One of `logs`, to be shown."""
        text = self.logs()[source].read_text(encoding="utf-8", errors="replace")
        return self._secrets.hide_output(text)

    def explanation(self) -> Explanation | None:
        """What `explain` has found of this run, if anything."""
        from benchctl.model.explanation import Explanation

        with suppress(OSError, ValueError):
            stored = (self.folder / EXPLANATION).read_bytes()
            return self._secrets.hide(Explanation.model_validate_json(stored))
        return None

    def keep_explanation(self, explanation: Explanation) -> None:
        earlier = self.explanation()
        kept = explanation.over(earlier) if earlier else explanation
        files.write_atomically(self.folder / EXPLANATION, kept.model_dump_json().encode())

    def accept(self, accepted: bool = True) -> None:
        """Makes this run's values the new normal of its history, or takes that back."""
        mark = self.folder / ACCEPTED
        if accepted:
            files.write_atomically(mark, b"history --check takes this run as the new normal.\n")
        else:
            with files.writing(mark):
                mark.unlink(missing_ok=True)

    @cached_property
    def _trial_paths(self) -> dict[CaseKey, list[Path]]:
        paths = defaultdict(list)
        for path in sorted((self.folder / "trials").glob("*.npz")):
            if match := TRIAL_NAME.fullmatch(path.name):
                paths[int(match[1]), int(match[2])].append(path)
        return paths


def _of_kind(trials: list[TrialData], case: PlannedCase, sustained: bool) -> list[TrialData]:
    """A call's stretch is a trial of its own. One of arms with roles follows their turns."""
    if case.turns and sustained:
        return [trial.as_sustained() for trial in trials]
    return [trial for trial in trials if trial.header.sustained == sustained]
