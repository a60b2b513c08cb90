"""Where and how a run was measured, and how to measure it again."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from benchctl import BenchmarkInfo, Result, Row, Run, format_quantity
from benchctl_reports.content import cells
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Block, Cell, Code, Grid, Item, Items, Paragraph, Section
from benchctl_reports.text import numbers, wording

UNITS = {"memory": "B", "link_speed": "B/s", "link_round_trip": "s"}
#: Of the packages that arms loaded from different places, so many are given with their paths.
MOST_PACKAGES = 3
NAMES = {"cpu": "CPU", "os": "OS", "python": "Python", "load": "load average", "rssi": "RSSI"}


def fact_name(name: str) -> str:
    return NAMES.get(name, name.replace("_", " ") if name in UNITS else name)


def fact(name: str, value: Any) -> str:
    if value is None or value == "":
        return numbers.MISSING
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return ", ".join(f"{key}={fact('', inner)}" for key, inner in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(fact("", inner) for inner in value)
    if name in UNITS and isinstance(value, int | float):
        return numbers.plain(value, UNITS[name])
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def environment(places: Mapping[str, Mapping[str, Any]]) -> list[Grid]:
    """A column for each place. Places that differ in nothing but their load share one."""
    columns: dict[str, tuple[list[str], dict[str, str]]] = {}
    for place, facts in places.items():
        flat = {
            fact_name(name): fact(name, value)
            for name, value in facts.items()
            if value is not None and name not in ("libraries", "machine_id")
        }
        for name, version in (facts.get("libraries") or {}).items():
            flat[f"{name} (loaded)" if name in flat else name] = fact("", version)
        lasting = repr([item for item in flat.items() if item[0] != NAMES["load"]])
        sharers, shown = columns.setdefault(lasting, ([], flat))
        sharers.append(place)
        load = flat.get(NAMES["load"])
        if load and load not in (loads := shown.get(NAMES["load"], "").split(", ")):
            shown[NAMES["load"]] = ", ".join(filter(None, [*loads, load]))
    names = dict.fromkeys(name for _, flat in columns.values() for name in flat)
    lines = [
        [Cell(name), *(Cell(flat.get(name, numbers.MISSING)) for _, flat in columns.values())]
        for name in names
    ]
    header = ["", *(", ".join(sharers) for sharers, _ in columns.values())]
    if len(columns) == 1 and len(places) > 2:
        header = ["", "everywhere"]
    return Grid("", header, lines).split(4) if lines else []


def given_settings(info: BenchmarkInfo) -> str:
    return ", ".join(f"{k}={v}" for k, v in info.settings.items() if k not in info.defaults)


def grounds(measured: Measured) -> list[str]:
    """What timed figures rest on: how many calls, and where the arms' code differs in origin."""
    lines = [wording.basis(measured.main_rows)]
    if proven := dict.fromkeys(name for case in measured.info.cases for name in case.proven):
        lines.append(
            f"Each arm was seen to load {', '.join(proven)} from its own revision's build."
        )
        return list(filter(None, lines))
    loaded = measured.info.cases[0].loaded if measured.info.cases else {}
    shared = set.intersection(*map(set, loaded.values())) if loaded else set()
    differing = sorted(name for name in shared if len({at[name] for at in loaded.values()}) > 1)
    for name in differing[:MOST_PACKAGES]:
        lines.append(
            f"{name}: " + "; ".join(f"{arm} loaded {at[name]}" for arm, at in loaded.items())
        )
    if more := differing[MOST_PACKAGES:]:
        lines.append(f"Also from different places: {', '.join(more)}.")
    return list(filter(None, lines))


def set_up(measured: Measured) -> Iterator[Block]:
    """A benchmark's parameters and metrics, and what its trials noted of what really ran."""
    info = measured.info
    unset = ("", "null", "None", "none", "{}", "[]")
    defaults = [
        f"{k}={v}" for k, v in info.settings.items() if k in info.defaults and v not in unset
    ]
    targets = [f"{role} on {url}" for role, url in info.targets.items()]
    shared = _shared_notes(info)
    facts = [
        ("Parameters", given_settings(info)),
        ("Left at their defaults", ", ".join(defaults)),
        ("Targets", ", ".join(targets)),
        ("Noted by the trials", fact("", shared)),
    ]
    if items := [Item(text, f"{lead}:") for lead, text in facts if text]:
        yield Items(items)
    meanings = [
        [Cell(name), Cell(wording.prose(meaning))]
        for name in measured.by_metric
        if (meaning := measured.description(name))
    ]
    metrics = Grid("Metrics", ["metric", "meaning"], meanings)
    grids = _arms(info), _loaded(info), _own_notes(measured, shared), metrics
    yield from (grid for grid in grids if grid.rows)


def _loaded(info: BenchmarkInfo) -> Grid:
    arms: dict[tuple[str, str], dict[str, None]] = {}
    for case in info.cases:
        for arm, packages in case.loaded.items():
            for package in packages.items():
                arms.setdefault(package, {})[arm] = None
    lines = [
        [Cell(name), Cell(wording.place(*users)), Cell(path)]
        for (name, path), users in sorted(arms.items())
    ]
    return Grid("Loaded code", ["package", "arms", "from"], lines).without_empty_columns()


def _shared_notes(info: BenchmarkInfo) -> dict[str, Any]:
    """What every arm of every case noted alike."""
    first, *rest = [case.notes.get(arm, {}) for case in info.cases for arm in case.params] or [{}]
    return {key: value for key, value in first.items() if all(n.get(key) == value for n in rest)}


