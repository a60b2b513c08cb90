"""A history as `benchctl history --json` prints it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from benchctl.history.model import Check, History, HistoryFinding, HistorySeries, Point, Step


def document(history: History, check: Check | None) -> dict[str, Any]:
    content: dict[str, Any] = {"series": [_series(series) for series in history.series]}
    if check:
        content["check"] = {
            "regressions": len(check.regressions),
            "too_short": len(check.too_short),
            "findings": [_finding(finding) for finding in check.findings],
        }
    return content


def _identity(series: HistorySeries) -> dict[str, Any]:
    fields = ("name", "benchmark", "case", "arm", "metric", "machine", "params", "unit", "better")
    return {field: getattr(series, field) for field in (*fields, "stat", "anchor")}


def _series(series: HistorySeries) -> dict[str, Any]:
    overhead = series.overhead and {
        "baseline": series.overhead.baseline,
        **_course(series.overhead.points, series.overhead.steps),
    }
    return {**_identity(series), **_course(series.points, series.steps), "overhead": overhead}


def _course(points: Sequence[Point], steps: Sequence[Step]) -> dict[str, Any]:
    return {
        "steps": [
            {
                "run": step.run.id,
                "relative": step.relative,
                "change": step.change,
                "before": step.before,
                "after": step.after,
                "commit": step.run.commit,
                "subject": step.run.subject,
                "bisect": step.bisect,
                "between": [step.earliest.id, step.latest.id],
                "accepted": step.accepted,
                "environment": [asdict(change) for change in step.environment],
            }
            for step in steps
        ],
        "points": [
            {
                "run": point.run.id,
                "date": point.run.date.isoformat(),
                "value": point.value,
                "commit": point.run.commit,
                "subject": point.run.subject,
            }
            for point in points
        ],
    }


def _finding(finding: HistoryFinding) -> dict[str, Any]:
    return {
        **_identity(finding.series),
        "of_overhead": finding.of_overhead,
        "run": finding.point.run.id,
        "outcome": finding.outcome,
        "value": finding.point.value,
        "expected": finding.expected,
        "limit": finding.limit,
        "relative": finding.relative,
        "earlier": finding.earlier,
    }
