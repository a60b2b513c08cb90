"""A question before something that is hard to undo."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from benchctl_tui.dialogs.dialog import Dialog
from benchctl_tui.text import plain


class Confirm(Dialog[bool]):
    DEFAULT_CLASSES = "confirm"
    AUTO_FOCUS = "#no"
    BINDINGS = [
        Binding("y", "dismiss(True)", "Yes"),
        Binding("n", "dismiss(False)", "No"),
        Binding("left,right", "app.focus_next", show=False),
    ]

    def __init__(self, question: str, detail: str, yes: str) -> None:
        super().__init__(question, f"{yes} (y)")
        self._detail = detail

    def body(self) -> ComposeResult:
        yield Static(plain(self._detail))

    def accept(self) -> None:
        self.dismiss(True)
