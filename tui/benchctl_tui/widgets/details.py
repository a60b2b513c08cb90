"""Tabs that a page turns with a key, while the focus stays in its table."""

from textual.widget import Widget
from textual.widgets import TabbedContent, TabPane


class Details(TabbedContent):
    @property
    def reader(self) -> Widget | None:
        """What scrolls the tab that shows."""
        return (
            next(iter(self.active_pane.query("VerticalScroll")), None) if self.active_pane else None
        )

    def offer(self, name: str, wanted: bool) -> None:
        if self.get_tab(name).display != wanted:
            (self.show_tab if wanted else self.hide_tab)(name)

    @property
    def _offered(self) -> list[str]:
        return [str(pane.id) for pane in self.query(TabPane) if self.get_tab(pane).display]

    def show_first(self) -> None:
        self.active = self._offered[0]

    def turn(self, step: int) -> None:
        names = self._offered
        at = names.index(self.active) if self.active in names else 0
        inside = self.has_focus_within or self.screen.focused is None
        if inside:  # or Textual would turn back to the tab that holds the focus
            self.screen.set_focus(None)
        self.active = names[(at + step) % len(names)]
        if inside:
            self.screen.set_focus(self.reader)
