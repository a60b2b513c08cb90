"""What every page has: the bar of pages, the footer of keys, and reading in the background."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import App, ComposeResult
from textual.containers import Horizontal, Vertical
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Button, Footer, Static

import benchctl
from benchctl_tui.catalog import SpecEntry, examine
from benchctl_tui.dialogs.confirm import Confirm
from benchctl_tui.dialogs.export import ExportDialog
from benchctl_tui.messages import StartRun, complain, tell
from benchctl_tui.session import Session, spawn
from benchctl_tui.text import badge, explain, lines, muted, plain

PAGES = ("specs", "live", "results", "compare", "history")
#: The shipped spec that an empty store invites the user to try.
FIRST_SPEC = "local"

T = TypeVar("T")


class PageLink(Static):
    ALLOW_SELECT = False

    def __init__(self, text: str, action: str, classes: str) -> None:
        super().__init__(Text(text), classes=classes)
        self._action = action

    async def on_click(self) -> None:
        await self.app.run_action(self._action)


class Page(Screen[None]):
    """A screen that fills the terminal. A subclass gives its `body`, and fills it in `reload`."""

    #: What the page is for and how to read it, for `?`.
    GUIDE: ClassVar[str] = ""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.is_ready = False
        #: The one of `PAGES` that this is, or was opened from.
        self.mode = self.app.current_mode

    def compose(self) -> ComposeResult:
        with Horizontal(id="bar"):
            yield Static("benchctl", id="brand")
            for number, name in enumerate(PAGES, 1):
                current = "current" if name == self.mode else ""
                yield PageLink(f"{number} {name.title()}", f"go('{name}')", current)
            yield PageLink("", "go('live')", "status")
        with Vertical(id="body"):
            yield from self.body()
        with Vertical(id="vacancy"):
            yield Static(id="vacancy-text")
            with Horizontal():
                label = f"Try the shipped spec '{FIRST_SPEC}'"
                yield Button(label, "primary", action="app.first_run", compact=True)
        yield Footer(compact=True)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def reload(self) -> None:
        """Reads again what the page shows. Called whenever it comes to the front."""

    def tick(self) -> None:
        """Called once a second during a run."""
        live, status = self.session.live, Text()
        if live and not live.ended:
            status = badge("running", f"running {live.share_done:.0%}")
        self.fill("#bar .status", status, layout=False)

    def on_screen_resume(self) -> None:
        # Reading waits for the first paint, with which it would compete.
        self.call_after_refresh(self._come_forward)

    def _come_forward(self) -> None:
        self.is_ready = True
        if self is front_page(self.app):
            self.tick()
            self.reload()

    def vacate(self, title: str | None, detail: str = "", invite: bool = False) -> None:
        """Shows a message in place of the page's body; or, without a title, the body again."""
        changed = self.has_class("vacant") != (title is not None)
        self.set_class(title is not None, "vacant")
        button = self.query_one("#vacancy Button")
        button.display = invite
        if title is not None:
            text = lines([plain(title, "bold"), muted(detail)])
            self.fill("#vacancy-text", text)
            self.set_focus(button if invite else None)
        elif changed:
            self.set_focus(self.query(self.AUTO_FOCUS).first() if self.AUTO_FOCUS else None)
        if changed:
            self.refresh_bindings()

    def invite(self, title: str) -> None:
        detail = "A quick run takes seconds, and stays on this machine. Press 1 for other specs."
        self.vacate(title, detail, invite=True)

    def fetch(
        self, work: Callable[[], T], then: Callable[[T], object], group: str = "load"
    ) -> None:
        """Does `work` off the thread that draws. It replaces unfinished work of its group.

        If the group `load` fails, the page says why.
        """

        async def errand() -> None:
            try:
                found = await self.session.read(work)
            except Exception as error:
                if group == "load":
                    cause, _, remedy = explain(error).partition("\n")
                    self.vacate(cause, remedy)
                else:
                    complain(self.app, error)
            else:
                if self.is_attached:
                    then(found)

        spawn(self, errand, group)

    def shortcuts(self) -> list[tuple[str, str, str, DOMNode]]:
        """The keys of this app that work now: each with its meaning, action and owner."""
        owners = [self, *self.query("ItemTable"), self.app]
        return [
            (self.app.get_key_display(key), key.tooltip or key.description, key.action, owner)
            for owner in owners
            for key in vars(type(owner)).get("BINDINGS", ())
            if key.description and owner.check_action(key.action, ())
        ]

    def offer_run(self, entry: SpecEntry, quick: bool = False) -> None:
        """Opens the run dialog, or starts a quick run; first asks about code that a spec names."""
        from benchctl_tui.dialogs.run import RunDialog

        def go() -> None:
            if quick:
                self.try_spec(entry.file.reference)
            else:
                self.app.push_screen(RunDialog(self.session, entry.file.reference))

        def trust() -> None:
            self.session.trusted.add(entry.path)
            go()

        def ask(known: SpecEntry) -> None:
            if known.error:
                tell(self.app, known.error, "error")
            elif known.plugins and entry.path not in self.session.trusted:
                files = ", ".join(path.name for path in known.plugins)
                detail = f"{known.name} brings its own plugin code, which runs as you: {files}"
                self.confirm("Load this spec's code?", detail, "Load", trust)
            else:
                go()

        self.fetch(lambda: examine(entry, self.session.registry), ask, "offer")

    def try_spec(self, reference: str) -> None:
        """Starts a quick run."""

        def plan() -> StartRun:
            options = benchctl.Options(quick=True)
            return StartRun(benchctl.make_plan(reference, options, self.session.registry))

        self.fetch(plan, self.post_message, "start")

    def action_refresh(self) -> None:
        self.reload()

    def confirm(self, question: str, detail: str, yes: str, then: Callable[[], object]) -> None:
        self.app.push_screen(Confirm(question, detail, yes, then))

    def fill(self, selector: str, content: RenderableType, layout: bool = True) -> None:
        self.query_one(selector, Static).update(content, layout=layout)

    def action_search(self) -> None:
        if not self.has_class("vacant"):
            self.set_focus(self.query_one("Search"))

    def offer_export(self, run_ids: Sequence[str]) -> None:
        self.app.push_screen(ExportDialog(self.session, run_ids))

    def toggle_mark(self, run_id: str) -> None:
        marked = self.session.marked
        if run_id in marked:
            marked.remove(run_id)
        else:
            marked.append(run_id)


def front_page(app: App[Any]) -> Page | None:
    """The page that shows, perhaps behind a dialog."""
    return next((screen for screen in reversed(app.screen_stack) if isinstance(screen, Page)), None)
