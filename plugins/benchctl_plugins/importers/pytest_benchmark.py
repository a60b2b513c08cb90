"""pytest-benchmark. All rounds come from one process, so they are one repeat."""

from benchctl import Imported, ImportedRow, Importer, InputFile
from benchctl_plugins.importers.common import (
    TIME,
    date,
    distinct,
    entries,
    facts,
    figures,
    numbers,
)

_CLOCKS = ("perf_counter", "time", "clock", "monotonic", "process_time", "thread_time")


def detect(file: InputFile) -> bool:
    return any("stats" in benchmark for benchmark in entries(file.json, "benchmarks"))


def read(file: InputFile) -> Imported:
    benchmarks = file.json["benchmarks"]
    names = distinct([str(b.get("fullname") or b["name"]) for b in benchmarks])
    rows, timers = [], set()
    for name, benchmark in zip(names, benchmarks, strict=True):
        stats = benchmark["stats"]
        timer = str(benchmark.get("options", {}).get("timer", "time")).rpartition(".")[2]
        timers.add(timer)
        scale = 1e-9 if timer.endswith("_ns") else 1.0
        if stats.get("data"):
            rows.append(ImportedRow(name, TIME, [numbers(stats["data"], scale)]))
        else:
            summary = figures(
                stats, scale, median="median", mean="mean", stdev="stddev", min="min", max="max"
            )
            rows.append(ImportedRow(name, TIME, summary=summary | figures(stats, n="rounds")))
    machine, commit = file.json.get("machine_info") or {}, file.json.get("commit_info") or {}
    cpu = machine.get("cpu") or {}
    python = [machine.get("python_implementation"), machine.get("python_version")]
    return Imported(
        rows,
        environment=facts(
            hostname=machine.get("node"),
            cpu=cpu.get("brand_raw") or cpu.get("brand"),
            cores=cpu.get("count"),
            architecture=machine.get("machine"),
            os=machine.get("system"),
            kernel=machine.get("release"),
            python=" ".join(filter(None, python)),
        ),
        date=date(file.json.get("datetime")),
        commit=commit.get("id") if commit.get("id") not in ("unknown", "unversioned") else None,
        dirty=commit.get("dirty"),
        notes=[
            f"The timer '{timer}' is not a known clock; its readings were taken as a time."
            for timer in sorted(timers)
            if timer.removesuffix("_ns") not in _CLOCKS
        ],
    )


IMPORTER = Importer(
    "pytest-benchmark",
    "All rounds of pytest-benchmark come from one process, so they are one repeat.",
    detect,
    read,
)
