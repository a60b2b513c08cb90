"""JMH's JSON and CSV. Each fork is a process, and so a repeat; the CSV states only their mean."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from benchctl import Imported, ImportedRow, Importer, InputFile, Metric
from benchctl_plugins.importers.common import (
    RATE,
    TIME,
    left_out,
    libraries,
    limited,
    measured_unit,
    number,
    numbers,
    parse_number,
    typed,
)

# A score is a mean, so the figures here are those that JMH prints.
_SCORES = {"s": replace(TIME, summary="mean"), "1/s": replace(RATE, summary="mean")}
_ALLOCATED = Metric("allocated", "B", "lower", "mean", secondary=True)
_ALLOCATION_PROFILE = "gc.alloc.rate.norm"
_CSV_HEADER = re.compile(
    r'(?:sep=.\n)?\s*"?Benchmark"?([,;\t])"?Mode"?\1"?Threads"?\1"?Samples"?\1"?Score"?\1'
)


@dataclass(frozen=True)
class JmhScore:
    benchmark: str
    #: A profiler's or percentile's name; empty for the benchmark's own score.
    secondary: str
    mode: str
    threads: int
    params: Mapping[str, str]
    unit: str
    mean: Any
    #: The iterations of each fork.
    forks: list[Any] = field(default_factory=list)
    count: float = 0


def detect(file: InputFile) -> bool:
    if isinstance(file.json, list):
        return any(isinstance(entry, dict) and "primaryMetric" in entry for entry in file.json)
    return _CSV_HEADER.match(file.text) is not None


def read(file: InputFile) -> Imported:
    scores = limited(_from_csv(file.text) if file.json is None else _from_json(file.json))
    several_threads = len({score.threads for score in scores}) > 1
    modes: dict[str, set[str]] = {}
    for score in scores:
        modes.setdefault(score.benchmark, set()).add(score.mode)
    rows, others = [], []
    for score in scores:
        if score.secondary not in ("", _ALLOCATION_PROFILE):
            others.append(score.secondary)
            continue
        case: dict[str, Any] = {name: typed(value) for name, value in sorted(score.params.items())}
        if several_threads:
            case["jmh threads" if "threads" in case else "threads"] = score.threads
        mode = f" ({score.mode})" if len(modes[score.benchmark]) > 1 else ""
        rows.append(_row(score, score.benchmark + mode, case))
    first = file.json[0] if file.json else {}
    return Imported(
        rows,
        environment=libraries(jdk=first.get("jdkVersion"), jmh=first.get("jmhVersion")),
        notes=left_out("they are secondary results", others),
    )


def _row(score: JmhScore, benchmark: str, case: dict[str, Any]) -> ImportedRow:
    unit, size = measured_unit(score.unit)
    metric = _ALLOCATED if score.secondary else _SCORES.get(unit)
    if metric is None or metric.unit != unit:
        raise ValueError(f"a score of '{benchmark}' cannot be in '{score.unit}'")
    if any(score.forks):
        return ImportedRow(benchmark, metric, [numbers(f, size) for f in score.forks], case=case)
    mean = parse_number(score.mean) if isinstance(score.mean, str) else score.mean
    summary = {"mean": number(mean, size), "n": score.count}
    return ImportedRow(benchmark, metric, case=case, summary=summary)


def _from_json(document: list[Any]) -> Iterator[JmhScore]:
    for entry in document:
        results = {"": entry["primaryMetric"], **entry.get("secondaryMetrics", {})}
        for name, result in results.items():
            histograms = result.get("rawDataHistogram", [])
            forks = result.get("rawData") or [list(map(_mean, fork)) for fork in histograms]
            # With -f 0, whatever JMH lists ran in its own process.
            in_one = entry.get("forks") == 0
            yield JmhScore(
                str(entry["benchmark"]),
                name.lstrip("·"),
                str(entry["mode"]),
                int(number(entry["threads"])),
                {key: str(value) for key, value in entry.get("params", {}).items()},
                result["scoreUnit"],
                result["score"],
                [[value for fork in forks for value in fork]] if in_one else forks,
            )


def _mean(histogram: list[Any]) -> float:
    """Of one iteration in the mode `sample`, which lists pairs of a time and a count."""
    if not (total := sum(number(count) for _, count in histogram)):
        raise ValueError("an iteration has no samples")
    return sum(number(time) * number(count) for time, count in histogram) / total


def _from_csv(text: str) -> Iterator[JmhScore]:
    if (start := _CSV_HEADER.match(text)) is None:
        raise ValueError("it does not start with the columns Benchmark, Mode and Threads")
    table = io.StringIO(re.sub(r"\Asep=.\n", "", text).lstrip())
    try:
        header, *lines = limited(filter(any, csv.reader(table, delimiter=start[1])))
    except csv.Error as error:
        raise ValueError(str(error)) from None
    for line in lines:
        if len(line) != len(header):
            raise ValueError(f"the row of '{line[0]:.60}' is not as wide as the header")
        cells = dict(zip(header, map(str.strip, line), strict=True))
        benchmark, _, secondary = cells["Benchmark"].partition(":")
        yield JmhScore(
            benchmark,
            secondary.lstrip("·"),
            cells["Mode"],
            int(parse_number(cells["Threads"])),
            {
                k.removeprefix("Param: "): v
                for k, v in cells.items()
                if k.startswith("Param: ") and v
            },
            cells["Unit"],
            _with_point(cells["Score"]),
            count=parse_number(cells["Samples"]),
        )


def _with_point(score: str) -> str:
    """JMH writes its locale's decimal mark and six decimals, and never groups thousands."""
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", score):
        raise ValueError(f"the comma in '{score}' may separate decimals or thousands")
    return score.replace(",", ".")


IMPORTER = Importer(
    "jmh",
    "Each of JMH's forks is a repeat, and its iterations are the samples; warm-ups are left out.",
    detect,
    read,
)
