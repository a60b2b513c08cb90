"""Serialises the writes and events of a run's threads."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress

from benchctl.analysis.environment import machine_of
from benchctl.errors import BenchctlError, MeasureError, StoreError
from benchctl.model.events import Event, Failed, Listener, Logged, TrialFinished
from benchctl.model.record import Machines
from benchctl.model.results import Caveat, Facts, Link, Problem
from benchctl.model.trials import TrialData, TrialHeader
from benchctl.planning.secrets import run_secrets
from benchctl.plugins.registry import Registry
from benchctl.running.progress import CaseProgress
from benchctl.store.writer import Writer

FILES_CHANGED = "files-changed"


class Journal:
    """Writes to a run's folder and tells its listeners, for one thread at a time.

    All that comes from a target passes through here, and has its secrets masked.
    """

    def __init__(self, writer: Writer, registry: Registry, listeners: Sequence[Listener]) -> None:
        self.writer = writer
        #: Names this sitting of the run, until it ends or is interrupted.
        self.session = os.urandom(8).hex()
        self.lock = threading.RLock()
        self._registry = registry
        self._listeners = listeners
        self.secrets = run_secrets(writer.record.plan)
        #: By source, the end of its output, while that may be the start of a secret.
        self._held: dict[str, str] = {}

    def emit(self, event: Event) -> None:
        with self.lock:
            for listener in self._listeners:
                with self._registry.guard("a listener to the run failed"):
                    listener(event)
            list(self._registry.gather("event", event=event))

    def log(self, source: str, text: str) -> None:
        with self.lock:
            text = self._held.pop(source, "") + text
            if length := self.secrets.unfinished(text):
                text, self._held[source] = text[:-length], text[-length:]
            self._write_log(source, text)

    def flush_logs(self) -> None:
        with self.lock, suppress(StoreError):  # storing the result will find that out, and say so
            while self._held:
                self._write_log(*self._held.popitem())

    def _write_log(self, source: str, text: str) -> None:
        if text := self.secrets.hide_output(text):
            self.emit(Logged(source, text))
            self.writer.append_log(source, text)

    def record_machines(self, benchmark: str, facts: dict[str, Facts], links: list[Link]) -> None:
        """Records where a benchmark runs, or checks that it goes on where it began."""
        now = Machines(facts=facts, links=links, machine=os.environ.get("BENCHCTL_MACHINE") or None)
        now = self.secrets.hide(now)
        with self.lock:
            before = self.writer.record.settings.setdefault(benchmark, now)
            if before is now:
                self.writer.save_record()
            else:
                _check_same_place(before, now)

    def store(self, case: CaseProgress, trial: TrialData, facts: dict[str, Facts]) -> None:
        trial.header, facts = self._masked(trial.header), self.secrets.hide(facts)
        with self.lock:
            self.writer.save_trial(case.key, trial)
            machines = self.writer.record.settings[case.benchmark.name]
            changed = [
                _learn(known, facts.get(role, {}), trial.header.libraries.get(role, {}))
                for role, known in machines.facts.items()
            ]
            if any(changed):
                self.writer.save_record()
            self.emit(TrialFinished(case.benchmark.name, case.case.label, trial))

    def _masked(self, header: TrialHeader) -> TrialHeader:
        """The names of arms, metrics and notes stay, as the plan and the scenario go by them."""
        said = {
            "notes": {key: self.secrets.hide_output(note) for key, note in header.notes.items()},
            "caveats": self.secrets.hide_output(header.caveats),
        }
        found = ("hosts", "libraries", "packages", "build", "daemons")
        return header.model_copy(
            update=said | {name: self.secrets.hide(getattr(header, name)) for name in found}
        )

    def check_files(self, case: CaseProgress, target: str, checksums: dict[str, int]) -> None:
        """Raises MeasureError if a file is not as it was when the run first loaded it."""
        target, checksums = self.secrets.hide((target, checksums))
        with self.lock:
            record = self.writer.record
            known = record.checksums.setdefault(target, {})
            changed = [path for path, sum in checksums.items() if known.get(path, sum) != sum]
            if changed:
                message = f"{', '.join(changed[:3])} changed while the run was measuring it"
                remedy = "Start a new run, or undo the change and resume this one."
                record.caveats.append(
                    Caveat(
                        code=FILES_CHANGED,
                        message=f"{message}.",
                        remedy=remedy,
                        benchmark=case.benchmark.name,
                        case=case.case.values,
                        case_label=case.case.label,
                        doubt="the code changed during the run",
                    )
                )
                raise MeasureError(message, remedy)
            if checksums.keys() - known.keys():
                known |= checksums
                self.writer.save_record()

    def fail(self, error: BenchctlError, benchmark: str | None, case_label: str | None) -> None:
        problem = Problem(
            message=self.secrets.hide_output(error.message),
            remedy=self.secrets.hide(error.remedy),
            benchmark=benchmark,
            case_label=case_label,
            arm=getattr(error, "arm", None),
        )
        with self.lock:
            if problem not in self.writer.record.problems:
                self.writer.record.problems.append(problem)
                self.emit(Failed(problem))


def _check_same_place(before: Machines, now: Machines) -> None:
    if any(facts.get("device") for facts in now.facts.values()):
        return  # a device says what it is only once a trial runs
    was, would = (machine_of(Machines(facts=machines.facts)) for machines in (before, now))
    if was != would:
        raise MeasureError(
            f"it began on {was} and would go on on {would}, and repeats must not mix machines",
            "Finish it where it began, or start a new run.",
        )
    was, would = (" and ".join(link.kind for link in s.links) for s in (before, now))
    if was != would and not any(facts.get("pooled") for facts in now.facts.values()):
        raise MeasureError(
            f"it began over a {was} link and would go on over a {would} one, "
            "and repeats must not mix links",
            "Connect the link that it began on, or start a new run.",
        )


def _learn(known: Facts, facts: Facts, libraries: dict[str, str]) -> bool:
    """Adds what a trial found out. Where arms loaded different versions, all are listed."""
    before = {**known, "libraries": dict(known.get("libraries", {}))}
    known |= {name: value for name, value in facts.items() if name != "libraries"}
    loaded = known.setdefault("libraries", {})
    for name, version in libraries.items():
        if name == "python" and str(known.get("python")).endswith(version) and name not in loaded:
            continue
        versions = {*loaded[name].split(" | "), version} if name in loaded else {version}
        loaded[name] = " | ".join(sorted(versions))
    return known != before
