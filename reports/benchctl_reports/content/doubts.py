"""Caveats and problems as items: where each applies, its message, and its remedy."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from benchctl import Caveat, Problem, Result, Row
from benchctl_reports.document import Item, Paragraph, unique_slug
from benchctl_reports.text import wording

#: Caveats on the whole run, which go before the others.
GRAVE = ("quick", "unfinished")
#: Caveats that say that something stood in for what the spec asks about. These come next.
STAND_INS = ("emulated", "same-host", "emulated-link")


def caveats(result: Result, spelled_out: bool = False) -> list[Item]:
    """Those that leave the comparisons standing come last; on one line, unless `spelled_out`."""
    found = wording.attributed_caveats(result)
    found.sort(key=lambda c: (c.code not in GRAVE, c.code not in STAND_INS, not c.doubt))
    weighty = [caveat for caveat in found if not caveat.values_only]
    told = {caveat.code for caveat in weighty}
    light = [caveat for caveat in found if caveat.code not in told]
    listed = weighty + light if spelled_out else weighty
    items, anchored = [], set()
    for c, where in wording.grouped_caveats(listed, len(result.benchmarks)):
        text = c.message + (" The comparisons stand." if c.values_only else "")
        lead = f"{c.code} ({where}):" if where else f"{c.code}:"
        items.append(Item(text, lead, c.remedy, "" if c.code in anchored else anchor(result, c)))
        anchored.add(c.code)
    if light and not spelled_out:
        codes = ", ".join(dict.fromkeys(caveat.code for caveat in light))
        items.append(Item("only the values suffer; the comparisons stand.", f"{codes}:"))
    return items


def anchor(result: Result, caveat: Caveat) -> str:
    """Of the first item with this caveat's code."""
    number = list(dict.fromkeys(other.code for other in result.caveats)).index(caveat.code) + 1
    return unique_slug(f"caveat {'between runs' if result.runs else result.id} {number}", ())


def warning(result: Result) -> Iterator[Paragraph]:
    """What a document says under its findings, with a link to each caveat."""
    grave = [caveat.message for caveat in result.caveats if caveat.code in GRAVE]
    others = [caveat for caveat in result.caveats if caveat.code not in GRAVE]
    stand_ins = {c.code: c.message.split(". ")[0] for c in others if c.code in STAND_INS}
    grave += [f"{sentence.rstrip('.')}." for sentence in stand_ins.values()]
    if others:
        what = "an arm's own value" if all(c.values_only for c in others) else "a figure"
        grave.append(f"Before quoting {what}, read the caveats:")
    if grave:
        links = {caveat.code: anchor(result, caveat) for caveat in others}
        yield Paragraph(" ".join(grave), "Take care.", "warn", list(links.items()))


def bearing_on(result: Result, rows: Sequence[Row]) -> Result:
    """Without the caveats that concern only its other rows."""
    elsewhere = _places(result.results) - _places(rows) - {(None, None, None)}
    kept = [c for c in result.caveats if (c.benchmark, c.case_label, c.arm) not in elsewhere]
    return result.model_copy(update={"caveats": kept})


def _places(rows: Sequence[Row]) -> set[tuple[str | None, ...]]:
    """Every benchmark, case and arm that covers one of them; None stands for any."""
    places = {(row.benchmark, row.case_label, row.arm) for row in rows}
    return {wider for place in places for wider in product(*((part, None) for part in place))}


def problems(found: Iterable[Problem]) -> list[Item]:
    items = []
    for problem, where in wording.grouped_problems(found):
        # An error's message is a phrase, and a document sets its remedy on the same line.
        is_open = problem.remedy and "\n" not in problem.message and problem.message[-1:] != "."
        text = f"{problem.message}." if is_open else problem.message
        items.append(Item(text, f"{where}:" if where else "", problem.remedy))
    return items
