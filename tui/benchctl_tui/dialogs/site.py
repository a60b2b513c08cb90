"""Builds the asv site, and serves it on loopback for as long as the app runs."""

import asyncio
from os.path import expanduser
from pathlib import Path

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.widgets import Button, Checkbox, Input, Static

from benchctl_reports.site.build import build
from benchctl_reports.site.server import Server
from benchctl_reports.text.wording import counted
from benchctl_tui.dialogs.dialog import Dialog, Switch, field
from benchctl_tui.messages import tell
from benchctl_tui.session import Session
from benchctl_tui.text import badge, explain, lines, muted, plain


class SiteDialog(Dialog):
    AUTO_FOCUS = "Input"
    NO = "Close (esc)"

    def __init__(self, session: Session, quick: bool) -> None:
        super().__init__("The asv site", "Build")
        self._session, self._quick = session, quick

    def body(self) -> ComposeResult:
        yield field("folder", Input("site", compact=True))
        yield field("serve", Switch("on loopback, until you quit", True, id="serve"))
        yield field("offline", Switch("put the scripts in the site (downloads them)", id="offline"))
        yield Static(id="command")
        yield Static(id="outlook")

    def on_mount(self) -> None:
        if server := self._session.server:
            self.query_one("#outlook", Static).update(badge("ready", f"Serving {server.url}"))

    def _chosen(self) -> tuple[Path, bool, bool]:
        folder = Path(expanduser(self.query_one(Input).value.strip() or "site"))
        serve, offline = (switch.value for switch in self.query(Switch))
        return folder, serve, offline

    @on(Input.Changed)
    @on(Checkbox.Changed)
    def _show_command(self) -> None:
        folder, serve, offline = self._chosen()
        wanted = {"--serve": serve, "--offline": offline, "--quick": self._quick}
        flags = [flag for flag in wanted if wanted[flag]]
        command = self._session.command("site", "-o", str(folder), *flags)
        self.query_one("#command", Static).update(plain(command))

    def accept(self) -> None:
        button = self.query_one("#yes", Button)
        if not button.disabled:
            button.disabled = True
            self.query_one("#outlook", Static).update(muted("Building…"))
            self.app.run_worker(self._build(*self._chosen()))  # it may outlive this dialog

    async def _build(self, folder: Path, serve: bool, offline: bool) -> None:
        def work() -> Text:
            site = build(self._session.store, folder, offline=offline, quick=self._quick)
            server = Server(folder) if serve else None
            self._session.serve(server)
            where = f"Serving {server.url}" if server else f"Wrote {site.pages}"
            done = badge("ready", f"{where} ({counted(site.runs, 'run')})")
            return lines([done, *map(muted, site.warnings)])

        try:
            told, failed = await asyncio.to_thread(work), False
        except Exception as error:
            told, failed = badge("failed", explain(error)), True
        if self.is_attached:
            self.query_one("#yes", Button).disabled = False
            self.query_one("#outlook", Static).update(told)
        else:
            tell(self.app, told.plain, "error" if failed else "information")
