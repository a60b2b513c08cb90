"""The text that `run`, `show`, `compare`, `history`, `bisect` and `explain` print."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from benchctl import ReportFormat, hookimpl

if TYPE_CHECKING:
    from benchctl import Bisection, Explanation, History, HistoryFinding, Result, Run


@hookimpl
def benchctl_report_formats() -> Iterator[ReportFormat]:
    description = "The summary that `show` prints."
    yield ReportFormat(
        "terminal",
        ".txt",
        description,
        render,
        render_all=render_all,
        render_history=render_history,
        render_bisection=render_bisection,
        render_explanation=render_explanation,
    )


def render(results: Sequence[Result], runs: Sequence[Run]) -> str:
    from benchctl_reports.terminal.summary import summary

    return "".join("\n".join(summary(result)) + "\n\n" for result in results)


def render_all(results: Sequence[Result], runs: Sequence[Run]) -> str:
    from benchctl_reports.terminal.details import details

    return "".join("\n".join(details(result)) + "\n\n" for result in results)


def render_history(history: History, findings: Sequence[HistoryFinding] | None) -> str:
    from benchctl_reports.terminal.history import check_lines, history_lines

    return "\n".join(history_lines(history) if findings is None else check_lines(history, findings))


def render_bisection(found: Bisection) -> str:
    from benchctl_reports.terminal.bisection import bisection_lines

    return "\n".join(bisection_lines(found))


def render_explanation(explanation: Explanation) -> str:
    from benchctl_reports.terminal.explanation import explanation_lines

    return "\n".join(explanation_lines(explanation)).rstrip()
