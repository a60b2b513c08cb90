"""Writes a report in any format that a plugin offers."""

from collections.abc import Sequence
from os.path import expanduser, lexists
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, OptionList, Static

from benchctl_reports.text.wording import counted
from benchctl_tui.dialogs.confirm import Confirm
from benchctl_tui.dialogs.dialog import Dialog, field
from benchctl_tui.messages import complain, tell
from benchctl_tui.session import Session
from benchctl_tui.text import muted, plain


class ExportDialog(Dialog):
    AUTO_FOCUS = "OptionList"

    def __init__(self, session: Session, run_ids: Sequence[str]) -> None:
        super().__init__(f"Export {counted(len(run_ids), 'run')}", "Export")
        self._session, self._run_ids = session, run_ids

    def body(self) -> ComposeResult:
        self._formats = list(self._session.registry.report_formats.values())
        self._format = self._formats[0]
        choices = [plain(f"{f.name:9} ") + muted(f.description) for f in self._formats]
        yield OptionList(*choices, compact=True)
        yield field("file", Input(f"report{self._format.suffix}", compact=True))
        yield Static(id="command")

    @on(OptionList.OptionHighlighted)
    def _choose(self, event: OptionList.OptionHighlighted) -> None:
        file, before = self.query_one(Input), self._format.suffix
        self._format = self._formats[event.option_index]
        if file.value.endswith(before):
            file.value = file.value.removesuffix(before) + self._format.suffix
        self._show_command()

    @on(OptionList.OptionSelected)
    def _ask_for_file(self) -> None:
        self.query_one(Input).focus()

    @on(Input.Changed)
    def _show_command(self) -> None:
        words = ["report", *self._run_ids, "--format", self._format.name, "-o", str(self._path)]
        self.query_one("#command", Static).update(plain(self._session.command(*words)))

    @property
    def _path(self) -> Path:
        return Path(expanduser(self.query_one(Input).value.strip()))

    def accept(self) -> None:
        if not self._path.name:
            tell(self.app, "Name a file to write.", "error")
        elif lexists(self._path):
            detail = f"{self._path} exists."
            self.app.push_screen(Confirm("Replace the file?", detail, "Replace", self._export))
        else:
            self._export()

    def _export(self) -> None:
        app, session, path, name = self.app, self._session, self._path, self._format.name

        def write() -> None:
            from benchctl_reports.export import write_report

            try:
                runs = [session.store.open(run_id) for run_id in self._run_ids]
                _, *plots = write_report(runs, name, path, session.registry)
            except Exception as error:
                complain(app, error)
            else:
                beside = f", and {counted(len(plots), 'file')} beside it" if plots else ""
                tell(app, f"Wrote {path}{beside}.")

        tell(app, f"Writing {path}…")
        app.run_worker(write, thread=True)  # the app's, so that it outlives this dialog
        self.dismiss()
