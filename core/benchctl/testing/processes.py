"""Cancels a run, and finds the processes that a run leaves behind."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from benchctl.model.events import Event, TrialStarted
from benchctl.model.plan import Plan
from benchctl.running.execution import Execution
from benchctl.store import Run, Store
from benchctl_worker.agent.daemons import SPARE_DAEMONS

#: Inherited through the environment, so that it also marks processes that left their parent.
MARK = "BENCHCTL_CONTRACT"
GRACE_SECONDS = 5.0


@contextmanager
def watched() -> Iterator[list[str]]:
    """Afterwards, the list holds the command lines of the survivors, which have been killed."""
    survivors: list[str] = []
    mark = os.environ[MARK] = os.environ[SPARE_DAEMONS] = os.urandom(8).hex()
    try:
        yield survivors
    finally:
        del os.environ[MARK], os.environ[SPARE_DAEMONS]
        marked = [process for process in psutil.process_iter() if _mark_of(process) == mark]
        for process in psutil.wait_procs(marked, GRACE_SECONDS)[1]:
            with suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE:
                    survivors.append(" ".join(process.cmdline()))
                    process.kill()


def _mark_of(process: psutil.Process) -> str | None:
    with suppress(psutil.Error, OSError):
        return process.environ().get(MARK) if process.pid != os.getpid() else None
    return None


def cancel_in_a_trial(plan: Plan, store: Store, delay: float) -> Run:
    """Runs the plan, and cancels it `delay` seconds after its first trial has started."""
    timer = threading.Timer(delay, lambda: execution.cancel())

    def listen(event: Event) -> None:
        if isinstance(event, TrialStarted) and timer.ident is None:
            timer.start()

    execution = Execution.start(plan, store, listeners=[listen])
    execution.finish()
    timer.cancel()
    return execution.run
