"""The `report` command and its formats."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchctl import hookimpl

if TYPE_CHECKING:
    import click

    from benchctl import Event, ReportFormat


@hookimpl
def benchctl_commands() -> Iterator[click.Command]:
    from benchctl_reports.command import report

    yield report


@hookimpl
def benchctl_report_formats() -> Iterator[ReportFormat]:
    from benchctl_reports.formats import built_in

    yield from built_in()


@hookimpl
def benchctl_event(event: Event) -> None:
    if path := os.environ.get("BENCHCTL_SUMMARY"):
        from benchctl import RunFinished

        if isinstance(event, RunFinished):
            from benchctl_reports.export import append_summary

            append_summary(event.result, path)
