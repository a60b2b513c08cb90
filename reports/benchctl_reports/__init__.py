"""The `report` command and its formats."""

from __future__ import annotations

import os
from collections.abc import Iterator

import click

import benchctl
from benchctl import ReportFormat, hookimpl


@hookimpl
def benchctl_commands() -> Iterator[click.Command]:
    from benchctl_reports.command import report

    yield report


@hookimpl
def benchctl_report_formats() -> Iterator[ReportFormat]:
    from benchctl_reports.formats import built_in

    yield from built_in()


@hookimpl
def benchctl_event(event: benchctl.Event) -> None:
    path = os.environ.get("BENCHCTL_SUMMARY")
    if path and isinstance(event, benchctl.RunFinished):
        from benchctl_reports.export import append_summary

        append_summary(event.result, path)
