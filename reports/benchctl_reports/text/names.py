"""Names for people: a spec's `labels`, and short ones for arms that are whole command lines."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile

from benchctl import BenchmarkInfo, Result, Row, Table
from benchctl_reports.text import wording

LONGEST = 40


def for_people(result: Result) -> Result:
    """A copy in which arms, metrics and swept values go by the names that people read.

    Its rows and budgets are in the same order. A table gives shortened arms in full.
    """
    if all(
        _names(result, info).items() <= _as_they_are(info.labels).items()
        for info in result.benchmarks
    ):
        return result
    result = result.model_copy(deep=True)
    for info in result.benchmarks:
        if legend := shortened(result, info):
            rows = [[alias, arm] for arm, alias in legend.items()]
            table = Table(title="Arms", columns=["arm", "in full"], rows=rows, benchmark=info.name)
            _rename(result, info, _names(result, info))
            result.tables.insert(0, table)
        elif info.labels:
            _rename(result, info, info.labels)
    return result


def arms_of(info: BenchmarkInfo, rows: list[Row]) -> list[str]:
    declared = (name for case in info.cases for name in case.params)
    return list(dict.fromkeys([*declared, *(row.arm for row in rows)]))


def shortened(result: Result, info: BenchmarkInfo) -> dict[str, str]:
    """By its name, what stands for each arm that is too long to read and has no label."""
    arms = arms_of(info, result.rows(benchmark=info.name))
    arms = [arm for arm in arms if arm not in info.labels]
    if all(len(arm) <= LONGEST for arm in arms):
        return {}
    programs = [arm if len(arm) <= LONGEST else _program(arm) for arm in arms]
    numbered = [f"arm {number}" for number in range(1, len(arms) + 1)]
    names = next(
        names
        for names in (programs, _differing_words(arms), numbered)
        if len(set(names)) == len(names) and all(0 < len(name) <= LONGEST for name in names)
    )
    return {arm: name for arm, name in zip(arms, names, strict=True) if arm != name}


def _program(command: str) -> str:
    return re.split(r"[/\\]", command.strip().partition(" ")[0])[-1]


def _differing_words(commands: list[str]) -> list[str]:
    """Each program with the words in which the commands differ: `gzip … -9`."""
    words = [command.split() for command in commands]
    start = _shared_words(words)
    end = _shared_words([own[start:][::-1] for own in words])
    return [
        " ".join([_program(command), "…", *own[start : len(own) - end]])
        for command, own in zip(commands, words, strict=True)
    ]


def _shared_words(commands: list[list[str]]) -> int:
    """How many they all start with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*commands, strict=False))))


def _names(result: Result, info: BenchmarkInfo) -> dict[str, str]:
    return info.labels | shortened(result, info)


def _as_they_are(labels: Mapping[str, str]) -> dict[str, str]:
    """The labels of a renamed benchmark, which a second renaming leaves alone."""
    return {label: label for label in labels.values()}


def _rename(result: Result, info: BenchmarkInfo, names: Mapping[str, str]) -> None:
    def read(name: str) -> str:
        return names.get(name, name)

    cases = {}
    for row in result.rows(benchmark=info.name):
        if any(text in names for text in row.case_texts.values()):
            row.case_texts = {key: read(text) for key, text in row.case_texts.items()}
            label = ", ".join(f"{key}={text}" for key, text in row.case_texts.items())
            cases[row.case_label], row.case_label = label, label
        row.arm, row.metric = read(row.arm), read(row.metric)
        for versus in wording.comparisons(row):
            versus.baseline = read(versus.baseline)
    for budget in (budget for budget in result.budgets if budget.benchmark == info.name):
        budget.metric = read(budget.metric)
        if budget.versus:  # two budgets may share one
            budget.versus = budget.versus.model_copy(
                update={"baseline": read(budget.versus.baseline)}
            )
    for found in (result.budgets, result.caveats, result.problems):
        for item in (item for item in found if item.benchmark == info.name):
            item.arm = item.arm and read(item.arm)
            item.case_label = item.case_label and cases.get(item.case_label, item.case_label)
    for table in (table for table in result.tables if table.benchmark == info.name):
        table.columns = [*map(read, table.columns)]
        table.rows = [[read(c) if isinstance(c, str) else c for c in row] for row in table.rows]
    for case in info.cases:
        case.label = cases.get(case.label, case.label)
        case.params = {read(arm): value for arm, value in case.params.items()}
        case.notes = {read(arm): value for arm, value in case.notes.items()}
        case.loaded = {read(arm): value for arm, value in case.loaded.items()}
    info.metrics = [replace(metric, name=read(metric.name)) for metric in info.metrics]
    info.arm_settings = {read(arm): own for arm, own in info.arm_settings.items()}
    info.stats = {read(metric): stat for metric, stat in info.stats.items()}
    info.headline = [
        replace(
            entry,
            metric=entry.metric and read(entry.metric),
            arm=entry.arm and read(entry.arm),
            against=entry.against and read(entry.against),
        )
        for entry in info.headline
    ]
    info.labels = _as_they_are(info.labels)
