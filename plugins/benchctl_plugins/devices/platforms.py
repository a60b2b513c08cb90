"""The table that sets the same kernels on several platforms side by side."""

from collections.abc import Iterator, Sequence

from benchctl import BenchmarkView, CaseView, Quantity, Row, Table

METRICS = ("time", "instructions", "cycles")


def platform_table(benchmarks: Sequence[BenchmarkView]) -> Iterator[Table]:
    """Nothing, unless the benchmarks ran on different targets."""
    if len({benchmark.plan.targets["device"] for benchmark in benchmarks}) < 2:
        return
    cases = [case for benchmark in benchmarks for case in benchmark.cases]
    labels = list(dict.fromkeys(case.label for case in cases))
    cases.sort(key=lambda case: labels.index(case.label))
    lines = [_line(case, arm) for case in cases for arm in case.arms]
    columns = [name for name in lines[0] if any(line[name] for line in lines)]
    note = "Arms are compared within a platform, never across."
    if "instructions" in columns:
        note += " In QEMU a time is worked out from the instructions, and those are compared."
    yield Table(
        title="Across platforms",
        columns=columns,
        rows=[[line[name] for name in columns] for line in lines],
        note=note,
    )


def _line(case: CaseView, arm: str) -> dict[str, str | Quantity | None]:
    rows = {metric: case.row(arm, metric) for metric in METRICS}
    return {
        "case": case.label,
        "platform": case.benchmark.name,
        "arm": case.benchmark.labels.get(arm, arm),
        **{metric: _figure(row) if row else None for metric, row in rows.items()},
        "of first arm": _change(rows["instructions"] or rows["time"]),
        "doubt": case.doubt(arm),
    }


def _figure(row: Row) -> Quantity:
    mark = "emulated" if row.bounded else ""
    return Quantity(value=row.value, unit=row.unit, interval=row.interval, mark=mark)


def _change(row: Row | None) -> Quantity | None:
    """As a multiple, such as 120% of the first arm's cost."""
    if not (row and row.versus) or row.versus.relative is None:
        return None
    interval = row.versus.relative_interval
    if interval:
        low, high = (None if end is None else 1 + end for end in interval)
        interval = low, high
    return Quantity(value=1 + row.versus.relative, unit="ratio", interval=interval)
