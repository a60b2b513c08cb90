"""Which columns hold measurements, and what those are to one another."""

from collections import Counter

from benchctl import ImportOptions, UsageError
from benchctl_plugins.importers.common import measured_unit
from benchctl_plugins.importers.table import headers
from benchctl_plugins.importers.table.column import SheetColumn
from benchctl_plugins.importers.table.layout import ColumnRole, ColumnsAre, Doubt, SheetLayout
from benchctl_plugins.importers.table.roles import patterns

_CENTRES = ("median", "mean")
_FIGURES = (*_CENTRES, "min", "max", "stdev", "p95", "p99")


def assign(layout: SheetLayout, options: ImportOptions) -> None:
    if layout.values:
        _ignore_statistics(layout, layout.values)
        return
    _ignore_derived(layout)
    _ignore_statistics(layout, _candidates(layout))
    patterns.doubt_timestamps(layout, _candidates(layout))
    candidates = _candidates(layout)
    chosen = _named_as_values(layout, candidates, options)
    chosen = chosen or _without_others(layout, candidates, options)
    if not chosen and not layout.doubts:
        raise UsageError("no column holds measurements", "Name those that do with --columns.")
    layout.roles |= dict.fromkeys(chosen, "value")
    if len(chosen) > 1:
        patterns.doubt_settings(layout)
    for column in layout.values:
        if column.statistic in _CENTRES and not column.subject and not column.dimension:
            message = "looks like a summary, but does not say of what"
            layout.doubt(column, message, "value")


def _candidates(layout: SheetLayout) -> list[SheetColumn]:
    """The columns of numbers that have no role yet. `3des` under `cipher` is a name."""
    return [
        column
        for column in layout.having(None)
        if column.numeric and not (headers.is_subject(column.name) and column.holds_names)
    ]


def _ignore_derived(layout: SheetLayout) -> None:
    candidates = _candidates(layout)
    plain = [c for c in candidates if not c.statistic and not headers.is_derived(c.name)]
    of_arms = len(plain) > 1 and not layout.arm and len({c.kind for c in plain}) == 1
    of_repeats = sum(headers.is_one_repeat(column.name) for column in plain) > 1
    for column in candidates:
        of_row = of_repeats or (of_arms and _is_row_mean(column, plain))
        if (
            (headers.is_derived(column.name) and (of_arms or of_repeats))
            or (_is_speedup(layout, column) and candidates[1:])
            or (column.statistic and of_row)
        ):
            layout.ignore(column, "derived")


def _is_speedup(layout: SheetLayout, column: SheetColumn) -> bool:
    """With a unit, and beside a column of arms, `efficiency (%)` is a metric."""
    return headers.is_speedup(column.name) and not (layout.arm and column.unit)


def _is_row_mean(column: SheetColumn, others: list[SheetColumn]) -> bool:
    if column.subject or column.statistic not in _CENTRES:
        return False
    typical = [other.typical for other in others]
    return min(typical) <= column.typical <= max(typical)


def _ignore_statistics(layout: SheetLayout, measured: list[SheetColumn]) -> None:
    """Sets aside the columns that describe another, as `sign_sd` describes `sign_mean`."""
    centres: dict[str, SheetColumn] = {}
    for statistic in (*_CENTRES, ""):
        for column in measured:
            if column.statistic == statistic:
                centres.setdefault(column.subject.lower(), column)
    averages = [column for column in centres.values() if column.statistic]
    only = averages if averages else list(centres.values())
    for column in _candidates(layout):
        centre = centres.get(column.subject.lower())
        if centre is None and not column.subject and len(only) == 1:
            centre = only[0]
        if not column.statistic or centre is None or centre is column:
            continue
        # Beside plain `sort`, `std_sort` and `max` may well be arms.
        if centre.statistic or (
            column.statistic == "stdev" and column.typical < centre.typical / 2
        ):
            layout.ignore(column, f"a statistic of '{centre.name}'")
            layout.statistics.setdefault(centre, []).append(column)


def _named_as_values(
    layout: SheetLayout, candidates: list[SheetColumn], options: ImportOptions
) -> list[SheetColumn]:
    """The one column that is headed `value`, or with the metric's name, if there is one."""
    metric = (options.metric or "").lower()
    named = [c for c in candidates if headers.is_value(c.name) or c.name.lower() == metric]
    if len(named) != 1:
        return []
    [value] = named
    is_long = layout.unit or layout.metric or (layout.arm and value.name.lower() != "result")
    is_firm = is_long or value.dimension or value.name.lower() == metric
    # Beside `time`, a `result` is as likely to be what the timed code worked out.
    if not is_firm and (timed := [column for column in candidates if column.kind == "s"]):
        return _doubt_measurements(layout, timed, value)
    return named


