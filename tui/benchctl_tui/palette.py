"""The command palette's entries: the page's actions, every spec, and the latest runs."""

from collections.abc import Callable
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from benchctl import BenchctlError
from benchctl_reports.text.wording import place, plain_lines
from benchctl_tui.catalog import find_entries
from benchctl_tui.messages import OpenRun
from benchctl_tui.pages.page import Page
from benchctl_tui.text import when

MOST_RUNS = 200

Entry = tuple[str, Callable[[], object]]


class PaletteCommands(Provider):
    async def startup(self) -> None:
        self._actions: list[Entry] = []
        self._things: list[Entry] = []
        if isinstance(page := self.screen, Page):
            self._actions = [
                (f"{meaning} ({key})", partial(self.app.run_action, action, node))
                for key, meaning, action, node in page.shortcuts()
            ]
            self._things = await page.session.read(lambda: _things(page))

    async def discover(self) -> Hits:
        for title, command in self._actions:
            yield DiscoveryHit(Content(title), command, text=title)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for title, command in [*self._actions, *self._things]:
            if score := matcher.match(title):
                yield Hit(score, Content(plain_lines(title)), command, text=title)


def _things(page: Page) -> list[Entry]:
    things: list[Entry] = [
        (f"Run {entry.file.reference}…", partial(page.offer_run, entry)) for entry in find_entries()
    ]
    try:
        runs = page.session.runs()[:MOST_RUNS]
    except BenchctlError:  # the Results page says why
        runs = []
    for run in runs:
        title = f"Open {place(run.name, run.label, when(run.date), run.id)}"
        things.append((title, partial(page.post_message, OpenRun(run.id))))
    return things
