"""Opens a result file, and has the right importer read it."""

import gzip
import io
import json
import logging
import re
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchctl.api.importer import Imported, Importer, ImportOptions, InputFile
from benchctl.errors import UsageError, did_you_mean
from benchctl.plugins.faults import describe
from benchctl.plugins.registry import Registry
from benchctl_spec.source import decode

MAX_BYTES = 50_000_000

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TABLE_OPTIONS = ("metric", "unit", "better", "decimal", "columns")

log = logging.getLogger("benchctl")


def read_file(path: Path, registry: Registry, options: ImportOptions) -> tuple[Importer, Imported]:
    """Raises a UsageError that starts with the path."""
    try:
        text = _text(path)
        file = InputFile(path, text, _json(text), options)
        importer = _importer(file, registry)
        imported = _read(importer, file, registry.is_built_in("importers", importer.name))
        if not importer.tabular and (unused := [o for o in _TABLE_OPTIONS if getattr(options, o)]):
            flags = ", ".join(f"--{option}" for option in unused)
            log.warning("%s states its own metrics and units, so %s does not apply", path, flags)
        _check(imported)
        return importer, _with_baseline(imported, options.baseline)
    except UsageError as error:
        raise UsageError(f"{path}: {error.message}", error.remedy) from error


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if data.startswith(b"\x1f\x8b") and len(data) <= MAX_BYTES:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UsageError(f"cannot decompress it: {error}", "Copy the file again.") from error
    except OSError as error:
        raise UsageError(f"cannot read it: {error.strerror}", "Check the path.") from error
    if len(data) > MAX_BYTES:
        raise UsageError("a file to import may hold at most 50 MB, uncompressed", "Split it.")
    if data.startswith(_WORKBOOKS):
        raise UsageError("this is a workbook or an archive", "Save the sheet as CSV.")
    try:
        text = decode(data)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UsageError("this is not a text file", "Save it as CSV or JSON, in UTF-8.")
    if not text.strip():
        raise UsageError("the file is empty", "Check that the tool that wrote it finished.")
    return text


def _json(text: str) -> Any:
    # A table's title may start with a bracket too.
    if not re.match(r'\s*(\{\s*("|\}|$)|\[\s*[\[\]{"])', text):
        return None
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise UsageError(
            f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})",
            "The file may be cut short, or mixed with other output; export it again.",
        ) from error
    except (RecursionError, ValueError) as error:
        raise UsageError(
            "its JSON is too deep or its numbers too long", "Check the file."
        ) from error


def _importer(file: InputFile, registry: Registry) -> Importer:
    importers = registry.importers
    if (name := file.options.format) is not None:
        if name not in importers:
            raise UsageError(f"there is no format '{name}'", did_you_mean(name, list(importers)))
        return importers[name]
    for importer in sorted(importers.values(), key=lambda importer: importer.fallback):
        with registry.guard(f"the importer '{importer.name}' failed in detect"):
            if importer.detect(file):
                return importer
    raise UsageError(
        "it holds no results in a known format",
        f"The formats are: {', '.join(importers)}. A plugin can add others.",
    )


def _read(importer: Importer, file: InputFile, built_in: bool) -> Imported:
    try:
        imported: object = importer.read(file)
        if not isinstance(imported, Imported):
            raise TypeError(f"`read` must return an Imported, not {imported!r:.60}")
        return imported
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        if not built_in:  # the fault may as well be the plugin's
            raise UsageError(
                f"the importer {importer.name} failed: {describe(error)}",
                "Check the file, and that plugin; --debug shows the traceback.",
            ) from error
        why = f"the key {error} is missing" if isinstance(error, KeyError) else str(error)
        if isinstance(error, TypeError | AttributeError):
            why = f"a value has an unexpected type ({why})"
        raise UsageError(
            f"cannot read it as {importer.name}: {why}", "Export it again from the tool."
        ) from error


def _check(imported: Imported) -> None:
    trials: dict[tuple[str, str, str], int] = {}
    seen = set()
    metrics: dict[tuple[str, str], tuple[str, str]] = {}
    for row in imported.rows:
        meaning = row.metric.unit, row.metric.better
        if metrics.setdefault((row.benchmark, row.metric.name), meaning) != meaning:
            raise UsageError(
                f"it gives {row.metric.name} of '{row.benchmark}' in two units or directions",
                "Use one, or two names.",
            )
        arm = (row.benchmark, repr(row.case), row.arm)
        trials[arm] = max(trials.get(arm, 1), len(row.repeats))
        if (arm, row.metric.name) in seen:
            raise UsageError(f"it gives {row.metric.name} of '{row.benchmark}' twice", "Keep one.")
        seen.add((arm, row.metric.name))
        summary = row.summary or {}
        if not any(map(len, row.repeats)) and not ("median" in summary or "mean" in summary):
            raise UsageError(
                f"'{row.benchmark}' has no samples, and no median or mean",
                "Export it again from the tool.",
            )
    if not trials:
        raise UsageError(
            "it holds no measurements", " ".join(imported.notes[:3]) or "Run it again."
        )
    if (count := sum(trials.values())) > MAX_TRIALS:
        raise UsageError(
            f"it holds {count:,} trials (repeats times arms), and the limit is {MAX_TRIALS:,}",
            "Split it. If its rows are samples of a few processes, number those in a 'repeat' "
            "column of a long table.",
        )


def _with_baseline(imported: Imported, baseline: str | None) -> Imported:
    if baseline is None:
        return imported
    arms = list(dict.fromkeys(row.arm for row in imported.rows))
    if baseline not in arms:
        raise UsageError(f"there is no arm '{baseline}'", did_you_mean(baseline, arms[:30]))
    return replace(imported, rows=sorted(imported.rows, key=lambda row: row.arm != baseline))


#: Every trial becomes a file in the store.
MAX_TRIALS = 50_000
