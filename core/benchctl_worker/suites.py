"""A suite as its measuring module sees it: benchmarks to find, and then to run one by one."""

from __future__ import annotations

import gc
import os
import sys

from benchctl_worker import endings
from benchctl_worker.timing import INTERLEAVER
from benchctl_worker.timing.arms import LocalArms
from benchctl_worker.tracebacks import after_a_failure
from benchctl_worker.trial import Failure, Trial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

    from benchctl_worker.channel import Channel
    from benchctl_worker.messages import Order, Upcoming
    from benchctl_worker.timing.operation import Operation


_shared_names: list[str] = []


class Found:
    """A benchmark that `find(trial)` has found, or a part of the suite that it cannot load.

    details: JSON values that `serve` needs to run it, and the declaration to choose its metrics.
    title: a shorter name for people, unique too.
    source: its own code. Arms whose copies differ in more than spacing are not called changed.
    error: why it cannot be loaded. `name` is then how the names of that part's benchmarks begin.
    """

    def __init__(
        self,
        name: str,
        details: Mapping[str, Any] | None = None,
        *,
        title: str | None = None,
        source: str | None = None,
        error: str | BaseException | None = None,
    ) -> None:
        from binascii import crc32

        self.name, self.title, self.details = name, title or name, dict(details or {})
        self.version = source and str(crc32("".join(source.split()).encode(errors="replace")))
        self.error = endings.describe(error) if isinstance(error, BaseException) else error


class SuiteBenchmark:
    """The benchmark that is to run now."""

    def __init__(self, channel: Channel, order: Order) -> None:
        self._channel, self._order = channel, order
        self.trial = Trial(channel, order, *order["arms"])
        self.name: str = self.trial.params["test"]
        self.details: dict[str, Any] = self.trial.params["details"]
        self.was_measured = False

    def measure(self, operation: Operation | Callable[[], Any]) -> None:
        """Times it, in turns with the other arms. Call it once, when its set-up is done."""
        if self.was_measured:
            raise Failure("it measures two things", "Make a benchmark of each.")
        if _shared_names:
            self.trial.note("benchmark_code", _shared_names)
        was_collecting = gc.isenabled()
        try:
            LocalArms.of(self._order, [self.trial], lambda _: operation).take_trial(
                self._channel, self._order
            )
        finally:
            (gc.enable if was_collecting else gc.disable)()
        self.was_measured = True


class Suite:
    """The benchmarks that one fresh process is to run. `serve(suite)` starts the harness once."""

    def __init__(self, channel: Channel, order: Order) -> None:
        self._channel = channel
        self._present = SuiteBenchmark(channel, order)
        self._order = order
        #: That of the first benchmark. The others differ in `test` and `details` alone.
        self.trial = self._present.trial
        #: The name and details of each that is still to run, the present one first.
        self.ahead: list[Upcoming] = [(self._present.name, self._present.details), *order["ahead"]]

    def each(self, run: Callable[[SuiteBenchmark], None]) -> None:
        """Calls `run` for one after another. One that fails, or raises Skipped, stops no other."""
        while self.ahead:
            order, stays = self._order, len(self.ahead) > 1
            try:
                run(self._present)
                for _, clean_up in endings.clean_ups([self._present.trial]):
                    clean_up()
                if not self._present.was_measured:
                    raise Failure("it measured nothing", "`serve` must call benchmark.measure.")
            except (Exception, SystemExit) as error:
                for _, clean_up in endings.clean_ups([self._present.trial]):
                    after_a_failure(clean_up)
                ending: Any = endings.failed(order, error, self._present.trial.arm, stays)
            else:
                ending = endings.done(order, stays)
            del self.ahead[0]
            self._channel.write(ending)
            if stays:
                self._order = self._channel.next_order(INTERLEAVER)
                self._present = SuiteBenchmark(self._channel, self._order)


def share_code(is_benchmark_code: Callable[[str], bool]) -> None:
    """Says which top-level Python names are the suite's own, and so no part of any revision."""
    finders = [finder for finder in sys.meta_path if hasattr(finder, "release_names")]
    _shared_names.extend(name for own in finders for name in own.release_names(is_benchmark_code))


def enter_folder(trial: Trial) -> None:
    """Makes the suite's `folder` the current one."""
    folder = trial.path(trial.params["folder"])
    if not os.path.isdir(folder):
        raise Failure(f"there is no folder {folder}", "Correct `folder`.")
    os.chdir(folder)


def note_found(trial: Trial, find: Callable[[Trial], Iterable[Found]]) -> None:
    """An arm that cannot load its suite says so, as the other arms' lists are still of use."""
    try:
        enter_folder(trial)
        found = list(find(trial))
    except (Exception, SystemExit) as error:
        if isinstance(error, Failure) and error.remedy and not trial.checkout:
            raise
        found = [Found("", error=error)]
    trial.note("found", list(map(vars, found)))
