"""Workers that are started before they are asked for, as that takes longer than a short trial."""

from __future__ import annotations

import os
import threading

from benchctl_worker.agent.processes import WorkerProcess, in_thread


class Spares:
    """Fresh workers of one kind, which wait idle for an order."""

    def __init__(self) -> None:
        self._waiting: list[WorkerProcess] = []
        self._lock = threading.Lock()
        self._was_asked = False

    def start_ahead(self, python: str, count: int) -> None:
        """Starts plain ones, one after another, until the first worker is asked for."""
        for _ in range(count):
            with self._lock:
                if self._was_asked:
                    return
                spare = self._add(python, {})
            spare.started.wait()

    def take(
        self, python: str, env: dict[str, str], again: bool
    ) -> tuple[WorkerProcess, list[threading.Event]]:
        """A fresh worker, and what it must wait for so that no start disturbs its trial.

        If there is no spare and the like will be needed `again`, two are started side by side.
        """
        with self._lock:
            self._was_asked = True
            while any((spare.python, spare.env) != (python, env) for spare in self._waiting):
                self._waiting.pop().discard()
            starts = [spare.started for spare in self._waiting]
            if self._waiting:
                return self._waiting.pop(0), starts
            if again and os.name == "posix":
                starts.append(self._add(python, env).started)
            return WorkerProcess(python, env), starts

    def _add(self, python: str, env: dict[str, str]) -> WorkerProcess:
        spare = WorkerProcess(python, env)
        in_thread(spare.watch_start)
        self._waiting.append(spare)
        return spare
