"""Results: every run of the store."""

from functools import partial

from rich.console import Group
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.widgets import DataTable, Static

from benchctl import BenchctlError, RunEntry
from benchctl_reports.text.wording import counted
from benchctl_tui.messages import OpenRun, ResumeRun
from benchctl_tui.pages.page import Page
from benchctl_tui.text import badge, badge_width, muted, outcome, plain, when
from benchctl_tui.widgets.table import Column, ItemTable, Search

WORST_FIRST = ("damaged", "failed", "fail", "inconclusive", "interrupted", "warn", "running")
#: Few enough that the preview need not wait for them.
ANSWERS_AT_ONCE = 4


class ResultsPage(Page):
    GUIDE = (
        "Every run in the store, the newest first, with its first answer. "
        "A search keeps the runs that have all of its "
        "words: try a spec's name, a verdict, a label, or a date such as 2026-03. Marked runs "
        "are numbered, and Compare sets the others against the first."
    )
    AUTO_FOCUS = "ItemTable"
    BINDINGS = [
        Binding("o", "open", "Open", tooltip="Open this run"),
        Binding("space", "mark", "Mark", tooltip="Mark or unmark this run"),
        Binding("c", "compare", "Compare", tooltip="Compare the marked runs"),
        Binding("x", "export", "Export", tooltip="Export the marked runs, or else this one"),
        Binding("u", "resume", "Resume", tooltip="Resume this run"),
        Binding("slash", "search", "Search the runs", show=False),
        Binding("f5", "refresh", "Read the store again", show=False),
    ]

    def body(self) -> ComposeResult:
        #: By run id, its first answer; and the runs for which that is up to date.
        self._answers: dict[str, str] = {}
        self._answered: set[str] = set()
        self.table = ItemTable[RunEntry]([], lambda run: run.id, _words, lines=2)
        with Vertical(classes="panel list", id="runs-list") as panel:
            panel.border_title = "Runs"
            yield Search("search by spec, verdict, date, label or commit")
            yield self.table
        with VerticalScroll(classes="panel", id="preview"):
            yield Static()

    def _columns(self) -> list[Column[RunEntry]]:
        return [
            Column("#", self._mark, width=2),
            Column("date", lambda run: when(run.date), lambda run: run.order, width=10),
            Column("spec", lambda run: run.name, elastic=True),
            Column("verdict", _verdict, _severity, width=badge_width(WORST_FIRST)),
            Column("answer", self._answer, elastic=True, width=60, fills=True),
            Column("label", _label, elastic=True),
            Column("run", lambda run: muted(run.id), optional=True),
            Column("commit", lambda run: muted(run.revision), optional=True),
        ]

    def reload(self) -> None:
        self._answered.clear()
        self.fetch(self.session.runs, self._show)

    def _show(self, runs: list[RunEntry]) -> None:
        if runs:
            self.vacate(None)
        else:
            self.invite(f"The store {self.session.store.folder} has no runs yet.")
        self.table.plan = self.table.plan or self._columns()
        self.table.show(runs)

    def _answer(self, run: RunEntry) -> str:
        return self._answers.get(run.id, "")

    @on(ItemTable.Scrolled)
    def _fetch_answers(self) -> None:
        """Only for the runs in view, since each has to be read."""
        runs = [run for run in self.table.in_view if run.id not in self._answered]

        def show(found: dict[str, str]) -> None:
            self._answers |= found
            self._answered.update(found)
            self.table.redraw()
            if runs[ANSWERS_AT_ONCE:]:
                self._fetch_answers()

        def read() -> dict[str, str]:
            return {run.id: self._read_answer(run) for run in runs[:ANSWERS_AT_ONCE]}

        if runs:
            self.fetch(read, show, "answers")
        else:
            self.table.redraw()

    def _read_answer(self, run: RunEntry) -> str:
        from benchctl_reports.text.answers import answers

        if run.status == "running":
            return ""
        try:
            found = answers(self.session.open(run.id)[1])
        except BenchctlError:  # the preview says why
            return ""
        return found[0].sentence if found else ""

    def _mark(self, run: RunEntry) -> Text:
        marked = self.session.marked
        return plain(marked.index(run.id) + 1 if run.id in marked else " ", "bold blue")

    @on(ItemTable.Moved)
    def _preview(self) -> None:
        run, panel = self.table.current, self.query_one("#preview")
        marked = f", {len(self.session.marked)} marked" if self.session.marked else ""
        self.query_one(".list").border_subtitle = counted(len(self.table.shown), "run") + marked
        panel.border_title = plain(run.id if run else "")
        self.refresh_bindings()
        self.fetch(partial(self._summary, run), panel.query_one(Static).update, "preview")
        self._fetch_answers()

    def _summary(self, run: RunEntry | None) -> Text | Group:
        from benchctl_reports.text.answers import answers
        from benchctl_tui.widgets import facts

        if run is None:
            return muted("No run matches.")
        if run.status == "running":
            return muted("This run is being measured.")
        try:
            result = self.session.open(run.id)[1]
        except BenchctlError as error:
            return plain(error, "red")
        doubts = facts.doubts(result, result.problems)
        return Group(facts.answer(answers(result), self.size.width, 8), *doubts)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        run = self.table.current
        if action == "resume":
            return run is not None and run.status in ("interrupted", "failed")
        readable = run is not None and run.status != "damaged"
        return readable or action not in ("open", "mark", "compare", "export")

    @on(DataTable.RowSelected)
    def action_open(self) -> None:
        if run := self.table.current:
            self.post_message(OpenRun(run.id))

    def action_mark(self) -> None:
        if run := self.table.current:
            self.toggle_mark(run.id)
            self.table.show(self.table.items)

    def action_compare(self) -> None:
        """With one run marked, the one under the cursor is the other."""
        marked, run = self.session.marked, self.table.current
        if run and len(marked) == 1 and run.id not in marked:
            marked.append(run.id)
        self.app.switch_mode("compare")

    def action_export(self) -> None:
        if run := self.table.current:
            self.offer_export(list(self.session.marked) or [run.id])

    def action_resume(self) -> None:
        if run := self.table.current:
            self.post_message(ResumeRun(run.id, run.name))


def _verdict(run: RunEntry) -> Text:
    """Under it, what kind of run this is, unless it is an ordinary one."""
    kind = "quick" if run.quick else run.source or ("backfill" if run.purpose == "backfill" else "")
    return Text.assemble(badge(outcome(run)), "\n  " if kind else "", muted(kind))


def _label(run: RunEntry) -> str:
    """A run that built a commit goes by that."""
    return run.label or (f"{run.commit[:7]} {run.subject}" if run.commit and run.subject else "")


def _severity(run: RunEntry) -> int:
    word = outcome(run)
    return WORST_FIRST.index(word) if word in WORST_FIRST else len(WORST_FIRST) + (word != "pass")


def _words(run: RunEntry) -> str:
    kind = "quick" if run.quick else run.source
    known = (when(run.date), run.name, outcome(run), kind, run.label, run.id, run.commit)
    return " ".join(filter(None, (*known, run.subject)))
