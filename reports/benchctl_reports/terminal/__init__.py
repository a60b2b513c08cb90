"""The summary that `run`, `show` and `compare` print."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    from benchctl import ReportFormat, Result, Run


@hookimpl
def benchctl_report_formats() -> Iterator[ReportFormat]:
    from benchctl import ReportFormat

    yield ReportFormat("terminal", ".txt", "The summary that `show` prints.", render)


def render(results: Sequence[Result], runs: Sequence[Run]) -> str:
    from benchctl_reports.terminal.summary import summary

    return "".join("\n".join(summary(result)) + "\n\n" for result in results)
