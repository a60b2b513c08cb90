"""A question before something that is hard to undo."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from benchctl_tui.dialogs.dialog import Dialog
from benchctl_tui.text import plain


class Confirm(Dialog):
    """Asks a question, and calls `then` if the answer is yes."""

    AUTO_FOCUS = "#no"
    BINDINGS = [
        Binding("y", "accept", "Yes"),
        Binding("n", "dismiss", "No"),
        Binding("left,right", "app.focus_next", show=False),
    ]

    def __init__(self, question: str, detail: str, yes: str, then: Callable[[], object]) -> None:
        super().__init__(question, f"{yes} (y)")
        self._detail, self._then = detail, then

    def body(self) -> ComposeResult:
        yield Static(plain(self._detail))

    def accept(self) -> None:
        self.dismiss()
        self.app.call_next(self._then)
