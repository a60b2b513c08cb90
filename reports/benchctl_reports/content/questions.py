"""The figures behind a result's answers, as one compact table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from benchctl import Comparison, Result, Row
from benchctl_reports.content import cells, tables
from benchctl_reports.content.cells import Measured
from benchctl_reports.document import Cell, Grid
from benchctl_reports.text import wording
from benchctl_reports.text.answers import CHANGES, Answer
from benchctl_reports.text.sentences import size

#: Of more cases than this, as a suite has, a table lists the clear changes and a few others.
MOST_IN_ORDER, MOST_UNCHANGED = 16, 3


@dataclass
class Question:
    """One metric of one benchmark, as far as answers tell of it."""

    measured: Measured
    metric: str
    #: The labels of the cases that it is about.
    cases: set[str] = field(default_factory=set)
    #: Each arm that it is about, with the one that it is set against, if any.
    sides: set[tuple[str, str | None]] = field(default_factory=set)
    answers: list[Answer] = field(default_factory=list)
    #: The swept parameters that move none of its figures. One value of each stands for all.
    idle: tuple[str, ...] = ()

    @property
    def rows(self) -> list[Row]:
        """Those of every arm, in its cases."""
        return [row for row in self.measured.by_metric[self.metric] if row.case_label in self.cases]

    @property
    def compares(self) -> bool:
        return any(against for _, against in self.sides)

    @property
    def is_flat(self) -> bool:
        """Whether it has several figures, all alike."""
        return len(self.rows) > 1 and len({row.value for row in self.rows}) == 1

    @property
    def is_long(self) -> bool:
        """Whether it compares arms in so many cases, as a suite does, that few can be listed."""
        return self.compares and len(self.cases) > MOST_IN_ORDER

    @cached_property
    def failed(self) -> set[tuple[str, str]]:
        """Each case's label and arm that fails a budget on the overhead."""
        return {
            (b.case_label, b.arm)
            for b in self.measured.budgets
            if b.metric == self.metric and "max_overhead" in b.limit
            if b.verdict == "fail" and not b.advisory
        }

    @cached_property
    def varied(self) -> list[str]:
        """The swept parameters in which its cases differ."""
        texts = [self.measured.cases[label] for label in self.cases]
        return [name for name in self.measured.swept if len({own.get(name) for own in texts}) > 1]

    def baseline_of(self, row: Row, versus: Comparison) -> Row | None:
        place = row.case_label, versus.baseline
        return next((other for other in self.rows if (other.case_label, other.arm) == place), None)

    def chief_cases(self, most: int) -> set[str]:
        """Those that answers name, then those that changed most."""
        lines = self.by_arm()
        lines = [line for line in lines if line.versus] or lines
        ranked = (line.row.case_label for line in sorted(lines, key=_weight, reverse=True))
        return set(list(dict.fromkeys(ranked))[:most])

    def in_every_case(self) -> "Question":
        return replace(self, cases=set(self.measured.cases))

    def without_repetition(self, kept: str) -> "Question":
        """Where a parameter moves no figure, only the cases that have it as the case `kept` has."""
        texts, question = self.measured.cases, self
        for name in self.varied:
            others = [other for other in question.varied if other != name]
            figures: dict[tuple[str | None, ...], set[object]] = {}
            for row in question.rows:
                place = row.arm, *map(row.case_texts.get, others)
                figures.setdefault(place, set()).add((row.value, row.interval))
            cases = {c for c in question.cases if texts[c].get(name) == texts[kept].get(name)}
            is_covered = len(figures) == sum(row.case_label in cases for row in question.rows)
            if len(cases) > 1 and is_covered and all(len(own) == 1 for own in figures.values()):
                question = replace(question, cases=cases, idle=(*question.idle, name))
        return question

    def title(self, with_benchmark: bool) -> str:
        """`kem: time (median) for handshake`"""
        first = self.rows[0]
        text = tables.heading(first)
        if len(self.cases) == 1 and first.case_texts:
            text += f", {wording.case_name(first.case_texts)}"
        text += f", the same at every {' and '.join(self.idle)}" if self.idle else ""
        return f"{self.measured.info.name}: {text}" if with_benchmark else text

    def case(self, row: Row) -> Cell:
        return Cell(", ".join(row.case_texts.get(name, "") for name in self.varied))

    def by_arm(self) -> list["KeyLine"]:
        return [KeyLine(self, row, v) for row in self.rows for v in (row.versus, *row.contrasts)]

    def by_pair(self) -> list["KeyLine"]:
        """A block of cases for each pair of arms."""
        entries = [(row, v) for row in self.rows for v in (None, *wording.comparisons(row))]
        compared = {arm for arm, against in self.sides if against}
        wanted = [
            KeyLine(self, row, versus)
            for row, versus in entries
            if (row.arm, versus.baseline if versus else None) in self.sides
            and (versus or row.arm not in compared)
        ]
        arms = self.measured.arms
        return sorted(wanted, key=lambda w: (w.versus is not w.row.versus, arms.index(w.row.arm)))


class KeyLine(NamedTuple):
    """A line of the table: a row, and what it is set against."""

    question: Question
    row: Row
    versus: Comparison | None


def questions(result: Result, answers: Sequence[Answer]) -> list[Question]:
    """In the order of the answers, which must be this very result's."""
    benchmarks = {measured.info.name: measured for measured in Measured.each(result)}
    found: dict[tuple[str, str], Question] = {}
    for answer in answers:
        if answer.row:
            key = answer.benchmark, answer.row.metric
            question = found.setdefault(key, Question(benchmarks[key[0]], key[1]))
            question.answers.append(answer)
            question.cases |= {row.case_label for row in answer.among}
            question.sides |= {(row.arm, answer.against) for row in answer.among}
    return list(found.values())


