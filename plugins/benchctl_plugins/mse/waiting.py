"""Notices figures that show how long a client waits, and not what its encryption costs."""

from collections.abc import Iterator
from statistics import median

from benchctl import CaseView, Caveat, format_quantity

#: Over ten times the work of a whole MSE handshake.
LEAST_WAIT = 0.005
#: In cores: both ends together are idle below the first, and one is the limit above the second.
IDLE, SATURATED = 0.2, 0.9


def handshake_doubts(case: CaseView) -> Iterator[Caveat]:
    times = {arm: row.value for arm in case.arms if (row := case.row(arm, "time")) and row.value}
    waits = {}
    for arm, time in times.items():
        wait = _noted(case, arm, "wait") or 0.0
        if wait > max(LEAST_WAIT, time / 2):
            waits[arm] = min(wait, time)
    for arm, time in times.items():
        # An arm that is hardly slower than a baseline that waits is held up by the same.
        is_hidden = case.baseline in waits and 0.5 < time / times[case.baseline] < 2
        if arm in waits or is_hidden:
            wait = waits.get(arm) or waits[case.baseline]
            yield _caveat(
                case,
                arm,
                "time",
                f"The client takes {format_quantity(wait, 's', 2)} to attend to a connection, as "
                "when it looks for new ones by a timer. That dwarfs the work of a handshake, so "
                "these times cannot show what encryption costs.",
                f"{_compare(case, arm, 'client_cpu')}; or make it accept connections at once.",
                size=wait,
            )


def transfer_doubts(case: CaseView) -> Iterator[Caveat]:
    is_loopback = all(link.kind == "loopback" for link in case.links)
    for arm in case.arms:
        sender, receiver = _noted(case, arm, "client_busy"), _noted(case, arm, "receiver_busy")
        is_idle = is_loopback and sender is not None and sender + (receiver or 0) < IDLE
        if is_idle or (_noted(case, arm, "stalled") or 0) > 0.5:
            yield _caveat(
                case,
                arm,
                "throughput",
                "For most of the transfer the client was waiting and not working, as under a rate "
                "limit or a timer, so its throughput cannot show what encryption costs.",
                f"{_compare(case, arm, 'initiator_cpu_per_byte')}; or lift its upload limit.",
            )
    for arm in case.arms:
        if (_noted(case, arm, "receiver_busy") or 0) > SATURATED:
            yield case.caveat(
                "receiver-bound",
                "benchctl's receiver had a core fully busy, so the client may be able to send "
                "faster than this.",
                f"{_compare(case, arm, 'initiator_cpu_per_byte')}.",
                arm,
            )


def _compare(case: CaseView, arm: str, metric: str) -> str:
    """The advice to go by a metric that only a client started by benchctl has."""
    if case.params[arm].get("client"):
        return f"Compare {metric} instead"
    return f"Have benchctl start it, with `client`, and compare {metric}"


def _caveat(
    case: CaseView, arm: str, metric: str, message: str, remedy: str, size: float = 0.0
) -> Caveat:
    """A wait can hide an arm's cost, and cannot add to it. So one that is worse still is."""
    doubt = None if arm == case.baseline else "waiting dwarfs the work"
    return case.caveat(
        "mostly-waiting", message, remedy, arm, doubt=doubt, metric=metric, size=size
    )


def _noted(case: CaseView, arm: str, key: str) -> float | None:
    """The median over the repeats."""
    values = [trial.header.notes[key] for trial in case.trials[arm] if key in trial.header.notes]
    return median(values) if values else None
