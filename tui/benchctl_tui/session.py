"""What the pages share: the store, the marked runs and the run being measured."""

from __future__ import annotations

import asyncio
import shlex
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from textual.dom import DOMNode

    from benchctl import Context, Result, Run, RunEntry, Store
    from benchctl_reports.site.server import Server
    from benchctl_tui.measuring import LiveRun

T = TypeVar("T")


def spawn(owner: DOMNode, work: Callable[[], Awaitable[None]], group: str) -> None:
    """Starts `work`, and cancels the group's earlier work, which may not even have begun."""
    owner.run_worker(cast("Any", work), group=group, exclusive=True)


class Session:
    """The state that outlives a page. The app makes one, and hands it to pages and dialogs."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.registry = context.registry
        self.debug = context.debug
        #: Run ids, in the order in which they were marked. The first is compared against.
        self.marked: list[str] = []
        self.live: LiveRun | None = None
        self.server: Server | None = None
        #: Specs whose own plugin files the user has agreed to load.
        self.trusted: set[Path] = set()
        self._reader = ThreadPoolExecutor(1, "benchctl-reader")

    @property
    def store(self) -> Store:
        return self._context.store

    @property
    def is_measuring(self) -> bool:
        return self.live is not None and not self.live.ended

    async def read(self, work: Callable[[], T]) -> T:
        """Does short work off the thread that draws, one piece at a time."""
        return await asyncio.get_running_loop().run_in_executor(self._reader, work)

    def runs(self) -> list[RunEntry]:
        """The newest first."""
        from benchctl import list_runs

        return sorted(list_runs(self.store), key=lambda run: run.order, reverse=True)

    def open(self, run_id: str) -> tuple[Run, Result]:
        run = self.store.open(run_id)
        return run, run.result(self.registry)

    def command(self, *words: str) -> str:
        """A command line that works on the same store."""
        folder = self._context.store_folder
        return shlex.join(["benchctl", *words, *(["--store", folder] if folder else [])])

    def serve(self, server: Server | None) -> None:
        """Replaces the site's server."""
        old, self.server = self.server, server
        if old:
            old.close()

    def close(self) -> None:
        """Leaves no worker behind, however the app ended."""
        if self.live:
            self.live.cancel()
            self.live.wait(20)
        self.serve(None)
        self._reader.shutdown(wait=False, cancel_futures=True)
