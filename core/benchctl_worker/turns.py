"""The turns of a scenario with roles, as one role sees them."""

from __future__ import annotations

from time import perf_counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Literal

    from benchctl_worker.channel import Channel

#: The sender of the controller's grants. No role can have this name.
TURN_GIVER = ":turns"
#: The share of a turn, at its start, in which the arm's processes are still waking.
LEAD_IN = 0.1
STRETCH = -1


class Turn:
    """A time in which this arm is measured, and no other."""

    def __init__(
        self, kind: Literal["short", "stretch", "whole"], number: int = 0, seconds: float = 0.0
    ) -> None:
        #: A `short` turn, the sustained `stretch` after those, or else the `whole` trial.
        self.kind = kind
        self.is_short = kind == "short"
        #: Of a short turn: its round, its length, and the part of that which is not to count.
        self.number, self.seconds, self.lead_in = number, seconds, LEAD_IN * seconds
        self._started = perf_counter()

    def counts(self) -> bool:
        """Whether its lead-in has passed."""
        return perf_counter() - self._started >= self.lead_in

    def is_over(self) -> bool:
        """Whether a short turn has had its time."""
        return self.is_short and perf_counter() - self._started >= self.seconds

    @property
    def _tag(self) -> int | None:
        """What tells the controller where samples belong."""
        return {"short": self.number, "stretch": STRETCH, "whole": None}[self.kind]


def take_turns(
    channel: Channel, seconds: float | None, until: Callable[[], bool] | None
) -> Iterator[Turn]:
    """Asks the controller for each turn, and so tells it that the last one has ended."""
    if seconds is None:
        yield Turn("whole")
        return
    number = 0
    while True:
        channel.write({"type": "turn", "enough": None if until is None else bool(until())})
        grant = channel.receive(TURN_GIVER)
        if grant == "end":
            return
        yield Turn("short", number, seconds) if grant == "short" else Turn("stretch")
        number += 1
