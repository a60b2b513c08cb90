"""Where and how a run was measured, and how to measure it again."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from benchctl import BenchmarkInfo, Result, Row, Run, format_quantity
from benchctl_reports.content import cells
from benchctl_reports.content.budgets import how_judged
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Block, Cell, Code, Grid, Item, Items, Paragraph, Section
from benchctl_reports.text import numbers, wording

UNITS = {"memory": "B", "link_speed": "B/s", "link_round_trip": "s"}
#: Of the packages that arms loaded from different places, so many are given with their paths.
MOST_PACKAGES = 3
LONGEST_NOTE = 30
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
    if isinstance(value, float) and float(f"{value:.10g}") != value:  # computed, not typed
        return str(float(f"{value:.6g}"))
    return str(value)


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


def given(info: BenchmarkInfo) -> dict[str, str]:
    """The parameters that all its trials share, but for those left at their defaults."""
    return {name: text for name, text in info.settings.items() if name not in info.defaults}


def given_settings(info: BenchmarkInfo) -> str:
    return fact("", given(info))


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


def telling_notes(info: BenchmarkInfo) -> dict[str, str]:
    """By arm, the short notes that tell it apart in every case, such as its back end."""
    shared, told = _shared_notes(info), {}
    for arm, first in info.cases[0].notes.items() if info.cases else ():
        own = {
            key: text
            for key, text in first.items()
            if key not in shared and isinstance(text, str) and len(text) <= LONGEST_NOTE
            if all(case.notes.get(arm, {}).get(key) == text for case in info.cases)
            if text not in info.arm_settings.get(arm, {}).values()
        }
        told[arm] = fact("", own)
    return told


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


def arm_settings(info: BenchmarkInfo) -> dict[str, str]:
    """The baseline's, and how each other arm's differ. An older result's are in base units."""
    arms: dict[str, dict[str, Any]] = info.arm_settings
    if not arms and info.cases:
        every = info.cases[0].params
        arms = {
            arm: {k: v for k, v in own.items() if any(p.get(k) != v for p in every.values())}
            for arm, own in every.items()
        }
    baseline = next(iter(arms.values()), {})
    apart = {
        arm: fact("", {k: v for k, v in own.items() if own is baseline or baseline.get(k) != v})
        for arm, own in arms.items()
    }
    return apart if any(apart.values()) else {}


def _arms(info: BenchmarkInfo) -> Grid:
    lines = [[Cell(arm), Cell(text)] for arm, text in arm_settings(info).items()]
    column = "parameters" if info.arm_settings else "parameters, in base units"
    return Grid(
        "Arms",
        ["arm", column],
        lines,
        "The first is the baseline; the others are given where they differ from it.",
    )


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
        yield Paragraph(how_judged(budgets), "Budgets.")


def method_in_brief(results: Sequence[Result]) -> Iterator[Block]:
    rows = [row for result in results for row in result.results]
    told = [
        f"Imported from {source}: benchctl cannot vouch for how it was measured."
        if source
        else "A repeat is one trial of every arm, in random order and in fresh processes."
        for source in dict.fromkeys(result.source for result in results)
    ]
    told.append("A value is each repeat's statistic, averaged over the repeats.")
    if levels := sorted({wording.level(r) for r in rows if _is_sampled(r)}):
        told.append(f"A range in brackets after it is a {' or '.join(levels)} confidence interval.")
        told += ["An estimate's range is not."] if any(row.assumption for row in rows) else []
    if any(row.versus for row in rows):
        told.append(
            "A change comes from pairs: repeats, or the short turns that arms take within them. So "
            "it is surer than the ratio of the two values, and may differ from it. It is better or "
            "worse if p < 0.05 after Holm's correction, and unclear otherwise, which is no "
            "evidence that they are alike."
        )
    yield from [Paragraph(" ".join(told), "Statistics.")] if rows else []


def _is_sampled(row: Row) -> bool:
    return bool(row.interval) and not (row.bounded or row.assumption or row.exact)


def machines(result: Result) -> list[str]:
    """Each machine or device in a line, with the libraries that it loaded."""
    libraries: dict[str, dict[str, Any]] = {}
    for facts in result.environment.values():
        cores = facts.get("cores")
        parts = [facts.get("chip") or facts.get("cpu"), "emulated" if facts.get("emulated") else ""]
        parts += [wording.counted(cores, "core") if isinstance(cores, int) else ""]
        parts += [facts.get("os"), facts.get("python")]
        text = ", ".join(str(part) for part in parts if part)
        if (target := facts.get("target")) not in (None, "local"):
            text = f"{target} ({text})" if text else str(target)
        own = {} if facts.get("device") else facts.get("libraries") or {}
        libraries.setdefault(text, {}).update(own)
    return [
        "; ".join(filter(None, (text, ", ".join(f"{name} {v}" for name, v in own.items()))))
        for text, own in libraries.items()
        if text or own
    ]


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
