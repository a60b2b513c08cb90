"""What a measuring function is handed: its parameters, its peers, and a place for samples."""

from __future__ import annotations

import os
import struct
from time import perf_counter

from benchctl_worker import sources, tracebacks
from benchctl_worker.turns import Turn, take_turns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

    from benchctl_worker.channel import Channel
    from benchctl_worker.messages import Order, RemarkKind, SampleBatch

VALUES_PER_FRAME = 8192


class Failure(Exception):
    """Fails the trial with a message for the user instead of a traceback."""

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.remedy = remedy


class Skipped(Failure):
    """Leaves a suite's benchmark out, and fails nothing. Its message is the reason."""


class Trial:
    """One measurement of one arm, as one role sees it."""

    def __init__(self, channel: Channel, order: Order, arm: str) -> None:
        self._channel, self._order = channel, order
        self.arm = arm
        self.role: str = order["role"]
        #: JSON values, with quantities in base units.
        self.params: dict[str, Any] = order["arms"][arm]
        self.repeat: int = order["repeat"]
        #: No repeat of this case has yet run over this connection: caches may be cold.
        self.first: bool = order["first"]
        #: It is a sustained stretch of calls, and not short blocks.
        self.sustained: bool = order["stretch"] is not None
        #: Follows from the run's seed; the same for every role and arm of a repeat.
        self.seed: int = order["seed"]
        #: The same for every role, and unique to this trial.
        self.token: str = order["token"]
        #: The same for all trials until the run ends or is interrupted.
        self.session: str = order["session"]
        #: The spec's folder on this target.
        self.folder: str = order["folder"]
        #: A private folder on this target that outlives the run.
        self.cache: str = order["cache"]
        #: The checkout of this arm's revision on this target, or None if the run has none.
        self.checkout: str | None = order["checkout"]
        #: What a device target says of its device, or None.
        self.device: dict[str, Any] | None = order["device"]
        #: Where each role is reached by the others.
        self.addresses: dict[str, str] = order["addresses"]
        self._turn: Turn | None = None
        self._endings: list[Callable[[], object]] = []
        self._allowance = order.get("allowance") or float("inf")
        #: When the work that the allowance covers began, moved on by the time between turns.
        self._started = perf_counter()
        self._was_cut_short = False

    def __getstate__(self) -> dict[str, Any]:
        """A copy for a child process has the parameters and paths, and can report nothing."""
        return {**vars(self), "_channel": None, "_endings": []}

    @property
    def address(self) -> str:
        return self.addresses[self.role]

    @property
    def python_path(self) -> list[str]:
        """The folders that the arm's own PYTHONPATH names."""
        return self._order["python_path"]

    @property
    def default_python(self) -> str:
        """The interpreter that has the scenario's requirements, even if the arm names another."""
        return self._order["default_python"]

    def is_overdue(self) -> bool:
        """Whether to stop early, to keep to the time limit. Ask only while work is left to do.

        Once it is true, the result says that the trial was cut short.
        """
        if perf_counter() - self._started <= self._allowance:
            return False
        self._cut_short()
        return True

    def _cut_short(self) -> None:
        if not self._was_cut_short:
            self._was_cut_short = True
            self.caveat(
                "cut-short",
                "Trials ran far longer than planned, and were cut short to keep to the time "
                "limit, so they hold fewer samples than the parameters ask for.",
                "For whole trials, raise --time-limit, or fix their number with --repeats.",
            )

    def watch(self, path: str) -> None:
        """Names a file whose change would spoil the run. Python modules are watched unaided."""
        sources.note_file(path)

    def unit(self, metric: str) -> str:
        """The base unit that a metric is declared in."""
        return self._order["metrics"][metric][0]

    def at_end(self, clean_up: Callable[[], object]) -> None:
        """Has this called when the trial ends or fails. The last that was given comes first."""
        self._endings.append(clean_up)

    def path(self, path: str) -> str:
        """Where a path that the spec names is on this target."""
        return os.path.normpath(os.path.join(self.folder, os.path.expanduser(path)))

    def turns(self, until: Callable[[], bool] | None = None) -> Iterator[Turn]:
        """Yields each time in which this arm is to be measured. Every role loops over it once.

        Rounds of short turns go on `until` each role that gives one has had enough.
        """
        self._started, spent = perf_counter(), 0.0
        has_enough = until and (lambda: until() or self.is_overdue())
        for turn in take_turns(self._channel, self._order["turns"], has_enough):
            # Short turns share one allowance, and the stretch has another.
            self._turn, self._started = turn, perf_counter() - (spent if turn.is_short else 0)
            yield turn
            self._turn, spent = None, perf_counter() - self._started

    def record(
        self,
        metric: str,
        values: float | Iterable[float],
        *,
        weights: float | Iterable[float] | None = None,
        exact: bool = False,
        bound: tuple[float, float | None] | None = None,
        assumption: str | None = None,
        uncertainty: float | None = None,
        span: float | None = None,
        blocks: int | None = None,
        batched: bool = False,
        trim: float = 0.0,
        floor: float | None = None,
        turn: Turn | None = None,
    ) -> None:
        """Adds samples, in the metric's base unit. Call it outside the timed region.

        weights: each sample's denominator (for a throughput, its seconds), so that a mean is
            total over total.
        exact: the value was counted, and has no noise.
        bound: the truth lies between these multiples of the value; `(1, None)` makes it a lower
            bound, and `(0, 1)` an upper one.
        assumption: what the bound rests on. Verdicts name it.
        uncertainty: a systematic error that repeats cannot reveal, such as a clock's offset.
        span: the samples are in time order, spread evenly over this many seconds.
        blocks: the samples are this many equal blocks, interleaved with the other arms' blocks.
        batched: each sample is the average of several calls, so their spread is not a call's.
        trim: the share of each tail that per-repeat statistics leave out.
        floor: what a sample of doing nothing would have read.
        turn: the turn that they were taken in, if it is not the present one.
        """
        turn = turn or self._turn
        numbers = _listed(values)
        denominators = None if weights is None else _listed(weights)
        if denominators is not None and len(denominators) != len(numbers):
            raise ValueError(f"{metric}: {len(numbers)} values but {len(denominators)} weights")
        traits = {
            "exact": exact,
            "bound": bound,
            "assumption": assumption,
            "uncertainty": uncertainty,
            "span": span,
            "blocks": blocks,
            "batched": batched,
            "trim": trim,
            "floor": floor,
        }
        header: SampleBatch = {
            "type": "samples",
            "arm": self.arm,
            "metric": metric,
            "weighted": denominators is not None,
            "turn": turn._tag if turn else None,
            "traits": traits,
            "place": tracebacks.caller(),
        }
        for start in range(0, len(numbers), VALUES_PER_FRAME):
            part = [*numbers[start : start + VALUES_PER_FRAME]]
            if denominators is not None:
                part.extend(denominators[start : start + VALUES_PER_FRAME])
            try:
                payload = struct.pack(f"<{len(part)}d", *part)
            except struct.error:
                raise TypeError(f"{metric}: samples must be numbers") from None
            self._channel.write(header, payload)

    def count(self, metric: str, hits: int, total: int, **traits: Any) -> None:
        """Adds to a proportion: `hits` out of `total`. Other keywords are those of `record`."""
        if not 0 <= hits <= total:
            raise ValueError(f"{metric}: {hits} out of {total} is not a proportion")
        if total:
            self.record(metric, hits / total, weights=total, **traits)

    def note(self, key: str, value: Any) -> None:
        """Keeps a JSON value with the trial: a size, a back end, a count of rejected samples."""
        self._remark("note", key, value)

    def fact(self, key: str, value: str | float | None) -> None:
        """Adds to the environment of this role, such as what a device says of itself."""
        self._remark("fact", key, value)

    def library(self, name: str, version: str) -> None:
        """Names a native library that was really loaded. Python packages are found unaided."""
        self._remark("library", name, version)

    def caveat(self, code: str, message: str, remedy: str) -> None:
        self._remark("caveat", code, {"message": message, "remedy": remedy})

    def log(self, text: str, source: str | None = None) -> None:
        """Adds a line to the run's log of this role, or to another, such as `serial`."""
        self._channel.write({"type": "log", "text": text.rstrip("\n") + "\n", "source": source})

    def send(self, role: str, message: Any) -> None:
        """Sends a JSON value to another role, by way of the controller."""
        self._channel.send(self._peer(role), message)

    def receive(self, role: str) -> Any:
        """Waits for the next message from that role. A wait that cannot end fails the trial."""
        self._channel.announce_wait(self._peer(role), tracebacks.caller())
        return self._channel.receive(role)

    def poll(self, role: str) -> Any:
        """The next message from that role, or None if there is none yet."""
        return self._channel.poll(self._peer(role))

    def _peer(self, role: str) -> str:
        if role not in self.addresses:
            raise ValueError(f"there is no role {role!r}; choose from {', '.join(self.addresses)}")
        return role

    def _remark(self, kind: RemarkKind, key: str, value: Any) -> None:
        self._channel.write({"type": kind, "arm": self.arm, "key": key, "value": value})


def _listed(values: Any) -> Sequence[float]:
    """Without copying what can be sliced, since a stream has many samples."""
    if not hasattr(values, "__iter__"):
        return [values]
    return values if hasattr(values, "tobytes") or isinstance(values, list) else list(values)
