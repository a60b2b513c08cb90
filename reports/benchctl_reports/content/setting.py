"""Where and how a run was measured, and how to measure it again."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from benchctl import BenchmarkInfo, Result, Run
from benchctl_reports.content import cells
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Block, Cell, Code, Grid, Item, Items, Paragraph, Section
from benchctl_reports.text import numbers, wording

UNITS = {"memory": "B", "link_speed": "B/s", "link_round_trip": "s"}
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


def set_up(measured: Measured) -> Iterator[Block]:
    """A benchmark's parameters and metrics, and what its trials noted of what really ran."""
    info = measured.info
    unset = ("", "null", "None", "none", "{}", "[]")
    defaults = [
        f"{k}={v}" for k, v in info.settings.items() if k in info.defaults and v not in unset
    ]
    targets = [f"{role} on {url}" for role, url in info.targets.items()]
    facts = [
        ("Parameters", given_settings(info)),
        ("Left at their defaults", ", ".join(defaults)),
        ("Targets", ", ".join(targets)),
    ]
    notes = [(c.label, arm, noted) for c in info.cases for arm, noted in c.notes.items()]
    shared = {
        key: value
        for key, value in (notes[0][2].items() if notes else ())
        if all(noted.get(key) == value for _, _, noted in notes)
    }
    everywhere = len(notes) == sum(len(case.params) for case in info.cases)
    shared = shared if everywhere else {}
    facts.append(("Noted by the trials", fact("", shared)))
    if items := [Item(text, f"{lead}:") for lead, text in facts if text]:
        yield Items(items)
    if len(measured.arms) > 1 and info.cases and (arms := _arms(info)).rows:
        yield arms
    if len({(arm, repr(noted)) for _, arm, noted in notes}) == len({arm for _, arm, _ in notes}):
        notes = list({arm: ("", arm, noted) for _, arm, noted in notes}.values())
    lines = [
        [Cell(measured.case_name(label)), cells.arm(arm), Cell(fact("", own))]
        for label, arm, noted in notes
        if (own := {key: value for key, value in noted.items() if key not in shared})
    ]
    if lines:
        columns = ["case", "arm", "noted"]
        yield Grid("Noted by the trials", columns, lines, keys=2).without_empty_columns()
    if described := [name for name in measured.by_metric if measured.description(name)]:
        lines = [
            [Cell(name), Cell(wording.prose(measured.description(name)))] for name in described
        ]
        yield Grid("Metrics", ["metric", "meaning"], lines)


def _arms(info: BenchmarkInfo) -> Grid:
    arms = info.cases[0].params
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
                "(the metric's median, mean, maximum or proportion) before any test.",
                "Repeats.",
            )
    levels = " or ".join(sorted({wording.level(row) for row in rows}))
    text = (
        f"A value is the mean over {wording.repeats(rows)}. Brackets hold its {levels} confidence "
        "interval, in the same unit, and the digits shown follow that interval's width."
    )
    if any(row.bounded for row in rows):
        text += " Beside a †, they hold the range that a bound or an assumption leaves open."
    if any(row.versus for row in rows):
        text += (
            " A relative change comes from a t interval on the repeats' log-ratios. It is called "
            "same if that interval lies within ±1%; better or worse if its p is below 0.05 after "
            "Holm's correction within the benchmark and metric; and unclear otherwise, which is "
            "no evidence that the arms are alike."
        )
    yield Paragraph(text, "Statistics.")
    budgets = [budget for result in results for budget in result.budgets]
    if budgets:
        text = (
            "A budget passes if the whole interval is within its limit, fails if the whole "
            "interval is beyond it, and is otherwise inconclusive. Verdicts are not corrected for "
            "their number."
        )
        if any("max_overhead" in budget.limit for budget in budgets):
            text += " A positive overhead is a change for the worse."
        if any("allowance" in budget.limit for budget in budgets):
            text += (
                " An allowance, after 'or', forgives an overhead that is small in absolute terms."
            )
        if any("warn" in budget.limit for budget in budgets):
            text += " A pass that is not wholly within the nearer limit is a warn."
        yield Paragraph(text, "Budgets.")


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
