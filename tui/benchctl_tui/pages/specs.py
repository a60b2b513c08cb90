"""Specs: the project's and the shipped ones, with their plans."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical, VerticalScroll
from textual.widgets import DataTable, Static

import benchctl
from benchctl_reports.text.wording import counted, place, plain_lines
from benchctl_tui.catalog import SpecEntry, examine, find_entries
from benchctl_tui.editor import editor_command, run_editor
from benchctl_tui.messages import OpenRun, complain, tell
from benchctl_tui.pages.page import Page
from benchctl_tui.session import spawn
from benchctl_tui.text import badge, muted, outcome, pairs, plain, when
from benchctl_tui.widgets.table import Column, ItemTable, Search


class SpecsPage(Page):
    GUIDE = (
        "The specs in and below this folder, then the shipped ones. A spec is read again "
        "whenever it is saved. `not here` means that this machine lacks something, and "
        "`own code` that the spec brings a plugin, which is loaded only once you agree."
    )
    AUTO_FOCUS = "ItemTable"
    BINDINGS = [
        Binding("r", "run", "Run…", tooltip="Run this spec, with options"),
        Binding("t", "try", "Try", tooltip="Start a quick run of this spec"),
        Binding("e", "edit", "Edit", tooltip="Open this spec in $EDITOR"),
        Binding("l", "last", "Last run", tooltip="Open this spec's last run"),
        Binding("slash", "search", "Search"),
    ]

    def body(self) -> ComposeResult:
        self._last: dict[str, benchctl.RunEntry] = {}
        self._reading = False
        self.table = ItemTable[SpecEntry](
            [
                Column("spec", lambda entry: entry.name, elastic=True),
                Column("from", lambda entry: muted(_origin(entry)), elastic=True),
                Column("time", _duration, lambda entry: entry.plan and entry.plan.seconds),
                Column("here", lambda entry: badge(entry.state)),
                Column("last run", self._last_outcome),
            ],
            identify=lambda entry: entry.path,
            words=_words,
        )
        yield Static(id="welcome")
        with Container(id="specs"):
            with Vertical(classes="panel list") as panel:
                panel.border_title = "Specs"
                yield Search("search names, descriptions and scenarios")
                yield self.table
            with VerticalScroll(classes="panel", id="plan"):
                yield Static(id="spec")
            with VerticalScroll(classes="panel", id="source"):  # only on a wide screen
                yield Static()

    def on_mount(self) -> None:
        self.table.show(find_entries())
        self.set_interval(1, self._notice_saves)

    def reload(self) -> None:
        self._reading = True
        spawn(self, self._read, "load")

    async def _read(self) -> None:
        """One spec at a time, the one under the cursor first, so that other work can cut in."""
        known = {entry.path: entry for entry in self.table.items}
        found = await self.session.read(find_entries)
        entries = {entry.path: known.get(entry.path, entry) for entry in found}
        if entries.keys() != known.keys():
            self.table.show(list(entries.values()))
        stale = [path for path, entry in entries.items() if entry.is_stale]
        while stale:
            current = self.table.current
            path = current.path if current and current.path in stale else stale[0]
            stale.remove(path)
            work = partial(examine, entries[path], self.session.registry)
            entries[path] = await self.session.read(work)
            if len(stale) % 10 == 0 or (current and current.path == path):
                self.table.show(list(entries.values()))
        self._reading = False
        self.fetch(self.session.runs, self._show_last_runs, "runs")

    def _show_last_runs(self, runs: list[benchctl.RunEntry]) -> None:
        self._last = {run.name: run for run in reversed(runs)}
        self.table.show(self.table.items)
        welcome = self.query_one("#welcome", Static)
        welcome.display = not runs
        welcome.update("No runs yet. Pick a spec, and press [b]t[/] to try it in a quick run.")

    def _notice_saves(self) -> None:
        watching = self.is_active and self.is_ready and not self._reading
        if watching and any(entry.is_stale for entry in self.table.items):
            self.reload()

    def _last_outcome(self, entry: SpecEntry) -> Text:
        run = self._last.get(entry.name)
        return badge(outcome(run) if run else None)

    @on(ItemTable.Moved)
    def _describe(self) -> None:
        entry = self.table.current
        shown = Group(*self._about(entry)) if entry else muted("No spec matches.")
        self.fill("#spec", shown)
        self.query_one("#plan").border_title = plain(entry.name if entry else "")
        self.query_one("#source").border_title = plain(entry.path.name if entry else "")
        self.fill("#source Static", _source(entry))
        self.query_one(".list").border_subtitle = counted(len(self.table.shown), "spec")
        self.refresh_bindings()

    def _about(self, entry: SpecEntry) -> Iterator[RenderableType]:
        if entry.description:
            yield plain(entry.description, "bold")
        if entry.error:
            yield plain(entry.error, "red")
            yield muted("Press e to edit it.")
        for obstacle in entry.obstacles:
            yield badge("not here", f"{obstacle.subject}: {obstacle.detail}")
            yield muted(f"→ {obstacle.remedy}")
        takes, last = None, None
        if entry.plan and entry.quick_plan:
            quick = benchctl.rough_duration(entry.quick_plan.seconds)
            takes = f"{entry.plan.duration}, or {quick} as a quick run"
        if run := self._last.get(entry.name):
            told = f"  {when(run.date)}{', quick' if run.quick else ''}"
            last = Text.assemble(self._last_outcome(entry), told)
        files = ", ".join(path.name for path in entry.plugins)
        code = files and f"{files}, loaded only when you run this spec"
        command = self.session.command("run", entry.file.reference)
        yield pairs([("takes", takes), ("last run", last), ("code", code), ("command", command)])
        for benchmark in entry.plan.benchmarks if entry.plan else ():
            yield Text()
            yield Text.assemble(plain(benchmark.name, "bold blue"), "  ", muted(benchmark.scenario))
            if benchmark.description:
                yield plain(benchmark.description)
            yield pairs(_outline(benchmark))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        entry = self.table.current
        if action == "last":
            return entry is not None and entry.name in self._last
        return entry is not None or action not in ("run", "try", "edit")

    @on(DataTable.RowSelected)
    def action_run(self) -> None:
        if entry := self.table.current:
            self.offer_run(entry)

    def action_try(self) -> None:
        if entry := self.table.current:
            self.offer_run(entry, quick=True)

    def action_last(self) -> None:
        if entry := self.table.current:
            self.post_message(OpenRun(self._last[entry.name].id))

    def action_edit(self) -> None:
        entry = self.table.current
        if entry and entry.file.shipped:
            copy = Path(entry.path.name)
            detail = f"A shipped spec is part of benchctl. Your own is {copy}, in this folder."
            self.confirm("Edit a copy?", detail, "Edit", partial(self._edit, copy, entry))
        elif entry:
            self._edit(entry.path, entry)

    def _edit(self, path: Path, entry: SpecEntry) -> None:
        try:
            command = editor_command(path, entry.error_line)
            if entry.file.shipped and not path.exists():
                shutil.copyfile(entry.path, path)
        except (benchctl.UsageError, OSError) as error:
            complain(self.app, error)
            return
        with nullcontext() if self.app.is_headless else self.app.suspend():
            trouble = run_editor(command)
        if trouble:
            tell(self.app, trouble, "error")
        self.reload()


def _source(entry: SpecEntry | None) -> RenderableType:
    if entry is None or not entry.text:
        return Text()
    from rich.syntax import Syntax

    return Syntax(
        plain_lines(entry.text),
        "yaml",
        theme="ansi_dark",  # by colour names, so it follows the app's theme
        line_numbers=True,
        word_wrap=True,
        highlight_lines={entry.error_line or 0},
    )


def _origin(entry: SpecEntry) -> str:
    return "shipped" if entry.file.shipped else f"{entry.path.parent.as_posix()}/"


def _duration(entry: SpecEntry) -> str:
    return benchctl.rough_duration(entry.plan.seconds) if entry.plan else ""


def _words(entry: SpecEntry) -> str:
    scenarios = [benchmark.scenario for benchmark in entry.plan.benchmarks] if entry.plan else []
    known = [entry.name, entry.path.name, entry.description, _origin(entry), entry.state or ""]
    return " ".join([*known, *scenarios])


def _outline(benchmark: benchctl.PlannedBenchmark) -> Iterator[tuple[str, str]]:
    labels = [case.label for case in benchmark.cases if case.label]
    some = "; ".join(labels if len(labels) <= 6 else [*labels[:4], "...", labels[-1]])
    given = (item for item in benchmark.settings.items() if item[0] not in benchmark.defaults)
    yield "params", ", ".join(f"{name}={value}" for name, value in given)
    yield "cases", f"{len(labels)}: {some}" if labels else ""
    yield "arms", place(*benchmark.cases[0].params)
    yield "targets", ", ".join(f"{role}={url}" for role, url in benchmark.targets.items())
    yield "repeats", str(benchmark.stopping)
    yield "stats", ", ".join(f"{name}={stat}" for name, stat in benchmark.stats.items())
    yield "budgets", ", ".join(dict.fromkeys(budget.metric for budget in benchmark.budgets))
