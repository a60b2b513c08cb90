"""Has the right importer read a result file, and checks what it gives."""

import logging
from dataclasses import dataclass, fields
from pathlib import Path

from benchctl.api.importer import Imported, Importer, ImportOptions, InputFile
from benchctl.errors import UsageError, did_you_mean
from benchctl.importing.files import open_input
from benchctl.importing.limits import MAX_TRIALS
from benchctl.plugins.faults import describe
from benchctl.plugins.registry import Registry
from benchctl.text import DEFAULT_ARM

_FOR_ANY_FORMAT = ("format", "baseline", "unpaired", "sheet")

log = logging.getLogger("benchctl")


@dataclass(frozen=True)
class ImportReading:
    """What will become one run, and how it was read."""

    #: The run's name, unless the user gives another.
    name: str
    paths: tuple[Path, ...]
    importer: Importer
    imported: Imported
    #: One line: the files, their format, and what was made of them.
    account: str
    #: Each file's samples were pooled into one repeat.
    pooled: bool = False


class NoMeasurements(UsageError):
    """A sound file in which nothing was measured."""


def read_file(path: Path, registry: Registry, options: ImportOptions) -> ImportReading:
    """Raises a UsageError that starts with the path."""
    try:
        file = open_input(path, options)
        importer = _importer(file, registry)
        imported = _read(importer, file, registry.is_built_in("importers", importer.name))
        check_rows(imported)
    except UsageError as error:
        kind = NoMeasurements if isinstance(error, NoMeasurements) else UsageError
        raise kind(f"{path}: {error.message}", error.remedy) from error
    if not importer.tabular and (flags := _table_flags(options)):
        log.warning("%s states its own metrics and units, so %s does not apply", path, flags)
    source = f"{path}, sheet '{file.sheet}'," if file.sheet else path
    account = f"Read {source} as {importer.name}: {imported.reading or contents(imported)}."
    name = imported.name or Path(path.name.removesuffix(".gz")).stem
    return ImportReading(name, (path,), importer, imported, printable(account))


def _table_flags(options: ImportOptions) -> str:
    given = [field.name for field in fields(options) if getattr(options, field.name)]
    return ", ".join(f"--{name.replace('_', '-')}" for name in given if name not in _FOR_ANY_FORMAT)


def contents(imported: Imported) -> str:
    """Such as `2 benchmarks, 6 cases; time, memory; 5 repeats`."""
    rows = imported.rows
    sizes = {
        "benchmark": len({row.benchmark for row in rows}),
        "case": len({(row.benchmark, repr(row.case)) for row in rows if row.case}),
        "arm": len({row.arm for row in rows} - {DEFAULT_ARM}),
    }
    held = ", ".join(counted(count, noun) for noun, count in sizes.items() if count)
    metrics = list(dict.fromkeys(row.metric.name for row in rows))
    repeats = [sum(map(bool, map(len, row.repeats))) or len(row.summaries) or 1 for row in rows]
    fewest = f"{min(repeats)} to " if min(repeats) < max(repeats) else ""
    parts = [held, ", ".join(metrics[:8]), fewest + counted(max(repeats), "repeat")]
    if not any(row.repeats for row in rows):
        parts.append("summaries only")
    return "; ".join(parts)


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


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
        "this is not a format that benchctl knows",
        f"The formats are: {', '.join(importers)}. If it is one of them, say so with --format; "
        "a plugin can add others. A table needs a header, and rows of numbers below it.",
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


def check_rows(imported: Imported) -> None:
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
        trials[arm] = max(trials.get(arm, 1), len(row.repeats), len(row.summaries))
        if (arm, row.metric.name) in seen:
            raise UsageError(f"it gives {row.metric.name} of '{row.benchmark}' twice", "Keep one.")
        seen.add((arm, row.metric.name))
        summary = row.summary or next(filter(None, row.summaries), {})
        if not any(map(len, row.repeats)) and not ("median" in summary or "mean" in summary):
            raise UsageError(
                f"'{row.benchmark}' has no samples, and no median or mean",
                "Export it again from the tool.",
            )
    if not trials:
        raise NoMeasurements(
            "it holds no measurements", " ".join(imported.notes[:3]) or "Run it again."
        )
    if (count := sum(trials.values())) > MAX_TRIALS:
        raise UsageError(
            f"it holds {count:,} trials (repeats times arms), and the limit is {MAX_TRIALS:,}",
            "Split it. If its rows are samples of a few processes, number those in a 'repeat' "
            "column of a long table.",
        )
