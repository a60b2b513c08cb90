"""The command palette's entries: the page's actions, every spec, and the latest runs."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from benchctl import BenchctlError
from benchctl_reports.text.wording import place, plain_lines
from benchctl_tui.catalog import find_entries
from benchctl_tui.pages.page import Page
from benchctl_tui.text import when

if TYPE_CHECKING:
    from benchctl_tui.app import BenchctlApp

MOST_RUNS = 200

Entry = tuple[str, Callable[[], object]]


class PaletteCommands(Provider):
    async def startup(self) -> None:
        self._actions: list[Entry] = []
        self._things: list[Entry] = []
        if isinstance(page := self.screen, Page):
            app = cast("BenchctlApp", self.app)
            self._actions = [
                (f"{meaning} ({key})", partial(app.run_action, action, node))
                for key, meaning, action, node in page.shortcuts()
            ]
            self._things = await app.session.read(lambda: _things(app, page))

    async def discover(self) -> Hits:
        for title, command in self._actions:
            yield DiscoveryHit(Content(title), command, text=title)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for title, command in [*self._actions, *self._things]:
            if score := matcher.match(title):
                yield Hit(score, Content(plain_lines(title)), command, text=title)


def _things(app: "BenchctlApp", page: Page) -> list[Entry]:
    things: list[Entry] = [
        (f"Run {entry.file.reference}…", partial(page.offer_run, entry)) for entry in find_entries()
    ]
    try:
        runs = app.session.runs()[:MOST_RUNS]
    except BenchctlError:  # the Results page says why
        runs = []
    for run in runs:
        title = f"Open {place(run.name, run.label, when(run.date), run.id)}"
        things.append((title, partial(app.show_run, run.id)))
    return things
