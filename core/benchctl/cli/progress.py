"""Shows a run's progress on stderr: a bar on a terminal, plain lines elsewhere."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from benchctl.model.events import Event, Failed, Logged, RunFinished, RunStarted, TrialStarted

if TYPE_CHECKING:
    from rich.console import Group

    from benchctl.model.plan import Plan


def say(text: str) -> None:
    click.echo(text, err=True)


def build_lines(event: Event) -> None:
    """A listener for commands that take many runs: it shows only connecting and building."""
    if isinstance(event, Logged) and event.source == "targets":
        say(f"  {event.text.rstrip()}")


class LineDisplay:
    """At most one line every few seconds, so that a CI log stays readable."""

    PAUSE = 5.0

    def __init__(self, debug: bool) -> None:
        self._debug = debug
        self._last = -self.PAUSE
        self.resuming = self._measured = False
        self._told: set[str] = set()
        self._plan: Plan | None = None

    def __call__(self, event: Event) -> None:
        match event:
            case RunStarted(run, plan):
                self._plan = plan
                self.say(f"{'Resuming' if self.resuming else 'Running'} {plan.name} as {run}")
            case RunFinished(result) if result.status == "complete" and not self._measured:
                self.say(
                    "Nothing was left to measure. --precision or --time-limit can ask for more."
                )
            case TrialStarted():
                self._measured = True
                self.advance(event)
            case Logged(source, text) if source == "targets" or self._debug:
                self.say(text.rstrip("\n"))
            case Failed(problem) if problem.message not in self._told:
                self._told.add(problem.message)
                place = " ".join(filter(None, (problem.benchmark, problem.case_label, problem.arm)))
                where = f"{place}: " if place else ""
                self.complain(f"error: {where}{problem.message}", problem.remedy)

    def say(self, text: str) -> None:
        say(text)

    def complain(self, error: str, remedy: str) -> None:
        self.say(f"{error}\n{remedy}".rstrip())

    def advance(self, trial: TrialStarted) -> None:
        if time.monotonic() - self._last >= self.PAUSE:
            self._last = time.monotonic()
            self.say(f"  {self._describe(trial)} ({self._left(trial.seconds_left)})")

    def _describe(self, trial: TrialStarted) -> str:
        place = " ".join(filter(None, (trial.benchmark, trial.case_label)))
        return f"{place}, {trial.step(self._plan)}: {', '.join(trial.arms)}"

    def _left(self, seconds: float) -> str:
        return f"{self._plan.roughly(seconds)} left" if self._plan else ""

    def close(self) -> None:
        pass


class BarDisplay(LineDisplay):
    def __init__(self, debug: bool, summary_follows: bool) -> None:
        from rich.console import Console
        from rich.live import Live

        super().__init__(debug)
        self._started = self._due = time.monotonic()
        self._doing = "starting"
        self._summary_follows = summary_follows
        self._errors: list[str] = []
        # Drawing costs the machine that is being measured, so it is rare.
        console = Console(stderr=True)
        self._live = Live(self, console=console, refresh_per_second=2, transient=True)
        self._live.start()

    def say(self, text: str) -> None:
        self._live.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def complain(self, error: str, remedy: str) -> None:
        """Where the summary will say it all again, it goes away with the bar."""
        if self._summary_follows:
            self._errors.append(error.partition("\n")[0])
        else:
            super().complain(error, remedy)

    def advance(self, trial: TrialStarted) -> None:
        self._doing, self._due = self._describe(trial), time.monotonic() + trial.seconds_left

    def close(self) -> None:
        self._live.stop()

    def __rich__(self) -> Group:
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        spent, left = time.monotonic() - self._started, max(0.0, self._due - time.monotonic())
        known = self._due > self._started
        line = Table.grid(padding=(0, 2))
        line.add_row(
            ProgressBar(spent + left, spent if known else 0, width=24),
            Text(self._left(left) if known else "", no_wrap=True),
            Text(self._doing, no_wrap=True, overflow="ellipsis"),
        )
        return Group(*(Text(error, "red") for error in self._errors[-3:]), line)


@contextmanager
def progress_display(debug: bool, summary_follows: bool) -> Iterator[LineDisplay]:
    display = BarDisplay(debug, summary_follows) if sys.stderr.isatty() else LineDisplay(debug)
    try:
        yield display
    finally:
        display.close()
