"""What the user names, to the runs that it will make: files, folders, and files for each arm."""

import glob
import logging
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from benchctl.api.importer import ImportOptions
from benchctl.errors import UsageError, did_you_mean
from benchctl.importing.combining import combine
from benchctl.importing.reading import ImportReading, NoMeasurements, read_file
from benchctl.plugins.registry import Registry

Paths = str | Path | Sequence[str | Path]

log = logging.getLogger("benchctl")


def read_imports(
    paths: Paths = (),
    options: ImportOptions | None = None,
    *,
    arms: Mapping[str, Paths] | None = None,
    registry: Registry | None = None,
) -> list[ImportReading]:
    """Reads what `import_files` would store, and stores nothing."""
    registry, options = registry or Registry.installed(), options or ImportOptions()
    if arms and _listed(paths):
        raise UsageError(
            f"{_listed(paths)[0]} belongs to no arm",
            "Quote each pattern, as in --arm old='old*.json', or give --arm once for each file.",
        )
    if arms:
        files = {arm: _matching(arm, patterns) for arm, patterns in arms.items()}
        _refuse_shared_files(files)
        by_arm = {arm: [read_file(p, registry, options) for p in own] for arm, own in files.items()}
        readings = [combine(by_arm, unpaired=options.unpaired)]
    else:
        readings = []
        for path in _listed(paths):
            if os.path.isdir(path):
                readings += _read_folder(path, registry, options)
            else:
                readings.append(read_file(path, registry, options))
    return [_with_baseline(reading, options.baseline) for reading in readings]


def _listed(paths: Paths) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]


def _matching(arm: str, patterns: Paths) -> list[Path]:
    """An arm's files, with `run9` before `run10`, since a drift shows in their order."""
    files: list[Path] = []
    for pattern in map(os.path.expanduser, _listed(patterns)):
        found = [pattern] if os.path.exists(pattern) else glob.glob(pattern, recursive=True)
        if not (found := [name for name in found if not os.path.isdir(name)]):
            raise UsageError(
                f"no file matches '{pattern}', for the arm '{arm}'",
                "Check the pattern; for the files in a folder, end it with /*.",
            )
        files += map(Path, sorted(found, key=_by_number))
    return files


def _by_number(name: str) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(30), name)


def _refuse_shared_files(files: Mapping[str, list[Path]]) -> None:
    owners: dict[Path, str] = {}
    for arm, paths in files.items():
        for path in paths:
            if owner := owners.get(path.resolve()):
                raise UsageError(
                    f"{path} is named twice, for the arm '{owner}' and for '{arm}'",
                    "Narrow the patterns, so that each file is one repeat of one arm.",
                )
            owners[path.resolve()] = arm


def _read_folder(folder: Path, registry: Registry, options: ImportOptions) -> list[ImportReading]:
    """A run for each result file of the format that knows this folder, the oldest first."""
    readings = []
    for importer in registry.importers.values():
        if importer.files_in is None or options.format not in (None, importer.name):
            continue
        with registry.guard(f"the importer '{importer.name}' failed in files_in"):
            paths = list(importer.files_in(folder))
        for path in paths:
            try:
                readings.append(read_file(path, registry, replace(options, format=importer.name)))
            except NoMeasurements as error:
                log.warning("%s, and was left out", error.message)
            except UsageError as error:
                remedy = f"{error.remedy} To import the rest, move it out of the folder."
                raise UsageError(error.message, remedy) from error
        if readings:
            return sorted(
                readings, key=lambda r: r.imported.date.timestamp() if r.imported.date else 0
            )
    raise UsageError(
        f"{folder}: this folder holds no results in a layout that benchctl knows",
        "Name its files, or asv's results folder.",
    )


def _with_baseline(reading: ImportReading, baseline: str | None) -> ImportReading:
    if baseline is None:
        return reading
    rows = reading.imported.rows
    arms = list(dict.fromkeys(row.arm for row in rows))
    if baseline not in arms:
        message = f"{reading.paths[0]}: there is no arm '{baseline}'"
        raise UsageError(message, did_you_mean(baseline, arms[:30]))
    ordered = sorted(rows, key=lambda row: row.arm != baseline)
    return replace(reading, imported=replace(reading.imported, rows=ordered))
