"""Caveats and problems as items: where each applies, its message, and its remedy."""

from collections.abc import Iterable

from benchctl import Problem, Result
from benchctl_reports.document import Item
from benchctl_reports.text import wording


def caveats(result: Result) -> list[Item]:
    grouped = wording.grouped_caveats(wording.attributed_caveats(result), len(result.benchmarks))
    return [
        Item(c.message, f"{c.code} ({where}):" if where else f"{c.code}:", c.remedy)
        for c, where in grouped
    ]


def problems(found: Iterable[Problem]) -> list[Item]:
    grouped = wording.grouped_problems(found)
    return [Item(p.message, f"{where}:" if where else "", p.remedy) for p, where in grouped]
