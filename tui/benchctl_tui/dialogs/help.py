"""`?`: what the page shows, and its keys."""

from rich.console import Group
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from benchctl_tui.dialogs.dialog import Dialog
from benchctl_tui.pages.page import PAGES, Page
from benchctl_tui.text import pairs, plain

EVERYWHERE = [
    (f"1 to {len(PAGES)}", ", ".join(name.title() for name in PAGES)),
    ("enter", "Run, open or compare the row under the cursor"),
    ("tab", "Move to the next panel; the arrows, j and k move within it"),
    ("ctrl+p", "Command palette: every action, spec and recent run"),
    ("ctrl+t", "Switch between dark and light"),
    ("mouse", "Click a page, row, tab or key; click a heading to sort"),
    ("q", "Quit"),
]


class Help(Dialog):
    AUTO_FOCUS = "VerticalScroll"
    NO = "Close (esc)"
    BINDINGS = [Binding("question_mark,q", "dismiss", "Close")]

    def __init__(self, page: Page) -> None:
        super().__init__(f"Help: {type(page).__name__.removesuffix('Page')}")
        own = [(key, text) for key, text, _, owner in page.shortcuts() if owner is not page.app]
        keys = [*own, (" ", " "), *EVERYWHERE]
        guide = Text(page.GUIDE)
        self._text = Group(guide, Text(), pairs((key, plain(text)) for key, text in keys))

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(self._text)
