"""How busy each role's machine was during a trial, and how much of that was the trial's own."""

from typing import Any

from benchctl.hosts.host import Host


class ActivityMeter:
    """Reads the counters of each role's host, when it is made and when it is asked."""

    def __init__(self, hosts: dict[str, Host]) -> None:
        self._hosts = hosts
        self._before = self._read()

    def since_start(self) -> dict[str, dict[str, float]]:
        """By role, in cores. What a host cannot tell is left out."""
        after = self._read()
        return {role: _rates(self._before[role], after[role]) for role in self._hosts}

    def _read(self) -> dict[str, dict[str, float]]:
        readings = {host: _numbers(host.call("facts.activity")) for host in {*self._hosts.values()}}
        return {role: readings[host] for role, host in self._hosts.items()}


def _numbers(answer: Any) -> dict[str, float]:
    items = answer.items() if isinstance(answer, dict) else ()
    return {name: n for name, n in items if isinstance(n, int | float) and abs(n) < 1e300}


def _rates(before: dict[str, float], after: dict[str, float]) -> dict[str, float]:
    seconds = after.get("clock", 0) - before.get("clock", 0)
    if seconds <= 0:
        return {}
    counters = [name for name in ("busy", "own", "stolen") if name in before and name in after]
    rates: dict[str, float] = {n: round((after[n] - before[n]) / seconds, 3) for n in counters}
    if before.get("reference", 0) > 0 and after.get("reference", 0) > 0:
        rates["reference"] = (before["reference"] + after["reference"]) / 2
    return rates | ({"load": after["load"]} if "load" in after else {})
