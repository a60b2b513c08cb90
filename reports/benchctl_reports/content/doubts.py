"""Caveats and problems as items: where each applies, its message, and its remedy."""

from collections.abc import Iterable

from benchctl import Problem, Result
from benchctl_reports.document import Item
from benchctl_reports.text import wording


def caveats(result: Result) -> list[Item]:
    """Those that leave the comparisons standing share one line, the last."""
    found = wording.attributed_caveats(result)
    weighty = [caveat for caveat in found if not caveat.values_only]
    items = [
        Item(c.message, f"{c.code} ({where}):" if where else f"{c.code}:", c.remedy)
        for c, where in wording.grouped_caveats(weighty, len(result.benchmarks))
    ]
    if codes := dict.fromkeys(caveat.code for caveat in found if caveat.values_only):
        text = "only the values suffer; the comparisons stand."
        items.append(Item(text, f"{', '.join(codes)}:"))
    return items


def problems(found: Iterable[Problem]) -> list[Item]:
    grouped = wording.grouped_problems(found)
    return [Item(p.message, f"{where}:" if where else "", p.remedy) for p, where in grouped]
