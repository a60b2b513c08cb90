"""A run that is being measured. Its threads only leave notes here; the page reads them later."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from benchctl import (
    BudgetResult,
    Event,
    Execution,
    Failed,
    Listener,
    Logged,
    Plan,
    Problem,
    RepeatFinished,
    Result,
    Row,
    RunStarted,
    TrialFinished,
    TrialStarted,
)

#: The analysis between repeats may take one part in this many of the run's time.
ANALYSIS_SHARE = 10
#: The least seconds between two drawings of the plots.
DRAWING_PAUSE = 1.0
SAMPLES_PER_TRIAL = 200
MOST_SAMPLES = 20_000
MOST_LOG_LINES = 500
LONGEST_LINE = 500

Begin = Callable[[Sequence[Listener]], Execution]


@dataclass(frozen=True)
class Look:
    """What was known of a case after some repeats."""

    repeats: int
    rows: list[Row]
    budgets: list[BudgetResult]


@dataclass
class CaseWatch:
    """The case that is being measured."""

    benchmark: str
    label: str
    #: By metric and arm: some of the samples, in the order taken.
    samples: dict[tuple[str, str], list[float]] = field(default_factory=dict)
    looks: list[Look] = field(default_factory=list)
    #: Sustained stretches overruled its short blocks, and are what is shown.
    sustained: bool = False


def _settle() -> None:
    """Waits, for a second at most, until this process has stopped drawing and loading."""
    for _ in range(40):
        before = time.process_time()
        time.sleep(0.025)
        if time.process_time() - before < 0.003:
            return


class LiveRun:
    """A run that a thread is measuring, and all that the Live page shows of it."""

    def __init__(self, name: str, begin: Begin, draw: Callable[[], None]) -> None:
        """`draw` is called between trials, and returns when the screen is up to date."""
        self.name = name
        self.run_id: str | None = None
        self.plan: Plan | None = None
        self.trial: TrialStarted | None = None
        self.case: CaseWatch | None = None
        #: The latest snapshot, and in the end the stored result.
        self.result: Result | None = None
        self.problems: list[Problem] = []
        #: Why the run could not begin or end.
        self.error: Exception | None = None
        #: Each line that the page has yet to show, with its source.
        self.logs: deque[tuple[str, str]] = deque(maxlen=MOST_LOG_LINES)
        self._unended: dict[str, str] = {}
        #: Counts the changes that are worth drawing again.
        self.version = 0
        self.cancelled = False
        self.ended = False
        self._execution: Execution | None = None
        self._started = time.monotonic()
        self._due: float | None = None
        self._stopped: float | None = None
        self._next_look = self._next_drawing = 0.0
        self._draw = draw
        self._news_since: float | None = None
        self._thread = threading.Thread(target=self._measure, args=(begin,), daemon=True)
        self._thread.start()

    @property
    def seconds(self) -> float:
        return (self._stopped or time.monotonic()) - self._started

    @property
    def seconds_left(self) -> float | None:
        now = self._stopped or time.monotonic()
        return None if self._due is None else max(0.0, self._due - now)

    @property
    def status(self) -> str:
        if not self.ended:
            return "running"
        return self.result.status if self.result and not self.error else "failed"

    @property
    def share_done(self) -> float:
        if self.status == "complete":
            return 1.0
        left = self.seconds_left
        return 0.0 if left is None else min(0.99, self.seconds / (self.seconds + left))

    def cancel(self) -> None:
        """Returns at once; closing a slow connection may take a while."""
        if not (self.cancelled or self.ended):
            self.cancelled = True
            if self._execution:
                threading.Thread(target=self._execution.cancel, daemon=True).start()

    def publish(self, older_than: float = 0.0) -> None:
        """Lets the page draw what is new. During a trial, only what has waited too long."""
        since = self._news_since
        if since is not None and time.monotonic() - since >= older_than:
            self._news_since = None
            self.version += 1

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _measure(self, begin: Begin) -> None:
        try:
            self._execution = begin([self._hear])
            if self.cancelled:
                self._execution.cancel()
            self._keep(self._execution.finish())
        except Exception as error:
            self.error = error
        self.logs.extend(item for item in list(self._unended.items()) if item[1])
        self._stopped = time.monotonic()
        self.ended = True

    def _hear(self, event: Event) -> None:
        match event:
            case Logged(source, text):
                *whole, rest = (self._unended.pop(source, "") + text).split("\n")
                self.logs.extend((source, line[:LONGEST_LINE]) for line in whole)
                self._unended[source] = rest[-LONGEST_LINE:]
                return
            case TrialStarted():
                self.trial, self._due = event, time.monotonic() + event.seconds_left
                if event.seconds >= DRAWING_PAUSE or time.monotonic() >= self._next_drawing:
                    self.publish()
                    self._draw()
                    _settle()
                    self._next_drawing = time.monotonic() + DRAWING_PAUSE
                return
            case RunStarted(run, plan):
                self.run_id, self.plan = run, plan
                self._look()
            case TrialFinished():
                self._keep_samples(event)
            case RepeatFinished() if time.monotonic() >= self._next_look:
                self._look()
            case Failed(problem):
                self.problems.append(problem)
        self._news_since = self._news_since or time.monotonic()

    def _look(self) -> None:
        """The run loop waits for its listeners, so this never overlaps a trial."""
        assert self._execution
        started = time.monotonic()
        self._keep(self._execution.snapshot())
        self._next_look = started + ANALYSIS_SHARE * (time.monotonic() - started)

    def _keep(self, result: Result) -> None:
        self.result = result
        if case := self.case:
            here = (case.benchmark, case.label)
            rows = [row for row in result.results if (row.benchmark, row.case_label) == here]
            budgets = [b for b in result.budgets if (b.benchmark, b.case_label) == here]
            if not case.sustained and any(row.sustained for row in rows):
                case = self.case = CaseWatch(*here, sustained=True)
            repeats = max((len(row.repeats) for row in rows), default=0)
            if repeats > (case.looks[-1].repeats if case.looks else 0):
                case.looks.append(Look(repeats, rows, budgets))

    def _keep_samples(self, event: TrialFinished) -> None:
        case = self.case
        if case is None or (case.benchmark, case.label) != (event.benchmark, event.case_label):
            case = self.case = CaseWatch(event.benchmark, event.case_label)
        if event.trial.header.sustained != case.sustained:
            return
        for metric, series in event.trial.series.items():
            key = metric, event.trial.header.arm
            some = series.values[:: math.ceil(len(series.values) / SAMPLES_PER_TRIAL) or 1]
            case.samples[key] = [*case.samples.get(key, ()), *some.tolist()][-MOST_SAMPLES:]
