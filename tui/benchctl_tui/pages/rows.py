"""What the pages of one run and of compared runs share."""

from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static, TabPane

from benchctl import Result
from benchctl_tui.pages.page import Page
from benchctl_tui.widgets.details import Details
from benchctl_tui.widgets.table import ItemTable, Search


class RowsPage(Page):
    """A result's answer, a table of its rows, and tabs about the row under the cursor."""

    AUTO_FOCUS = "ItemTable"
    HEADINGS: ClassVar[tuple[str, str]] = ("answer", "about")
    #: The first tabs. On a wide screen they stand beside the others instead.
    PLOTS: ClassVar[dict[str, type[Widget]]]
    TEXTS: ClassVar[tuple[str, ...]]
    result: Result | None = None

    def around(self, table: ItemTable[Any]) -> ComposeResult:
        yield from (Static(id=name) for name in self.HEADINGS)
        with Vertical(classes="panel list", id="rows"):
            yield Search("search benchmarks, cases, metrics and arms")
            yield table
        with Horizontal(id="lower"):
            with Details():
                for name, kind in self.PLOTS.items():
                    yield TabPane(name.title(), kind(), id=name)
                for name in self.TEXTS:
                    yield TabPane(name.title(), VerticalScroll(Static()), id=name)
            with Vertical(id="plots"):
                for name, kind in self.PLOTS.items():
                    plot = kind(classes="panel")
                    plot.border_title = name.title()
                    yield plot

    def on_resize(self) -> None:
        details, wide = self.query_one(Details), self.size.width >= 120
        for name in reversed(self.PLOTS):
            details.offer(name, not wide)
        if wide and details.active in ("", *self.PLOTS):
            details.active = self.TEXTS[0]

    def action_detail(self, step: int = 1) -> None:
        self.query_one(Details).turn(step)
