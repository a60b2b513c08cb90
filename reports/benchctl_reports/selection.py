"""`report --only`: a result with some of its benchmarks."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from benchctl import Headline, Result, UsageError
from benchctl_reports.text import wording


def only(results: Sequence[Result], globs: Sequence[str]) -> list[Result]:
    """Those that have a benchmark that matches, each with no other and with its verdict anew."""
    names = list(dict.fromkeys(info.name for result in results for info in result.benchmarks))
    chosen: set[str] = set()
    for glob in globs:
        matching = {name for name in names if name == glob or fnmatchcase(name, glob)}
        if not matching:
            shown = ", ".join(names[:20]) + (", …" if names[20:] else "")
            raise UsageError(f"--only {glob} matches no benchmark", f"Choose from: {shown}.")
        chosen |= matching
    narrowed = (_narrowed(result, chosen) for result in results)
    return [result for result in narrowed if result.benchmarks]


def _narrowed(result: Result, names: set[str]) -> Result:
    parts = {
        field: [item for item in getattr(result, field) if item.benchmark in {None, *names}]
        for field in ("results", "budgets", "caveats", "tables", "problems")
    }
    infos = [info for info in result.benchmarks if info.name in names]
    if any(info.headline for info in infos):  # one that is asked for by name gets an answer too
        infos = [i.model_copy(update={"headline": i.headline or [Headline()]}) for i in infos]
    deciding = wording.deciding(parts["budgets"])
    verdict = deciding.verdict if deciding else None
    return result.model_copy(update={**parts, "benchmarks": infos, "verdict": verdict})
