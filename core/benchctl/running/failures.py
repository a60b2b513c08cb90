"""Says why a trial failed, and where in the plugin's code."""

import re
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchctl.api.requirement import Requirement
from benchctl.errors import MeasureError
from benchctl.installing import quote
from benchctl.running.collector import text
from benchctl.running.deadlines import Deadline
from benchctl.running.workers import TrialWorker
from benchctl.text import last_lines

#: How faulthandler begins, and how it lists a frame, the innermost first.
DUMP = re.compile(r"Fatal Python error:|Windows fatal exception:|(?:Current t|T)hread 0x")
FRAME = re.compile(r'File "(.+?)", line (\d+) in (\S+)')
NOT_THEIRS = re.compile(r"^<|benchctl_worker|(/python3\.\d+t?/|\\Lib\\)(?!\w+-packages)")
EVERY_ROLE = "In a scenario that takes turns, every role loops over trial.turns()."


class TrialFailed(MeasureError):
    arm: str | None = None


class TrialSkipped(TrialFailed):
    """A suite's benchmark chose not to run."""


@dataclass(frozen=True)
class Failures:
    """Words the ways in which a scenario's trial can fail."""

    scenario: str
    requirements: Sequence[Requirement]
    several_roles: bool

    def raised(self, worker: TrialWorker, message: dict[str, Any]) -> TrialFailed:
        needed = {requirement.module: requirement for requirement in self.requirements}
        package = text(message.get("missing") or "").partition(".")[0]
        told = f"{self._who(worker)} raised {text(message.get('message'))}"
        if missing := needed.get(package):
            name = missing.pip.partition(";")[0].strip()
            failure = TrialFailed(
                f"{self._who(worker)} needs the Python package {name}",
                missing.remedy or f"Install it with: pip install {quote(name)}",
            )
        elif message.get("skipped"):
            failure = TrialSkipped(text(message.get("message")))
        elif message.get("remedy") is not None:
            failure = TrialFailed(text(message.get("message")), text(message["remedy"]))
        elif package == "benchctl_plugins":
            failure = TrialFailed(
                told,
                "A remote target has no benchctl_plugins. Name each module of "
                "benchctl_plugins.shared that is imported in the scenario's `borrows`.",
            )
        elif package == worker.order["module"].partition(".")[0]:
            failure = TrialFailed(
                told,
                "A measuring module travels without the rest of its package. "
                "Put it, and the modules that it imports, in a folder named `measure`.",
            )
        elif package == "benchctl":
            failure = TrialFailed(told, "A target has no benchctl; import from benchctl_worker.")
        elif package:
            failure = TrialFailed(
                told,
                "Install it for that Python. A plugin names what its measuring module imports "
                "in its scenario's `requirements`, and benchctl installs that on a remote target.",
            )
        else:
            failure = TrialFailed(
                told, f"The traceback is in the run's logs/{worker.role}.log; --debug shows it too."
            )
        is_named = message.get("arm") in list(worker.order["arms"])
        failure.arm = message["arm"] if is_named else worker.only_arm
        return failure

    def died(self, worker: TrialWorker, code: int | None, error: str | None) -> TrialFailed:
        if error:
            return TrialFailed(f"{self._who(worker)} could not run: {error}")
        how = f"ended with exit code {code}"
        if code is not None and -code in list(signal.Signals):
            how = f"crashed with {signal.Signals(-code).name}"
        printed = last_lines(DUMP.split(worker.output)[0])
        failure = TrialFailed(
            f"{self._who(worker)} {how} before it had finished{_place(worker)}\n{printed}".strip(),
            f"All that it printed is in the run's logs/{worker.role}.log.",
        )
        failure.arm = worker.only_arm
        return failure

    def took_no_turns(self, worker: TrialWorker) -> TrialFailed:
        return TrialFailed(f"{self._who(worker)} ended without taking a turn", EVERY_ROLE)

    def overdue(self, late: Sequence[TrialWorker], deadline: Deadline) -> TrialFailed:
        late = [worker for worker in late if not worker.awaits_turn] or late
        working = [worker for worker in late if not worker.is_blocked] or late
        names = dict.fromkeys(self._who(worker) + _place(worker) for worker in working)
        waits = "".join(f"; {_waiting(worker)}" for worker in late if worker not in working)
        failure = TrialFailed(
            f"{' and '.join(names)} did not finish within {deadline}{waits}",
            f"Look for a hang there. If it is only slow, {deadline.remedy}.",
        )
        # Arms that wait for a turn stand in benchctl's own code, and so have no place.
        stuck = {worker.only_arm for worker in working if _place(worker)}
        failure.arm = stuck.pop() if len(stuck) == 1 else None
        return failure

    def deadlocked(
        self, chain: Sequence[TrialWorker], peers: dict[str, TrialWorker]
    ) -> TrialFailed:
        assert chain[-1].wait
        last = peers[chain[-1].wait.peer]
        stuck = f"{self.scenario} is stuck: {', and '.join(map(_waiting, chain))}"
        if last.awaits_turn:
            return TrialFailed(f"{stuck}, which waits for a turn", EVERY_ROLE)
        return TrialFailed(
            f"{stuck}, which has finished" if last.done else stuck,
            "Each trial.receive needs a trial.send from that role, before that role waits or ends.",
        )

    def delay(self, blocked: Sequence[TrialWorker], deadline: Deadline) -> str:
        return (
            f"{self.scenario} is taking long: {', and '.join(map(_waiting, blocked))}. "
            f"The trial is given up after {deadline}."
        )

    def _who(self, worker: TrialWorker) -> str:
        who = f"the {worker.role} of {self.scenario}" if self.several_roles else self.scenario
        return who if worker.host.target.is_local else f"{who} on {worker.host.target.url}"


def _waiting(worker: TrialWorker) -> str:
    assert worker.wait
    return f"the {worker.role} waits for the {worker.wait.peer} (at {worker.wait.place})"


def _place(worker: TrialWorker) -> str:
    """From the stack that it printed last, which is the main thread's."""
    stacks = DUMP.split(worker.output)[1:]
    for file, line, function in FRAME.findall(stacks[-1]) if stacks else ():
        if not NOT_THEIRS.search(file):
            inside = "" if function.startswith("<") else f", in {function}"
            name = re.split(r"[/\\]", file)[-1]
            return f" (at {name}:{line}{inside})"
    return ""