def _doubt_measurements(
    layout: SheetLayout, likely: list[SheetColumn], rival: SheetColumn
) -> list[SheetColumn]:
    readings: list[dict[SheetColumn, ColumnRole]] = [
        dict.fromkeys(columns, "value") for columns in (likely, [rival], [*likely, rival])
    ]
    shown = next(column for column in reversed(likely) if column is not rival)
    layout.doubts.append(Doubt(shown.header, f"or {rival} could hold the measurements", readings))
    return likely


def _without_others(
    layout: SheetLayout, candidates: list[SheetColumn], options: ImportOptions
) -> list[SheetColumn]:
    """The candidates that are measurements by their units or, failing those, their names."""
    with_units = [column for column in candidates if column.dimension]
    if with_units:
        lent = "" if layout.arm else options.unit
        return [
            column
            for column in candidates
            if column.dimension or (lent and _is_alike(column, lent, with_units[0]))
        ]
    kinds = {column.kind for column in candidates}
    unlike = len(kinds - {""}) > 1 or (len(kinds) > 1 and bool(kinds & {"s", "rate"}))
    unlike = unlike and not _are_named_times(candidates, options)
    is_long = layout.unit or layout.metric or layout.arm
    if not (is_long or unlike) or not candidates[1:] or _are_repeats(candidates):
        return candidates
    return _doubt_measurements(layout, *_likely_and_rival(candidates))


def _are_named_times(columns: list[SheetColumn], options: ImportOptions) -> bool:
    """As `read_time` and `write` are, given a unit of time and alike in their digits and size.

    A column headed `time` alone is the only time, and no arm.
    """
    if not options.unit or measured_unit(options.unit)[0] != "s":
        return False
    is_bare = any(column.kind and column.name.isalpha() for column in columns)
    sizes, decimals = [c.typical for c in columns], {c.decimals for c in columns}
    alike = len(decimals) == 1 and 0 not in decimals and max(sizes) <= 4 * min(sizes)
    return alike and not is_bare and {column.kind for column in columns} <= {"s", ""}


def _likely_and_rival(candidates: list[SheetColumn]) -> tuple[list[SheetColumn], SheetColumn]:
    """This only orders the advice: what was measured has the most digits, and repeats least."""
    ranked = sorted(candidates, key=lambda c: (-c.decimals, c.is_counted, -len(set(c.texts))))
    likely = [column for column in candidates if column.kind == "s"]
    likely = likely or [column for column in candidates if column.kind] or ranked[:1]
    return likely, next((column for column in ranked if column not in likely), ranked[0])


def _is_alike(column: SheetColumn, unit: str, other: SheetColumn) -> bool:
    """Whether a column without a unit is of another's kind and size, in this unit or in its."""
    sizes = [column.typical * measured_unit(symbol)[1] for symbol in (unit, other.unit)]
    near = any(other.typical / 4 <= size <= other.typical * 4 for size in sizes)
    return near and column.kind in ("", other.kind)


def _are_repeats(columns: list[SheetColumn]) -> bool:
    return len(columns) > 1 and all(headers.is_one_repeat(column.name) for column in columns)


def relate(layout: SheetLayout, options: ImportOptions) -> None:
    """Says whether the columns of values are arms, metrics or repeats, and which are summaries."""
    layout.columns_are = options.columns_are or columns_are(layout)
    values = layout.values
    kinds = Counter(column.kind for column in values)
    mixed = len(kinds) > 1 and len(kinds) < len(values) and all(c.dimension for c in values)
    if mixed and not (options.columns_are or layout.arm):
        layout.notes.append("The columns differ in their units, so none was compared with another.")
    _assign_statistics(layout, options)


def _assign_statistics(layout: SheetLayout, options: ImportOptions) -> None:
    """With one row for each result they are its summary, and in a long table further metrics."""
    is_summary = not layout.repeat and layout.tells_rows_apart(layout.labels)
    described, layout.statistics = layout.statistics, {}
    for column in layout.values:
        others = described.get(column, [])
        if is_summary and (column.statistic in _CENTRES) and layout.columns_are != "repeats":
            layout.statistics[column] = [c for c in others if c.statistic in _FIGURES]
        elif layout.arm and not options.columns:
            layout.roles |= {other: "value" for other in others if other.dimension}
            layout.columns_are = options.columns_are or columns_are(layout)


def columns_are(layout: SheetLayout) -> ColumnsAre:
    values = layout.values
    if _are_repeats(values):
        return "repeats"
    kinds = {column.dimension for column in values} - {""} or {c.kind for c in values} - {""}
    # `max` and `std_sort` may be arms beside any other, but a mean is compared only with means.
    plain = any(not column.statistic for column in values)
    statistics = {c.statistic if c.statistic in _CENTRES or not plain else "" for c in values}
    alike = len(kinds) < 2 and len(statistics) < 2
    return "arms" if alike and not layout.arm else "metrics"
