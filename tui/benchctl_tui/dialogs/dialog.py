"""What every dialog has."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Input, Static

from benchctl_tui.text import plain


class Dialog(ModalScreen[None]):
    """A framed form over a page, with a button that accepts it and one that closes it."""

    BINDINGS = [Binding("escape", "dismiss", "Close")]
    NO = "Cancel (esc)"

    def __init__(self, heading: str, yes: str | None = None, *others: Button) -> None:
        """`yes` labels the button that calls `accept`; `others` stand before it."""
        super().__init__()
        self._heading, self._yes, self._others = heading, yes, others

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as frame:
            frame.border_title = plain(self._heading)
            yield from self.body()
            with Horizontal(id="buttons"):
                yield from self._others
                if self._yes:
                    yield Button(self._yes, "primary", id="yes", compact=True)
                yield Button(self.NO, id="no", action="screen.dismiss", compact=True)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def accept(self) -> None:
        """Does what the dialog is for."""

    @on(Button.Pressed, "#yes")
    @on(Input.Submitted)
    def action_accept(self) -> None:
        if self.is_active:
            self.accept()


class Switch(Checkbox):
    """Shows its state by a sign, where Textual's own changes only a colour."""

    def __init__(self, label: str, value: bool = False, id: str | None = None) -> None:
        super().__init__(label, value, id=id, compact=True)

    def render(self) -> Content:
        return Content(f"[{'x' if self.value else ' '}] {self.label}")


def field(label: str, editor: Widget) -> Horizontal:
    return Horizontal(Static(plain(label), classes="label"), editor, classes="field")
