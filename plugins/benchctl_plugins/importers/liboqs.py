"""What liboqs's speed_kem and speed_sig print: a mean and a deviation for each operation."""

import re
from collections.abc import Iterator
from typing import Any

from benchctl import Imported, Importer, InputFile, Metric, UsageError
from benchctl_plugins.importers.common import (
    TIME,
    date,
    facts,
    libraries,
    limited,
    parse_number,
    summary_row,
)
from benchctl_plugins.importers.stability import stability_table

CYCLES = Metric("cycles", "count", "lower", "mean", secondary=True)

_HEADER = ["Operation", "Iterations", "Total time (s)", "Time (us): mean", "pop. stdev"]


def detect(file: InputFile) -> bool:
    return file.json is None and any(cells[:5] == _HEADER for _, cells in _table_lines(file.text))


def read(file: InputFile) -> Imported:
    summaries: dict[tuple[str, str, Metric], list[dict[str, float]]] = {}
    scheme, has_cycles = None, False
    for line, cells in limited(_table_lines(file.text)):
        if cells[:5] == _HEADER:
            # Without a cycle counter, the column holds the time again, in nanoseconds.
            scheme, has_cycles = None, "CPU cycles: mean" in cells
        elif not any(cells[1:]):
            scheme = cells[0]
        elif cells[0].strip("-:"):
            if scheme is None or len(cells) != 7 or not all(cells):
                raise UsageError(
                    f"line {line} is not a whole row below the name of a scheme",
                    "The file may be cut short, or mixed with other output; save it again.",
                )
            count, _, time, time_stdev, cycles, cycles_stdev = map(parse_number, cells[1:])
            figures = {TIME: {"n": count, "mean": time / 1e6, "stdev": time_stdev / 1e6}}
            if has_cycles:
                figures[CYCLES] = {"n": count, "mean": cycles, "stdev": cycles_stdev}
            for metric, summary in figures.items():
                summaries.setdefault((scheme, cells[0], metric), []).append(summary)
    rows = [
        summary_row(scheme, metric, {"operation": operation}, each)
        for (scheme, operation, metric), each in summaries.items()
    ]
    started = re.search(r"^Started at (.*\d)", file.text, re.MULTILINE)
    cut_short = started and "Ended at" not in file.text
    return Imported(
        rows,
        environment=_environment(file.text),
        date=date(started and started[1]),
        notes=["There is no line 'Ended at', so the file may be cut short."] if cut_short else [],
    )


def _table_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.split("\n"), 1):
        if "|" in line:
            line = line.strip()
            inner = line[1:].removesuffix("|") if line.startswith("|") else line
            yield number, [" ".join(cell.split()) for cell in inner.split("|")]


def _environment(text: str) -> dict[str, Any]:
    """`Git commit` is liboqs's own and not the user's, so it is no commit of the run."""
    stated = dict(re.findall(r"^(Target platform|OQS version): +(\S+)", text, re.MULTILINE))
    architecture, _, system = stated.get("Target platform", "").partition("-")
    return facts(architecture=architecture, os=system) | libraries(liboqs=stated.get("OQS version"))


IMPORTER = Importer(
    "liboqs",
    "liboqs's speed test runs in one process, and states only a mean and a deviation.",
    detect,
    read,
    review=stability_table,
)
