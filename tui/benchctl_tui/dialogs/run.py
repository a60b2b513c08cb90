"""Sets a run's options. Its fields come from the scenarios' own models."""

import asyncio
import json
from collections.abc import Iterator
from functools import partial

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Input, Select, Static

from benchctl import (
    Options,
    Plan,
    PlannedBenchmark,
    Registry,
    UsageError,
    make_plan,
    one_line,
)
from benchctl_reports.text.wording import counted
from benchctl_tui.dialogs.dialog import Dialog, Switch, field
from benchctl_tui.messages import StartRun, complain, tell
from benchctl_tui.session import Session, spawn
from benchctl_tui.text import badge, explain, muted, plain

#: Seconds without a key before the options are checked.
PAUSE = 0.15


class RunDialog(Dialog):
    AUTO_FOCUS = "#yes"
    BINDINGS = [
        Binding("ctrl+r", "accept", "Run"),
        Binding("ctrl+y", "copy", "Copy the command"),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, session: Session, reference: str) -> None:
        copy = Button("Copy command (^y)", action="screen.copy", compact=True)
        super().__init__(f"Run {reference}", "Run (^r)", copy)
        self._session, self._reference = session, reference
        self._built = self._starting = False
        self._hints: dict[Widget, str] = {}
        #: The plans of the spec as it is written: full, and quick.
        self._written: list[Plan] = []

    def body(self) -> ComposeResult:
        yield Form()
        yield Static(id="hint")
        yield Static(id="outlook")
        yield Static(id="command")

    def on_mount(self) -> None:
        spawn(self, self._build, "build")

    async def _build(self) -> None:
        def load() -> tuple[Registry, list[Plan]]:
            base = self._session.registry
            plans = [make_plan(self._reference, Options(quick), base) for quick in (False, True)]
            return base.with_files(plans[0].plugins), plans

        try:
            self._registry, self._written = await self._session.read(load)
        except Exception as error:
            complain(self.app, error)
            self.dismiss()
            return
        await self.query_one(Form).mount_all(list(self._fields(self._written[0])))
        self._built = True
        spawn(self, partial(self._check, self._starting), "check")

    def _fields(self, plan: Plan) -> Iterator[Widget]:
        quick = Switch("a short run that checks the set-up")
        yield self._field("quick", quick, "It uses the spec's quick settings; do not quote it.")
        several = len(plan.benchmarks) > 1
        if several:
            names = [(plain(benchmark.name), benchmark.name) for benchmark in plan.benchmarks]
            only = Select(names, prompt="all", name="only", compact=True)
            yield self._field("benchmark", only, "Run one benchmark alone.")
        against = Input(placeholder="no other revision", name="against", compact=True)
        yield self._field(
            "against", against, "A commit or branch to compare the working tree with."
        )
        repeats = Input(placeholder="as the spec says", name="repeats", compact=True)
        yield self._field("repeats", repeats, "Take exactly this many.")
        precision = Input(placeholder="as the spec says", name="precision", compact=True)
        yield self._field(
            "precision", precision, "Repeat until each main comparison is known to ± this: 1%."
        )
        yield self._field(
            "label", Input(name="label", compact=True), "A note to keep with the run."
        )
        yield Static("Targets", classes="heading")
        usages = ", ".join(target.usage for target in self._registry.targets.values())
        for role in dict.fromkeys(role for b in plan.benchmarks for role in b.targets):
            urls = dict.fromkeys(b.targets[role] for b in plan.benchmarks if role in b.targets)
            editor = Input(
                placeholder=one_line(", ".join(urls)), name=f"target {role}", compact=True
            )
            yield self._field(role, editor, usages)
        for benchmark in plan.benchmarks:
            yield Static(plain(f"{benchmark.name} ({benchmark.scenario})"), classes="heading")
            yield from self._parameters(benchmark, f"{benchmark.name}." if several else "")

    def _parameters(self, benchmark: PlannedBenchmark, prefix: str) -> Iterator[Widget]:
        scenario = self._registry.scenario(benchmark.scenario)
        declared = {info.name: info for info in scenario.describe_params()}
        arms = list(benchmark.cases[0].params.values())
        names = dict.fromkeys([*declared, *(name for params in arms for name in params)])
        unset = {name for name in names if all(p.get(name) in (None, [], {}) for p in arms)}
        for name in sorted(names, key=lambda name: name in unset or name in benchmark.defaults):
            info = declared.get(name)
            editor = Input(name=f"set {prefix}{name}", compact=True)
            editor.disabled = len({json.dumps(params.get(name)) for params in arms}) > 1
            hint = f"{info.description} ({info.kind})" if info else "A value of the spec's own."
            if info and info.choices:
                editor.suggester = SuggestFromList(info.choices)
            yield self._field(name, editor, hint)

    def _field(self, label: str, editor: Widget, hint: str) -> Widget:
        self._hints[editor] = hint
        return field(label, editor)

    def _show_written(self, plan: Plan) -> None:
        """An empty field shows the value that the run would have."""
        for benchmark in plan.benchmarks:
            scenario = self._registry.scenario(benchmark.scenario)
            prefix = f"set {benchmark.name}." if len(plan.benchmarks) > 1 else "set "
            every = [params for case in benchmark.cases for params in case.params.values()]
            for editor in self.query(Input):
                if (name := str(editor.name).removeprefix(prefix)) in every[0]:
                    values = (params[name] for params in every if params.get(name) is not None)
                    told = ", ".join(dict.fromkeys(scenario.format_param(name, v) for v in values))
                    told = f"by arm: {told}" if editor.disabled else told
                    editor.placeholder = one_line(told)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self.query_one("#hint", Static).update(muted(self._hints.get(event.widget, "")))

    def _typed(self, kind: str) -> dict[str, str]:
        found = (
            (str(editor.name).partition(" "), editor.value.strip()) for editor in self.query(Input)
        )
        return {name: value for (own, _, name), value in found if own == kind and value}

    def _options(self) -> tuple[Options, str | None]:
        """Raises UsageError."""
        repeats = self._typed("repeats").get("")
        if repeats and not (repeats.isdecimal() and len(repeats) < 10 and int(repeats)):
            raise UsageError(f"repeats: expected a whole number from 1, found '{repeats}'")
        options = Options(
            quick=self.query_one(Switch).value,
            targets=[f"{role}={url}" for role, url in self._typed("target").items()],
            overrides=[f"{name}={value}" for name, value in self._typed("set").items()],
            only=[str(select.value) for select in self.query(Select) if not select.is_blank()],
            repeats=int(repeats) if repeats else None,
            precision=self._typed("precision").get(""),
            against=self._typed("against").get(""),
        )
        return options, self._typed("label").get("")

    @on(Input.Changed)
    @on(Select.Changed)
    @on(Checkbox.Changed)
    def _changed(self) -> None:
        if self._built and not self._starting:
            spawn(self, partial(self._check, False), "check")

    async def _check(self, start: bool) -> None:
        outlook = self.query_one("#outlook", Static)
        try:
            options, label = self._options()
            self._show_written(self._written[options.quick])
            words = [self._reference, *options.arguments(), *(["--label", label] if label else [])]
            self.query_one("#command", Static).update(plain(self._session.command("run", *words)))
            await asyncio.sleep(0 if start else PAUSE)
            work = partial(make_plan, self._reference, options, self._session.registry)
            plan = await self._session.read(work)
        except Exception as error:
            outlook.update(badge("broken", explain(error)))
            return
        finally:
            self._starting = self._starting and not start
        cases = counted(sum(len(benchmark.cases) for benchmark in plan.benchmarks), "case")
        outlook.update(badge("ready", f"{cases}, {plan.duration}"))
        if start and self.is_active:
            self.app.post_message(StartRun(plan, label))
            self.dismiss()

    def accept(self) -> None:
        if self._built and not self._starting:
            spawn(self, partial(self._check, True), "check")
        self._starting = True

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(str(self.query_one("#command", Static).content))
        tell(self.app, "Sent the command to the terminal's clipboard.")


class Form(VerticalScroll, can_focus=False, inherit_bindings=False):
    """The arrows move between its fields, instead of scrolling it."""