def _own_notes(measured: Measured, shared: dict[str, Any]) -> Grid:
    notes = [(c.label, arm, noted) for c in measured.info.cases for arm, noted in c.notes.items()]
    by_arm = {arm: ("", arm, noted) for _, arm, noted in notes}
    if all(noted == by_arm[arm][2] for _, arm, noted in notes):  # the case makes no difference
        notes = list(by_arm.values())
    lines = [
        [Cell(measured.case_name(label)), cells.arm(arm), Cell(fact("", own))]
        for label, arm, noted in notes
        if (own := {key: value for key, value in noted.items() if key not in shared})
    ]
    return Grid(
        "Noted by the trials", ["case", "arm", "noted"], lines, keys=2
    ).without_empty_columns()


def _arms(info: BenchmarkInfo) -> Grid:
    arms = info.cases[0].params if info.cases else {}
    names = dict.fromkeys(name for params in arms.values() for name in params)
    varied = [name for name in names if len({repr(p.get(name)) for p in arms.values()}) > 1]
    lines = [
        [Cell(arm), Cell(fact("", {name: params.get(name) for name in varied}))]
        for arm, params in arms.items()
        if varied
    ]
    return Grid("Arms", ["arm", "parameters, in base units"], lines, "The first is the baseline.")


def method(results: Sequence[Result]) -> Iterator[Block]:
    told = [(b.scenario, b.method) for result in results for b in result.benchmarks if b.method]
    for scenario, text in dict.fromkeys(told):
        for at, paragraph in enumerate(text.split("\n\n")):
            yield Paragraph(wording.prose(paragraph), "" if at else f"{scenario}.")
    rows = [row for result in results for row in result.results]
    if not rows:
        return
    for source in dict.fromkeys(result.source for result in results):
        if source:
            yield Paragraph(
                f"These numbers were imported ({source}). benchctl analysed them, and cannot "
                "vouch for how they were measured.",
                "Source.",
            )
        else:
            yield Paragraph(
                "A repeat is one trial of every arm, in random order, in processes started for "
                "it. The repeat is the unit of inference: each trial's samples become one number "
                "(the statistic in its table's heading) before any test.",
                "Repeats.",
            )
    for info in (info for result in results for info in result.benchmarks):
        if info.turns:
            yield Paragraph(_turns_method(info.name, info.turns), "Turns.")
    if stopping := _stopping_method(results, rows):
        yield Paragraph(stopping, "Stopping.")
    yield Paragraph(_statistics_method(rows), "Statistics.")
    if budgets := [budget for result in results for budget in result.budgets]:
        yield Paragraph(_budget_method({kind for b in budgets for kind in b.limit}), "Budgets.")


def _turns_method(benchmark: str, seconds: float) -> str:
    return (
        f"Within a repeat of {benchmark}, the arms took turns of {format_quantity(seconds, 's')} "
        "in random order. Unless a mean was asked for, the repeat's difference is that of its "
        "median round. Each arm then ran without a break, which checks the turns and gives the "
        "metrics that a break distorts."
    )


def _stopping_method(results: Sequence[Result], rows: list[Row]) -> str:
    rules: dict[str, dict[str, None]] = {}
    for info in (info for result in results for info in result.benchmarks):
        if info.stopping:
            rules.setdefault(info.stopping, {})[info.name] = None
    told = [f"Repeats of {', '.join(names)}: {rule}." for rule, names in rules.items()]
    if any(row.sequential for row in rows):
        told.append(
            "Where the figures could end a case, its intervals and p-values are those of a "
            "confidence sequence (the Gaussian-mixture t sequence of Wang and Ramdas, c = 1), "
            "which holds whenever one stops."
        )
        if not all(row.sequential for row in rows):
            told.append(
                "A count that was fixed, in advance or by the clock alone, has t intervals."
            )
    return " ".join(told)


def _statistics_method(rows: list[Row]) -> str:
    levels = " or ".join(sorted({wording.level(row) for row in rows}))
    text = (
        f"A value is the mean over {wording.repeats(rows)}. Brackets hold its {levels} confidence "
        "interval, in the same unit, and the digits shown follow that interval's width."
    )
    if any(row.bounded for row in rows):
        text += " Beside a †, they hold the range that a bound or an assumption leaves open."
    if any(row.versus for row in rows):
        kind = "an interval" if any(row.sequential for row in rows) else "a t interval"
        text += (
            f" A relative change comes from {kind} on the repeats' log-ratios. It is called "
            "same if that interval lies within ±1%; better or worse if its p is below 0.05 after "
            "Holm's correction within the benchmark and metric; and unclear otherwise, which is "
            "no evidence that the arms are alike."
        )
    return text


def _budget_method(limits: set[str]) -> str:
    text = (
        "A budget passes if the whole interval is within its limit, fails if the whole interval "
        "is beyond it, and is otherwise inconclusive. Verdicts are not corrected for their number."
    )
    if "max_overhead" in limits:
        text += " A positive overhead is a change for the worse."
    if "allowance" in limits:
        text += " An allowance, after 'or', forgives an overhead that is small in absolute terms."
    if "warn" in limits:
        text += " A pass that is not wholly within the nearer limit is a warn."
    return text


def reproduction(result: Result, run: Run | None) -> Iterator[Block]:
    if result.git.commit:
        dirty = " The tree had uncommitted changes." if result.git.dirty else ""
        yield Paragraph(f"At commit {result.git.commit}, with benchctl {result.benchctl}.{dirty}")
    if result.command:
        yield Code(result.command, "sh")
    else:
        yield Paragraph(f"The run {result.id} does not record the command that made it.")
    if run and (spec := run.plan.spec_text):
        yield Section("The spec", [Code(spec.strip("\n\ufeff"), "yaml")], folded=True)
