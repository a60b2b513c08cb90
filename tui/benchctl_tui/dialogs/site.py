"""Builds the asv site, and serves it on loopback for as long as the app runs."""

from os.path import expanduser
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.widgets import Button, Checkbox, Input, Static

from benchctl_reports.site.build import Site, build
from benchctl_reports.site.server import Server
from benchctl_reports.text.wording import counted
from benchctl_tui.dialogs.dialog import Dialog, Switch, field
from benchctl_tui.text import badge, explain, lines, muted, plain


class SiteDialog(Dialog[None]):
    AUTO_FOCUS = "Input"
    NO = "Close (esc)"

    def __init__(self, quick: bool) -> None:
        super().__init__("The asv site", "Build")
        self._quick = quick

    def body(self) -> ComposeResult:
        yield field("folder", Input("site", compact=True))
        yield field("serve", Switch("on loopback, until you quit", True, id="serve"))
        yield field("offline", Switch("put the scripts in the site (downloads them)", id="offline"))
        yield Static(id="command")
        yield Static(id="outlook")

    def on_mount(self) -> None:
        if server := self.ui.session.server:
            self.query_one("#outlook", Static).update(badge("ready", f"Serving {server.url}"))

    def _chosen(self) -> tuple[Path, bool, bool]:
        folder = Path(expanduser(self.query_one(Input).value.strip() or "site"))
        return (
            folder,
            self.query_one("#serve", Switch).value,
            self.query_one("#offline", Switch).value,
        )

    @on(Input.Changed)
    @on(Checkbox.Changed)
    def _show_command(self) -> None:
        folder, serve, offline = self._chosen()
        flags = ["--serve"] * serve + ["--offline"] * offline + ["--quick"] * self._quick
        command = self.ui.session.command("site", "-o", str(folder), *flags)
        self.query_one("#command", Static).update(plain(command))

    def accept(self) -> None:
        ui, (folder, serve, offline) = self.ui, self._chosen()
        button, outlook = self.query_one("#yes", Button), self.query_one("#outlook", Static)
        if button.disabled:
            return

        def work() -> Site | Exception:
            try:
                site = build(ui.session.store, folder, offline=offline, quick=self._quick)
                ui.session.serve(Server(folder) if serve else None)
            except Exception as error:
                return error
            return site

        def tell(site: Site | Exception) -> None:
            if isinstance(site, Exception):
                told = badge("failed", explain(site))
            else:
                server = ui.session.server
                where = f"Serving {server.url}" if server else f"Wrote {site.pages}"
                done = badge("ready", f"{where} ({counted(site.runs, 'run')})")
                told = lines([done, *map(muted, site.warnings)])
            if self.is_attached:
                button.disabled = False
                outlook.update(told)
            else:
                ui.tell(told.plain, "error" if isinstance(site, Exception) else "information")

        button.disabled = True
        outlook.update(muted("Building…"))
        ui.errand(work, tell)
