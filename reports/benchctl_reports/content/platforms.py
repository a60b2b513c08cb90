"""One table across the platforms on which the same question was asked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from benchctl import Result, Row
from benchctl_reports.content import cells, tables
from benchctl_reports.content.cells import Measured
from benchctl_reports.content.questions import questions
from benchctl_reports.document import Cell, Grid
from benchctl_reports.text import wording
from benchctl_reports.text.answers import answers
from benchctl_reports.text.names import arms_of, for_people

#: Where no headline picks the cases, so many lines are given.
MOST_LINES = 24

#: A metric, a case's values and an arm, by the names that no label changes.
Key = tuple[str, str, str]


@dataclass(frozen=True)
class Asking:
    """A benchmark of one run, as one of several that may ask the same question."""

    result: Result
    measured: Measured
    #: Its rows as people read them, and those among which its answers were chosen.
    rows: Mapping[Key, Row]
    told: Sequence[Key]

    @property
    def runs_on(self) -> str:
        """Its targets, and for this machine the CPU."""
        here = (
            facts for facts in self.result.environment.values() if facts.get("target") == "local"
        )
        cpu = next((str(facts.get("cpu") or "") for facts in here), "")
        urls = dict.fromkeys(self.measured.info.targets.values())
        return ", ".join(cpu or url if url == "local" else url for url in urls)


def across_platforms(results: Sequence[Result]) -> Iterator[Grid]:
    """Benchmarks ask the same if they share a scenario and arms, but not a run and its targets."""
    groups: dict[tuple[str, ...], dict[tuple[str, str], Asking]] = {}
    for result in results:
        for question, asking in _askings(result):
            platform = result.id, repr(asking.measured.info.targets)
            groups.setdefault(question, {}).setdefault(platform, asking)
    names = wording.short_names(results)
    for group in (list(group.values()) for group in groups.values()):
        if len(group) > 1 and (keys := _shared(group)):
            runs = [asking.result.id for asking in group]
            yield _grid(group, keys, {run: names[run] for run in runs if runs.count(run) == 1})


def _askings(result: Result) -> Iterator[tuple[tuple[str, ...], Asking]]:
    """Those with answers first, since a platform is given by the first of its benchmarks."""
    shown = for_people(result)
    keys = {id(row): _key(own) for row, own in zip(shown.results, result.results, strict=True)}
    asked = questions(shown, answers(shown))
    benchmarks = {q.measured.info.name: q.measured for q in asked}
    for info in (info for info in result.benchmarks if info.name in benchmarks):
        measured = benchmarks[info.name]
        own = (answer for q in asked if q.measured is measured for answer in q.answers)
        told = [keys[id(row)] for answer in own for row in answer.among]
        rows = {keys[id(row)]: row for row in measured.rows}
        arms = arms_of(info, result.rows(benchmark=info.name))
        yield (info.scenario, *arms), Asking(shown, measured, rows, told)


def _key(row: Row) -> Key:
    return row.metric, repr(sorted(row.case.items())), row.arm


def _shared(group: Sequence[Asking]) -> list[Key]:
    """What answers tell of and every platform has; a baseline stands beside the other arms."""
    told = dict.fromkeys(key for asking in group for key in asking.told)
    keys = [key for key in told if all(key in asking.rows for asking in group)]
    compared = [key for key in keys if group[0].rows[key].versus]
    varied = [key for key in compared or keys if len({a.rows[key].value for a in group}) > 1]
    return (varied or compared or keys)[: max(1, MOST_LINES // len(group))]


def _grid(group: Sequence[Asking], keys: Sequence[Key], runs: Mapping[str, str]) -> Grid:
    first = [group[0].rows[key] for key in keys]
    one_arm = len({row.arm for row in first}) == 1
    lines = []
    for key, told in zip(keys, first, strict=True):
        subject = wording.place(
            told.metric, wording.case_name(told.case_texts), None if one_arm else told.arm
        )
        lines += [[Cell(subject), *_line(asking, key, runs)] for asking in group]
    baseline = first[0].versus.baseline if first[0].versus else ""
    value = first[0].arm if one_arm and baseline else "value"
    columns = ["metric", "platform", baseline, value, "change", "budget"]
    rows = [asking.rows[key] for key in keys for asking in group]
    subject = (
        f"{value} against {baseline}" if baseline and one_arm else group[0].measured.info.scenario
    )
    stats = dict.fromkeys(row.stat for row in rows if not (row.exact or row.bounded))
    caption = f"{subject} on {len(group)} platforms" + (f" ({', '.join(stats)})" if stats else "")
    grid = Grid(caption, columns, lines, tables.reservations(rows), keys=2)
    return tables.with_legend(grid.without_empty_columns(), rows)


def _line(asking: Asking, key: Key, runs: Mapping[str, str]) -> list[Cell]:
    row, measured = asking.rows[key], asking.measured
    name = runs.get(asking.result.id, measured.info.name)
    platform = f"{name} ({asking.runs_on})" if asking.runs_on else name
    other = asking.rows.get((*key[:2], next(iter(asking.rows))[2])) if row.versus else None
    place = row.case_label, row.arm, row.metric
    budgets = [b for b in measured.budgets if (b.case_label, b.arm, b.metric) == place]
    deciding = wording.deciding(budgets)
    verdict = Cell(deciding.verdict, tone=deciding.verdict) if deciding else Cell()
    change = cells.change(row.versus, row.unit) if row.versus else Cell()
    values = (replace(cells.value(r), kind=key[0]) if r else Cell() for r in (other, row))
    return [Cell(platform), *values, change, verdict]
