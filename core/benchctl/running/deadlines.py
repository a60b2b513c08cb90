"""When a trial is given up, told by the setting that the user knows."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchctl.running.arms import Arm
from benchctl_spec.units import format_quantity


@dataclass(frozen=True)
class Deadline:
    """The seconds that some arms have together."""

    seconds: float
    arms: Sequence[Arm]

    def __str__(self) -> str:
        """`6 s (its `timeout`)`"""
        timeouts = sorted({_timeout(arm) for arm in self.arms})
        total = format_quantity(self.seconds, "s")
        if not all(timeouts):
            return total
        given = " or ".join(format_quantity(timeout, "s") for timeout in timeouts)
        if any(arm.scenario.deadline(arm.params) != _timeout(arm) for arm in self.arms):
            return f"{total} (which follows from its `timeout` of {given})"
        each = f", for each of {len(self.arms)} arms" if len(self.arms) > 1 else ""
        return f"{given} (its `timeout`{each})"

    @property
    def remedy(self) -> str:
        if all(map(_timeout, self.arms)):
            longer = format_quantity(5 * max(map(_timeout, self.arms)), "s").replace(" ", "")
            return f"raise `timeout`, as in --set timeout={longer}"
        name = self.arms[0].scenario.name
        return f"ask less of one trial; `benchctl describe {name}` lists the parameters"


def _timeout(arm: Arm) -> float:
    """The arm's `timeout`, if its scenario's deadline depends on that. Else 0."""
    timeout = getattr(arm.params, "timeout", None)
    if not isinstance(timeout, int | float):
        return 0
    deadline = arm.scenario.deadline(arm.params)
    longer = arm.params.model_copy(update={"timeout": timeout + deadline})
    return timeout if arm.scenario.deadline(longer) > deadline else 0
