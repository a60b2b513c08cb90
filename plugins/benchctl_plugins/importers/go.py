"""Go's benchmark text. The lines of one `go test` share a process, so they are one repeat."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from benchctl import Imported, ImportedRow, Importer, InputFile, Metric, UsageError
from benchctl_plugins.importers.common import (
    THROUGHPUT,
    TIME,
    commit,
    facts,
    left_out,
    limited,
    parse_number,
    typed,
)

# Units from ReportMetric state no direction.
_METRICS = {
    "ns/op": (TIME, 1e-9),
    "MB/s": (THROUGHPUT, 1e6),
    "B/op": (Metric("allocated", "B", "lower", "median", secondary=True), 1.0),
    "allocs/op": (Metric("allocations", "count", "lower", "median", secondary=True), 1.0),
}
_NAME = re.compile(r"Benchmark(?![a-z])\S*")
_PROCESSORS = re.compile(r"(.+)-([2-9]|[1-9][0-9]{1,3})")
_FAILED = re.compile(r"^ *--- FAIL: (Benchmark\S*)", re.MULTILINE)
_SETTING = re.compile(r"(goos|goarch|pkg|cpu|commit): +(.*)")


class BenchmarkLine(NamedTuple):
    package: str
    name: str
    process: int
    #: By unit.
    figures: dict[str, str]


def detect(file: InputFile) -> bool:
    return file.json is None and "Benchmark" in file.text and any(_lines(file.text))


def read(file: InputFile) -> Imported:
    failed = dict.fromkeys(_FAILED.findall(file.text))
    lines = [line for line in limited(_lines(file.text)) if line.name not in failed]
    several_packages = len({line.package for line in lines}) > 1
    names = _without_processors({line.name for line in lines})
    samples: dict[tuple[str, str, Metric], dict[int, list[float]]] = {}
    for line in lines:
        for unit in filter(_METRICS.__contains__, line.figures):
            metric, size = _METRICS[unit]
            repeats = samples.setdefault((line.package, line.name, metric), {})
            repeats.setdefault(line.process, []).append(parse_number(line.figures[unit]) * size)
    rows = []
    for (package, name, metric), repeats in samples.items():
        benchmark, case = _split(*names[name])
        benchmark = f"{package}.{benchmark}" if several_packages else benchmark
        rows.append(ImportedRow(benchmark, metric, list(repeats.values()), case=case))
    settings = _settings(file.text)
    others = (unit for line in lines for unit in line.figures if unit not in _METRICS)
    return Imported(
        rows,
        environment=facts(
            os=settings.get("goos"), architecture=settings.get("goarch"), cpu=settings.get("cpu")
        ),
        commit=commit(settings.get("commit")),
        notes=left_out("they failed", failed) + left_out("they state no direction", others),
    )


def _lines(text: str) -> Iterator[BenchmarkLine]:
    package, name, process = "", "", 0
    for line in text.split("\n"):
        words = line.split()
        if setting := _SETTING.fullmatch(line.strip()):
            package = setting[2] if setting[1] == "pkg" else package
            process += setting[1] == "goos"
        elif words[:1] in (["PASS"], ["FAIL"], ["ok"]):
            name, process = "", process + 1
        elif words and _NAME.fullmatch(words[0]):
            name, words = words[0], words[1:]
        # What a benchmark prints can push its figures to a later line.
        if name and (figures := _figures(words)):
            yield BenchmarkLine(package, name, process, figures)
            name = ""


def _figures(words: list[str]) -> dict[str, str]:
    """From a count of iterations, and then pairs of a value and its unit."""
    if len(words) < 3 or len(words) % 2 == 0 or not words[0].isdecimal():
        return {}
    figures = dict(zip(words[2::2], words[1::2], strict=True))
    return figures if figures.keys() & _METRICS.keys() else {}


def _settings(text: str) -> dict[str, str]:
    settings: dict[str, str] = {}
    for line in text.split("\n"):
        setting = _SETTING.fullmatch(line.strip())
        if setting and setting[1] != "pkg" and settings.setdefault(*setting.groups()) != setting[2]:
            raise UsageError(
                f"it holds results for more than one {setting[1]}, which are not repeats",
                "Split it, and give each part its own --arm.",
            )
    return settings


def _without_processors(names: set[str]) -> dict[str, tuple[str, int | None]]:
    """Each name without the `-8` that Go adds for GOMAXPROCS, and that number if it varies."""
    parts = {name: _PROCESSORS.fullmatch(name) for name in names}
    split = {name: (m[1], int(m[2])) if m else (name, 1) for name, m in parts.items()}
    counts: dict[str, set[int]] = {}
    for stem, count in split.values():
        counts.setdefault(stem, set()).add(count)
    # Go gives all names the same endings. Otherwise the numbers are their own, as in `SHA-256`.
    endings = {frozenset(own) for own in counts.values()}
    if len(endings) > 1:
        return {name: (name, None) for name in names}
    if all(len(own) == 1 for own in endings):
        return {name: (stem, None) for name, (stem, _) in split.items()}
    if any("/" in stem for stem in counts) and not any(1 in own for own in endings):
        return {name: (name, None) for name in names}
    return dict(split)


def _split(name: str, processors: int | None) -> tuple[str, dict[str, str | int | float]]:
    """`BenchmarkSort/fast/size=10` is the case size=10 of `Sort/fast`."""
    first, *parts = (name.removeprefix("Benchmark") or "Benchmark").split("/")
    case: dict[str, str | int | float] = {}
    path = [first]
    for part in parts:
        key, _, value = part.partition("=")
        if key and value and key not in case:
            case[key] = typed(value)
        else:
            path.append(part)
    return "/".join(path), case | ({"gomaxprocs": processors} if processors else {})


IMPORTER = Importer(
    "go",
    "The lines of one `go test`, -count included, share a process, so they are one repeat.",
    detect,
    read,
)
