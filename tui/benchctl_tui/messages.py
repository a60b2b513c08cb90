"""What pages and dialogs ask of the app, which they do not know."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from textual.app import App
from textual.message import Message
from textual.notifications import SeverityLevel

import benchctl
from benchctl_reports.text.wording import plain_lines
from benchctl_tui.text import explain


@dataclass
class OpenRun(Message):
    run_id: str


@dataclass
class StartRun(Message):
    plan: benchctl.Plan
    label: str | None = None


@dataclass
class ResumeRun(Message):
    run_id: str
    name: str


def tell(app: App[Any], message: str, severity: SeverityLevel = "information") -> None:
    seconds = 4 if severity == "information" else 10
    app.notify(plain_lines(message), severity=severity, timeout=seconds, markup=False)


def complain(app: App[Any], error: Exception) -> None:
    tell(app, explain(error), "error")
