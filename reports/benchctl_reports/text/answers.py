"""A result's answers: what a person would say first. Every view begins with these."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchctl import BenchmarkInfo, BudgetResult, Comparison, Headline, Result, Row, Verdict
from benchctl_reports.text import numbers, wording
from benchctl_reports.text.names import for_people
from benchctl_reports.text.sentences import TOO_FEW, Narrator, same_claim, size

CHANGES = ("better", "worse", "same", "unclear")
Pair = tuple[Row, Comparison]


@dataclass(frozen=True)
class Answer:
    """One finding, in whole sentences and by the names that people read."""

    #: Empty in a comparison of runs.
    benchmark: str
    sentence: str
    #: The row that it tells of: one of the result's own, with the names that JSON has.
    row: Row | None = None
    #: `better`, `worse`, `same` or `unclear`, if it tells of a comparison.
    change: str | None = None
    #: The worst of the counted verdicts that it tells of.
    verdict: Verdict | None = None
    #: The result has other benchmarks, so `text` starts with this one's name.
    is_named: bool = False
    #: The rows among which `row` was chosen, and the arm, as people read it, that they are against.
    among: Sequence[Row] = ()
    against: str | None = None
    #: The verdicts that it tells of.
    budgets: Sequence[BudgetResult] = ()

    @property
    def text(self) -> str:
        return f"{self.benchmark}: {self.sentence}" if self.is_named else self.sentence


def answers(result: Result) -> list[Answer]:
    """Failed budgets, then the spec's headline, or without one each benchmark's largest change."""
    shown = for_people(result)
    found = list(_of_runs(shown)) if result.runs else _of_benchmarks(shown)
    originals = {id(row): own for row, own in zip(shown.results, result.results, strict=True)}
    is_named = len(result.benchmarks) > 1 and not result.runs
    verdicts = {id(budget): own for budget, own in zip(shown.budgets, result.budgets, strict=True)}
    return [
        replace(
            answer,
            row=originals.get(id(answer.row)),
            among=[originals[id(row)] for row in answer.among],
            budgets=[verdicts[id(budget)] for budget in answer.budgets],
            is_named=is_named,
        )
        for answer in found
    ]


def untold(rest: Sequence[Answer]) -> str:
    """`And 3 more answers (1 worse).` It stands for those that a view has no room for."""
    kinds = {
        "with a failed budget": sum(answer.verdict == "fail" for answer in rest),
        "worse": sum(answer.change == "worse" for answer in rest),
        "better": sum(answer.change == "better" for answer in rest),
    }
    tally = ", ".join(f"{count} {kind}" for kind, count in kinds.items() if count)
    more = wording.counted(len(rest), "more answer")
    return f"And {more}{f' ({tally})' if tally else ''}." if rest else ""


def _of_benchmarks(result: Result) -> list[Answer]:
    tellers = [_Teller(result, info) for info in result.benchmarks]
    # Whatever a spec asks about, between revisions any benchmark may be the one that got worse.
    of_revisions = len(result.revisions) > 1
    by_headline = any(teller.headline for teller in tellers) and not of_revisions
    found = [teller.answers(by_headline, of_revisions) for teller in tellers]
    if not any(teller.headline for teller in tellers):
        found.sort(key=_newsworthiness, reverse=True)
    return sorted((a for own in found for a in own), key=lambda answer: answer.verdict != "fail")


def _newsworthiness(own: list[Answer]) -> float:
    """What was not measured, then the largest clear change."""
    if any(answer.row is None for answer in own):
        return float("inf")
    clear = (a.row.versus for a in own if a.row and a.change in ("better", "worse"))
    return max(map(size, filter(None, clear)), default=0.0)


class _Teller:
    """Chooses what to tell of one benchmark."""

    def __init__(self, result: Result, info: BenchmarkInfo) -> None:
        self.name, self.narrator = info.name, Narrator(result, info.name)
        self.rows, self.budgets = self.narrator.rows, self.narrator.budgets
        #: The entries of which something was measured.
        self.headline = [entry for entry in info.headline if self._covered(entry)]
        #: The verdicts that its answers have told of, by their identity.
        self._told: dict[int, BudgetResult] = {}

    def answers(self, by_headline: bool, of_revisions: bool) -> list[Answer]:
        if not self.rows:
            return [Answer(self.name, "Nothing was measured.")]
        entries = self.headline or ([] if by_headline else [Headline()])
        if self.headline and of_revisions and _clear(_pairs(self._covered(Headline())), "worse"):
            entries = [*entries, Headline()]
        found = [] if self.headline else list(self._verdicts("fail"))
        for answer in (answer for entry in entries for answer in self._of_entry(entry, found)):
            # Entries for two cases come to the same, where a run has left one of them out.
            if not any(answer.sentence[:-1] in told.sentence for told in found):
                found.append(answer)
        return [*found, *self._verdicts("fail", "inconclusive", "warn")]

    def _untold(self) -> list[BudgetResult]:
        return [budget for budget in self.budgets if id(budget) not in self._told]

    def _covered(self, entry: Headline) -> list[Row]:
        rows = [
            row
            for row in self.rows
            if entry.arm in (None, row.arm)
            and all(row.case.get(name) == value for name, value in entry.case.items())
        ]
        metric = entry.metric or self._main_metric(rows)
        return [row for row in rows if row.metric == metric]

    def _main_metric(self, rows: list[Row]) -> str | None:
        """The first that clearly changed. One with a budget goes before the others."""
        deciding = wording.deciding(self.budgets)
        judged = deciding.metric if deciding else None
        main = [row for row in rows if row.metric == judged or not row.secondary] or rows
        overheads = {b.metric for b in self.budgets if "max_overhead" in b.limit and not b.advisory}
        main.sort(key=lambda row: (row.metric not in overheads, row.metric != judged))
        changed = [row for row, _ in _clear(_pairs(main))]
        return next((row.metric for row in changed or main), None)

    def _of_entry(self, entry: Headline, before: list[Answer]) -> Iterator[Answer]:
        rows = self._covered(entry)
        pairs = _pairs(rows, entry.against)
        told = [] if self.headline else [a.row for a in before if a.change or not pairs]
        if not pairs:
            if not any(row in told for row in rows):
                yield self._answer(self.narrator.values(rows), rows[0], None, entry, len(rows) == 1)
        elif clear := _clear(pairs):
            # A gain must not hide a loss, nor a loss a gain.
            ways = {way: own for way in ("worse", "better") if (own := _clear(pairs, way))}
            for row, versus in sorted(map(_largest, ways.values()), key=lambda p: -size(p[1])):
                if row not in told:
                    sentence = self.narrator.change(row, versus) + _rank(versus, clear, pairs)
                    yield self._answer(sentence, row, versus, entry)
        elif failed := self._failed(pairs):
            row, versus = _largest(failed)
            if row not in told:
                yield self._answer(self.narrator.change(row, versus), row, versus, entry)
        elif len(pairs) == 1 or any(wording.doubt(*pair) for pair in pairs):
            row, versus = max(pairs, key=lambda pair: (bool(wording.doubt(*pair)), size(pair[1])))
            if row not in told:
                yield self._answer(self.narrator.change(row, versus), row, versus, entry)
        else:
            row, versus = max(pairs, key=lambda pair: pair[1].change == "unclear")
            yield self._answer(self._no_change(pairs), row, versus, entry, is_of_row=False)

    def _failed(self, pairs: list[Pair]) -> list[Pair]:
        """Those whose overhead fails a budget."""
        failed = {
            id(self.narrator.row_of(budget))
            for budget in self.budgets
            if budget.verdict == "fail" and "max_overhead" in budget.limit and not budget.advisory
        }
        return [(row, v) for row, v in pairs if v is row.versus and id(row) in failed]

    def _no_change(self, pairs: list[Pair]) -> str:
        """Of several comparisons, none of which is clear."""
        (row, versus), narrator = pairs[0], self.narrator
        arm, baseline = narrator.sides(row, versus)
        arm = arm if len({row.arm for row, _ in pairs}) == 1 else "each other arm"
        start = arm.capitalize() if arm.startswith(("the ", "each other")) else arm
        every, all_of_them = wording.counted(*_number(pairs)), wording.all_of(*_number(pairs))
        if all(r.value == row.value and not v.difference for r, v in pairs):
            value = numbers.estimate(row.value, None, row.unit)
            value = f"at least {value}" if row.bounded else value
            if row.bounded and not row.assumption:
                alike_so_far = f"{start} cannot be told from {baseline} in {row.metric}"
                return f"{alike_so_far} ({value} in {all_of_them})"
            return f"{start} {same_claim(row)} {baseline} in {all_of_them} ({value})"
        unclear = [versus for _, versus in pairs if versus.change == "unclear"]
        same = f"{start} {same_claim(row)} {baseline}, to within 1%,"
        if not unclear:
            return f"{same} in {all_of_them}"
        if within := narrator.screened(pairs):
            return f"{start} {same_claim(row)} {baseline}, {within}, in {all_of_them}"
        ends = [end for versus in unclear for end in versus.relative_interval or (None,)]
        known = [end for end in ends if end is not None]
        reach = ""
        if len(known) == len(ends) and max(known) - min(known) <= numbers.HOPELESS:
            span = numbers.change_span((min(known), max(known)), "ratio")
            reach = f" (the {wording.level(row)} intervals lie within {span})"
        elif figures := narrator.figures(*_largest([p for p in pairs if p[1].change != "same"])):
            reach = f" (at the furthest apart, {figures})"
        if len(unclear) < len(pairs):
            alike = len(pairs) - len(unclear)
            return f"{same} in {alike} of {every}; in the rest, {TOO_FEW}{reach}"
        return f"In {all_of_them}, {TOO_FEW} {arm} from {baseline} in {row.metric}{reach}"

    def _answer(
        self,
        sentence: str,
        row: Row,
        versus: Comparison | None,
        entry: Headline,
        is_of_row: bool = True,
    ) -> Answer:
        """Adds the verdicts on the row's metric, unless they have been told."""
        bearing = [
            budget
            for budget in self._untold()
            if budget.metric == row.metric
            and entry.arm in (None, budget.arm)
            and (versus is row.versus or versus is None)
        ]
        worst = wording.deciding(bearing) or next(iter(wording.worst_first(bearing)), None)
        alike = self.narrator.alike(worst, bearing) if worst else []
        if alike:
            told = row if is_of_row else row.model_copy(update={"case_label": None})
            sentence += f". {self.narrator.verdicts(alike, told)}"
        return self._made(sentence, row, versus, self._covered(entry), alike)

    def _made(
        self,
        sentence: str,
        row: Row | None,
        versus: Comparison | None,
        among: Sequence[Row],
        budgets: Sequence[BudgetResult],
    ) -> Answer:
        self._told |= {id(budget): budget for budget in budgets}
        deciding = wording.deciding(budgets)
        return Answer(
            self.name,
            f"{sentence}.",
            row,
            change=versus.change if versus else None,
            verdict=deciding.verdict if deciding else None,
            among=among,
            against=versus.baseline if versus else None,
            budgets=budgets,
        )

    def _verdicts(self, *wanted: Verdict) -> Iterator[Answer]:
        """Each failed budget that is still untold, or else the worst that does not pass."""
        while (worst := wording.deciding(self._untold())) and worst.verdict in wanted:
            if worst.verdict != "fail" and any(
                not told.advisory and told.verdict != "pass" for told in self._told.values()
            ):
                return
            alike = self.narrator.alike(worst, self._untold())
            row = self.narrator.row_of(worst)
            versus = row.versus if row and "max_overhead" in worst.limit else None
            among = [*filter(None, map(self.narrator.row_of, alike))]
            pairs = _pairs(among)
            is_one_of_many = versus and versus.change == "worse" and _clear(pairs, "worse")[1:]
            is_largest = is_one_of_many and _largest(_clear(pairs, "worse"))[0] is row
            rank = _rank(versus, _clear(pairs), pairs) if versus and is_largest else ""
            yield self._made(self.narrator.budget(worst, alike, rank), row, versus, among, alike)


