"""Gathers what workers report of their trials. All of it is untrusted until checked here."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from benchctl.errors import MeasureError, did_you_mean
from benchctl.model.base import Model
from benchctl.model.results import Caveat, Facts
from benchctl.model.trials import (
    Daemon,
    LoadedPackage,
    Series,
    Timing,
    Traits,
    TrialData,
    TrialHeader,
)
from benchctl.text import printable
from benchctl_worker.turns import STRETCH

#: Per trial: 128 million samples.
MOST_BYTES = 1 << 30
MOST_REMARKS = 10_000
MOST_TURNS = 1_000_000


class _Ending(Model):
    libraries: dict[Any, Any]
    packages: dict[Any, LoadedPackage]
    checksums: dict[Any, int]


class _Disturbance(Model):
    other_run: bool
    daemons: list[Daemon]


class _Part(NamedTuple):
    turn: int | None
    samples: Series


class Collector:
    """Turns the messages of one trial's workers into a `TrialData` for each arm."""

    def __init__(
        self,
        scenario: str,
        declared: Mapping[str, Sequence[str]],
        repeat: int,
        proportions: Collection[str] = (),
    ) -> None:
        """`declared` has the metrics of each arm that is being measured."""
        self._proportions = proportions
        self._scenario = scenario
        self._declared = declared
        self.headers = {arm: TrialHeader(arm=arm, repeat=repeat) for arm in declared}
        #: By role.
        self.facts: dict[str, Facts] = defaultdict(dict)
        self.checksums: dict[str, dict[str, int]] = defaultdict(dict)
        #: By arm, the paths that its workers loaded or watched.
        self.files: dict[str, set[str]] = defaultdict(set)
        self._parts: dict[tuple[str, str], list[_Part]] = defaultdict(list)
        self._bytes = self._remarks = 0

    def take(self, role: str, message: dict[str, Any], payload: bytes) -> None:
        try:
            self._take(role, message, payload)
        except (KeyError, TypeError, ValueError) as error:
            raise self._fault(f"sent a malformed '{message.get('type')}' message") from error

    def take_ending(self, role: str, arms: Sequence[str], message: dict[str, Any]) -> None:
        """What the worker of these arms had loaded when it was done."""
        try:
            ending = _Ending.model_validate(message)
        except ValueError as error:
            raise self._fault("sent a malformed 'done' message") from error
        libraries = {text(name): text(v) for name, v in list(ending.libraries.items())[:500]}
        for header in (self.headers[arm] for arm in arms):
            self.files[header.arm].update(map(text, ending.checksums))
            header.libraries[role] = libraries | header.libraries.get(role, {})
            for name, package in list(ending.packages.items())[:500]:
                header.packages[text(name)] = package.model_copy(
                    update={"path": text(package.path)}
                )
        self.checksums[role] |= {text(path): sum for path, sum in ending.checksums.items()}

    def take_disturbance(self, role: str, message: dict[str, Any]) -> None:
        """What the agent saw beside a worker. It concerns all arms that were being measured."""
        try:
            seen = _Disturbance.model_validate(message)
        except ValueError as error:
            raise self._fault("sent a malformed 'disturbed' message") from error
        daemons = [d.model_copy(update={"name": text(d.name)[:40]}) for d in seen.daemons[:20]]
        for header in self.headers.values():
            if seen.other_run and role not in header.beside_other_run:
                header.beside_other_run.append(role)
            if daemons:
                header.daemons[role] = [*header.daemons.get(role, ()), *daemons][:20]

    def trials(self) -> list[TrialData]:
        trials = {arm: TrialData(header) for arm, header in self.headers.items()}
        for (arm, metric), parts in self._parts.items():
            stretch = [part for part in parts if part.turn == STRETCH]
            others = [part for part in parts if part.turn != STRETCH]
            trials[arm].series[metric] = self._join(metric, others or stretch)
            if others and stretch:
                trials[arm].stretch[metric] = self._join(metric, stretch)
        for arm, trial in trials.items():
            if not trial.series:
                raise self._fault(f"recorded no samples for the arm '{arm}'")
        return list(trials.values())

    def _join(self, metric: str, parts: list[_Part]) -> Series:
        traits = parts[-1].samples.traits
        in_turns = [(turn, part) for turn, part in parts if turn is not None and turn != STRETCH]
        if len(in_turns) == len(parts):
            parts = sorted(parts, key=lambda part: part.turn or 0)
            sizes = [0] * (1 + max(turn for turn, _ in in_turns))
            for turn, part in in_turns:
                sizes[turn] += len(part.values)
            spans = {turn: part.traits.span or 0.0 for turn, part in in_turns}
            traits = traits.model_copy(update={"turns": sizes, "span": sum(spans.values()) or None})
        weights = [part.weights for _, part in parts if part.weights is not None]
        if weights and len(weights) != len(parts):
            raise self._fault(f"recorded '{metric}' both with and without weights")
        values = np.concatenate([part.values for _, part in parts])
        return Series(values, np.concatenate(weights) if weights else None, traits)

    def _take(self, role: str, message: dict[str, Any], payload: bytes) -> None:
        header, kind = self.headers[message["arm"]], message["type"]
        if kind == "samples":
            return self._take_samples(header.arm, message, payload)
        self._remarks += 1 + len(repr(message)) // 1000
        if self._remarks > MOST_REMARKS:
            raise self._fault("sent too many notes; record numbers as samples")
        if kind == "note":
            header.notes[text(message["key"])] = _plain(message["value"])
        elif kind == "fact":
            self.facts[role][text(message["key"])] = _plain(message["value"])
        elif kind == "library":
            header.libraries.setdefault(role, {})[text(message["key"])] = text(message["value"])
        elif kind == "timing":
            header.timings[text(message["key"])] = Timing.model_validate(_plain(message["value"]))
        elif kind == "caveat":
            words = {name: text(message["value"][name]) for name in ("message", "remedy")}
            header.caveats.append(Caveat.model_validate({"code": text(message["key"]), **words}))
        else:
            raise ValueError(kind)

    def _take_samples(self, arm: str, message: dict[str, Any], payload: bytes) -> None:
        metric = text(message["metric"])
        at = f" (at {text(message['place'])})" if message.get("place") else ""
        if metric not in self._declared[arm]:
            hint = did_you_mean(metric, list(self._declared[arm]))
            raise self._fault(f"recorded '{metric}'{at}, a metric that it does not declare. {hint}")
        self._bytes += len(payload)
        if self._bytes > MOST_BYTES:
            raise MeasureError("a trial sent over 1 GiB of samples", "Make the trial shorter.")
        numbers = np.frombuffer(payload, "<f8")
        if not np.isfinite(numbers).all():
            raise self._fault(f"recorded NaN or infinity as '{metric}'{at}")
        values, weights = np.split(numbers, 2) if message["weighted"] else (numbers, None)
        if weights is not None and (weights < 0).any():
            raise self._fault(f"recorded a negative weight for '{metric}'{at}")
        if (
            metric in self._proportions
            and len(values)
            and (weights is None or values.min() < 0 or values.max() > 1)
        ):
            raise self._fault(
                f"recorded the proportion '{metric}'{at} without trial.count(metric, hits, total)"
            )
        if len(values):
            traits = Traits.model_validate({**message["traits"], "reported": None, "turns": None})
            traits.assumption = traits.assumption and text(traits.assumption)
            turn = message.get("turn")
            if not (turn is None or (isinstance(turn, int) and STRETCH <= turn < MOST_TURNS)):
                raise ValueError(turn)
            self._parts[arm, metric].append(_Part(turn, Series(values, weights, traits)))

    def _fault(self, what: str) -> MeasureError:
        return MeasureError(
            f"the scenario {self._scenario} {what}", "That is a fault of its plugin."
        )


def text(value: object) -> str:
    return printable(str(value))[:4000]


def _plain(value: Any, depth: int = 0) -> Any:
    """A JSON value that is safe to store and to print."""
    if isinstance(value, dict) and depth < 8:
        return {text(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list) and depth < 8:
        return [_plain(item, depth + 1) for item in value]
    if value is None or isinstance(value, int | float):
        return value if value is None or abs(value) < 1e300 else None
    return text(value)
