"""Several files to one run, in which each file is a repeat of its arm."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean
from typing import Any

from benchctl.api.importer import Imported, ImportedRow
from benchctl.errors import UsageError
from benchctl.importing.reading import ImportReading, check_rows, contents, counted, printable

ByArm = Mapping[str, Sequence[ImportReading]]
#: A benchmark, a case, an arm and a metric.
RowKey = tuple[str, str, str, str]


def combine(by_arm: ByArm, *, unpaired: bool) -> ImportReading:
    readings = [reading for own in by_arm.values() for reading in own]
    _refuse_mixed_formats(readings)
    nested = any(len({row.arm for row in r.imported.rows}) > 1 for r in readings)
    keeps_arms = nested and len(by_arm) == 1
    # One file for each arm would give no interval, though it may hold many processes.
    keeps_repeats = len(readings) == len(by_arm)
    found = _by_row(by_arm, nested, keeps_arms)
    paired = keeps_arms and not unpaired and all(r.imported.paired for r in readings)
    rows = [
        of_files[0] if keeps_repeats else _as_repeats(of_files, aligned=paired)
        for of_files in found.values()
    ]
    notes = [*_differences(by_arm, nested), *_gaps(found, by_arm, keeps_arms), *_notes(readings)]
    imported = _with_shared_facts(Imported(rows, paired=paired, notes=notes), readings)
    check_rows(imported)
    arms = ", ".join(f"{arm} from {counted(len(own), 'file')}" for arm, own in by_arm.items())
    how = [f"{arms}, each {'with its own repeats' if keeps_repeats else 'file a repeat'}"]
    if nested:
        how.append(f"the files' own arms {'are kept' if keeps_arms else 'are cases'}")
    first = readings[0]
    how.append(first.imported.reading or contents(imported))
    account = f"Read {counted(len(readings), 'file')} as {first.importer.name}: {'; '.join(how)}."
    paths = tuple(reading.paths[0] for reading in readings)
    return ImportReading(
        "-vs-".join(by_arm), paths, first.importer, imported, printable(account), not keeps_repeats
    )


def _by_row(by_arm: ByArm, nested: bool, keeps_arms: bool) -> dict[RowKey, dict[int, ImportedRow]]:
    """Each row of the run, as each file of its arm gives it."""
    found: dict[RowKey, dict[int, ImportedRow]] = {}
    for arm, own in by_arm.items():
        for number, reading in enumerate(own):
            for row in reading.imported.rows:
                if not keeps_arms:
                    row = replace(row, arm=arm, case=_case(row, nested))
                key = (row.benchmark, repr(sorted(row.case.items())), row.arm, row.metric.name)
                found.setdefault(key, {})[number] = row
    return found


def _refuse_mixed_formats(readings: list[ImportReading]) -> None:
    first = readings[0]
    for other in readings:
        if other.importer.name != first.importer.name:
            raise UsageError(
                f"{first.paths[0]} reads as {first.importer.name}, "
                f"but {other.paths[0]} as {other.importer.name}",
                "Narrow the patterns: the files of one run must have one format.",
            )


def _case(row: ImportedRow, nested: bool) -> Mapping[str, Any]:
    return {**row.case, "arm": row.arm} if nested else row.case


def _as_repeats(of_files: dict[int, ImportedRow], *, aligned: bool) -> ImportedRow:
    first = next(iter(of_files.values()))
    if any(row.metric != first.metric for row in of_files.values()):
        message = f"the files give {first.metric.name} of '{first.benchmark}' in different units"
        raise UsageError(message, "Narrow the patterns to files of one experiment.")
    rows = [of_files.get(n) for n in (range(max(of_files) + 1) if aligned else of_files)]
    samples = [[x for repeat in row.repeats for x in repeat] if row else [] for row in rows]
    summaries = [_one_summary(row) if row else {} for row in rows]
    return replace(
        first,
        repeats=samples if any(samples) else (),
        summary=None,
        summaries=summaries if any(summaries) else (),
    )


def _one_summary(row: ImportedRow) -> Mapping[str, float]:
    if not row.summaries:
        return row.summary or {}
    stated = [summary for summary in row.summaries if summary]
    centres = [name for name in ("mean", "median") if all(name in own for own in stated)]
    return {name: fmean(own[name] for own in stated) for name in centres}


def _gaps(
    found: Mapping[RowKey, Mapping[int, ImportedRow]], by_arm: ByArm, keeps_arms: bool
) -> Iterator[str]:
    only = next(iter(by_arm))
    short = [key for key in found if len(found[key]) < len(by_arm[only if keeps_arms else key[2]])]
    if short:
        yield f"Some files lack results that others have, such as {_label(found, short[0])}."
    alone = [key for key in found if any((*key[:2], arm, key[3]) not in found for arm in by_arm)]
    if alone and not keeps_arms:
        if len({(*key[:2], key[3]) for key in found}) == len(found):
            raise UsageError(
                f"the arms have no benchmark in common: only one has {_label(found, alone[0])}",
                "Give the benchmarks the same names in each arm's files, or import the arms apart.",
            )
        yield f"Some arms lack results that others have, such as {_label(found, alone[0])}."


def _label(found: Mapping[RowKey, Mapping[int, ImportedRow]], key: RowKey) -> str:
    row = next(iter(found[key].values()))
    case = "".join(f", {name}={value}" for name, value in row.case.items())
    return f"{row.metric.name} of '{row.benchmark}{case}'"


def _differences(by_arm: ByArm, nested: bool) -> Iterator[str]:
    """What makes files unlike repeats of one experiment."""
    every = [reading.imported for own in by_arm.values() for reading in own]
    for fact in ("hostname", "cpu"):
        if len(values := {str(i.environment[fact]) for i in every if fact in i.environment}) > 1:
            yield f"The files come from different machines: {', '.join(sorted(values)[:5])}."
            break
    for arm, own in by_arm.items():
        if len({reading.imported.commit for reading in own}) > 1:
            yield f"The files of '{arm}' come from different commits."
        names = {row.arm for reading in own for row in reading.imported.rows}
        if len(names) > 1 and not nested:
            yield f"The files of '{arm}' measure different things: {', '.join(sorted(names)[:5])}."
        if other := next((r for r in own if r.imported.reading != own[0].imported.reading), None):
            yield f"{other.paths[0]} was not read like {own[0].paths[0]}: {other.imported.reading}."
        copies = (b for a, b in pairwise(own) if a.imported.rows == b.imported.rows)
        if copy := next(copies, None):
            yield f"{copy.paths[0]} has the very figures of the file before it, and may be a copy."


def _notes(readings: list[ImportReading]) -> Iterator[str]:
    """Each file's notes, once, and with its name unless all files have them."""
    sources: dict[str, list[str]] = {}
    for reading in readings:
        for note in reading.imported.notes:
            sources.setdefault(note, []).append(str(reading.paths[0]))
    for note, paths in sources.items():
        yield note if len(paths) == len(readings) else f"{', '.join(paths[:5])}: {note}"


def _with_shared_facts(imported: Imported, readings: list[ImportReading]) -> Imported:
    first, *others = every = [reading.imported for reading in readings]
    one_commit = all(other.commit == first.commit for other in others)
    return replace(
        imported,
        environment={
            fact: value
            for fact, value in first.environment.items()
            if all(other.environment.get(fact) == value for other in others)
        },
        date=max((i.date for i in every if i.date), key=lambda d: d.timestamp(), default=None),
        commit=first.commit if one_commit else None,
        dirty=(any(i.dirty for i in every) or first.dirty) if one_commit else None,
    )