def other_main_metrics(asked: Sequence[Question]) -> Iterator[Question]:
    """What a spec without a headline may also want to know of the benchmarks that are told."""
    for measured in {id(question.measured): question.measured for question in asked}.values():
        told = {question.metric for question in asked if question.measured is measured}
        for metric in () if measured.info.headline else measured.main:
            if metric not in told:
                rows = measured.by_metric[metric]
                against = rows[0].arm if len(measured.arms) > 1 else None
                sides = {(row.arm, against) for row in rows}
                yield Question(measured, metric, set(measured.cases), sides)


def key_figures(asked: Sequence[Question], most: int, by_pair: bool, named: bool) -> Grid:
    """At most so many lines. Of several questions, the first column says which a line is of.

    `by_pair` sets an arm beside its baseline on one line; `named` names the benchmarks.
    """
    every = [line for q in asked for line in (q.by_pair() if by_pair else q.by_arm())]
    ranked = sorted(range(len(every)), key=lambda at: _weight(every[at]), reverse=True)
    order = sorted(ranked[:most])
    if by_pair and any(question.is_long for question in asked):
        most = min(most, sum(_weight(line)[0] > 2 for line in every) + MOST_UNCHANGED)
        order = sorted(ranked[:most], key=lambda at: _place(every[at], asked))
    kept = [every[at] for at in order]
    columns, rows = _side_by_side(kept) if by_pair else _one_under_another(kept)
    shown = [row.model_copy(update={"versus": v, "contrasts": []}) for _, row, v in kept]
    notes = tables.reservations(shown), _rest(every[at] for at in ranked[most:])
    grid = Grid(asked[0].title(named), columns, rows, " ".join(filter(None, notes)), keys=2)
    if len(asked) > 1:
        titles = (Cell(line.question.title(named)) for line in kept)
        titled = [[title, *row] for title, row in zip(titles, grid.rows, strict=True)]
        grid = Grid("", ["", *columns], titled, grid.note, keys=3)
    return grid.without_empty_columns()


def _weight(line: KeyLine) -> tuple[int, float]:
    """What an answer names and its baseline, then clear changes, then the largest of the rest."""
    row, versus, is_asked = line.row, line.versus, bool(line.question.answers)
    told = [answer.row for answer in line.question.answers if answer.row]
    if any(row is own or (row.case_label == own.case_label and not row.versus) for own in told):
        return 4, 0.0
    if versus is None:
        return (2 if is_asked else 0), 0.0
    is_news = versus.change in ("better", "worse") or _fails(line)
    return (3 if is_news else int(is_asked)), size(versus)


def _fails(line: KeyLine) -> bool:
    row = line.row
    return line.versus is row.versus and (row.case_label, row.arm) in line.question.failed


def _place(line: KeyLine, asked: Sequence[Question]) -> tuple[int, str, int, float]:
    """Within its question and arm: the worse, the better and the rest, each by its size."""
    at = next(at for at, question in enumerate(asked) if question is line.question)
    if line.versus is None:
        return at, line.row.arm, 0, 0.0
    way = 0 if _fails(line) else {"worse": 0, "better": 1}.get(line.versus.change, 2)
    return at, line.row.arm, way, -size(line.versus)


def _one_under_another(lines: list[KeyLine]) -> tuple[list[str], list[list[Cell]]]:
    baselines = {line.question.measured.arms[0] for line in lines if line.versus}
    rows = []
    for question, row, versus in lines:
        if versus is not None and versus is not row.versus:
            start = [Cell(f"{row.arm} against {versus.baseline}"), Cell()]
        else:
            start = [cells.arm(row.arm), cells.value(row)]
        is_baseline = len(baselines) > 1 and not versus and len(question.measured.arms) > 1
        change = Cell("baseline") if is_baseline else _change(row, versus)
        rows.append([question.case(row), *start, change])
    change_column = f"change from {baselines.pop()}" if len(baselines) == 1 else "change"
    return [_case_column(lines), "arm", tables.value_column(lines[0].row), change_column], rows


def _side_by_side(lines: list[KeyLine]) -> tuple[list[str], list[list[Cell]]]:
    pairs = {(line.versus.baseline if line.versus else "", line.row.arm) for line in lines}
    rows = []
    for line in lines:
        question, row, versus = line
        arms = f"{row.arm} against {versus.baseline}" if versus else wording.place(row.arm)
        other = cells.value(question.baseline_of(row, versus)) if versus else Cell()
        start = [Cell(arms if len(pairs) > 1 else ""), question.case(row)]
        cell = _change(row, versus)
        if question.is_long and _fails(line):
            cell = replace(cell, word=f"{cell.word}, fail", tone="fail")
        rows.append([*start, other, cells.value(row), cell])
    names = pairs.pop() if len(pairs) == 1 else ("baseline", tables.value_column(lines[0].row))
    change = "relative change" if "change" in names else "change"  # a revision has that name
    return ["arms", _case_column(lines), *names, change], rows


def _case_column(lines: list[KeyLine]) -> str:
    return " / ".join(dict.fromkeys(", ".join(q.varied) for q, _, _ in lines if q.varied))


def _change(row: Row, versus: Comparison | None) -> Cell:
    if versus is None:
        return Cell()
    return Cell("equal", numeric=True) if versus.difference == 0 else cells.change(versus, row.unit)


def _rest(left: Iterable[KeyLine]) -> str:
    changes = [line.versus.change if line.versus else None for line in left]
    tally = ", ".join(f"{changes.count(word)} {word}" for word in CHANGES if word in changes)
    lines = wording.counted(len(changes), "more line")
    return f"Not shown: {lines}{f' ({tally})' if tally else ''}." if changes else ""
