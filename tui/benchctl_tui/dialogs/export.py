"""Writes a report in any format that a plugin offers."""

from collections.abc import Sequence
from os.path import expanduser, lexists
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, OptionList, Static

from benchctl_reports.text.wording import counted
from benchctl_tui.dialogs.dialog import Dialog, field
from benchctl_tui.text import muted, plain


class ExportDialog(Dialog[None]):
    AUTO_FOCUS = "OptionList"

    def __init__(self, run_ids: Sequence[str]) -> None:
        super().__init__(f"Export {counted(len(run_ids), 'run')}", "Export")
        self._run_ids = run_ids

    def body(self) -> ComposeResult:
        self._formats = list(self.ui.session.registry.report_formats.values())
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
        self.query_one("#command", Static).update(plain(self.ui.session.command(*words)))

    @property
    def _path(self) -> Path:
        return Path(expanduser(self.query_one(Input).value.strip()))

    def accept(self) -> None:
        if not self._path.name:
            self.ui.tell("Name a file to write.", "error")
        elif lexists(self._path):
            self.ui.confirm("Replace the file?", f"{self._path} exists.", "Replace", self._export)
        else:
            self._export()

    def _export(self) -> None:
        ui, path, name = self.ui, self._path, self._format.name

        def write() -> list[Path]:
            from benchctl_reports.export import write_report

            runs = [ui.session.store.open(run_id) for run_id in self._run_ids]
            return write_report(runs, name, path, ui.session.registry)

        def tell(written: list[Path]) -> None:
            beside = f", and {counted(len(written) - 1, 'file')} beside it" if written[1:] else ""
            ui.tell(f"Wrote {written[0]}{beside}.")

        ui.tell(f"Writing {path}…")
        ui.errand(write, tell)
        self.dismiss()