def _pairs(rows: list[Row], against: str | None = None) -> list[Pair]:
    return [
        (row, versus)
        for row in rows
        for versus in wording.comparisons(row)
        if (versus.baseline == against if against else versus is row.versus)
    ]


def _clear(pairs: list[Pair], *ways: str) -> list[Pair]:
    return [pair for pair in pairs if pair[1].change in (ways or ("better", "worse"))]


def _largest(pairs: list[Pair]) -> Pair:
    return max(pairs, key=lambda pair: (size(pair[1]), abs(pair[1].difference or 0)))


def _number(pairs: list[Pair]) -> tuple[int, str]:
    return len(pairs), "case" if len({row.arm for row, _ in pairs}) == 1 else "comparison"


def _rank(versus: Comparison, clear: list[Pair], pairs: list[Pair]) -> str:
    alike = len(_clear(clear, versus.change))
    if alike == 1 and len(clear) == len(pairs) <= 2:  # each of them is told
        return ""
    way = "" if alike == len(clear) else f" for the {versus.change}"
    which = "the only clear change" if alike == 1 else f"the largest of {alike} clear changes"
    return f". That is {which}{way} in {wording.counted(*_number(pairs))}"


def _of_runs(result: Result) -> Iterator[Answer]:
    names = wording.run_names(result)
    for run in dict.fromkeys(run.id for run in result.runs[1:]):
        pairs = _pairs(result.rows(run=run))
        pairs = [pair for pair in pairs if not pair[0].secondary] or pairs
        counts = Counter[str](versus.change for _, versus in pairs)
        tally = ", ".join(f"{counts[word]} {word}" for word in CHANGES if counts[word])
        told = f"{names[run]} against {names[result.runs[0].id]}: {tally or 'nothing to compare'}"
        regressed = [pair for pair in pairs if pair[1].regression]
        if changed := regressed or _clear(pairs):
            row, versus = _largest(changed)
            lead = "A regression" if regressed else "The largest change is"
            lead = f"The largest of {len(regressed)} regressions is" if regressed[1:] else lead
            change = Narrator(result, row.benchmark).change(row, versus)
            sentence = f"{told}. {lead} in {wording.place(row.benchmark, row.arm)}: {change}."
            yield Answer("", sentence, row, versus.change)
        elif widened := [v.between_runs for _, v in pairs if v.between_runs and v.change != "same"]:
            noise = f"separate runs cannot show a change of under about {max(widened):.0%}"
            yield Answer("", f"{told}; {noise}.")
        else:
            yield Answer("", f"{told}.")
