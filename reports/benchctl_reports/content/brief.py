"""The short report: findings, set-up, a table and a plot for each question, budgets, caveats."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchctl import BenchmarkInfo, BudgetResult, Result
from benchctl_reports import plots
from benchctl_reports.content import budgets, doubts, findings, setting, tables
from benchctl_reports.content.cells import Measured
from benchctl_reports.content.platforms import across_platforms
from benchctl_reports.content.questions import Question, key_figures, questions
from benchctl_reports.document import Block, Code, Item, Items, Paragraph, Plot, Report, sections
from benchctl_reports.text import wording
from benchctl_reports.text.answers import answers, untold
from benchctl_reports.text.names import for_people, shortened

#: What four pages hold. Several runs share them.
MOST_ANSWERS, MOST_QUESTIONS, MOST_LINES, MOST_CAVEATS, MOST_BUDGET_LINES = 8, 4, 24, 8, 12
#: A table across platforms takes the room of a question, and so do further runs.
MOST_ACROSS = 2
#: More cases than this are plotted by their changes.
MOST_CASES_BY_VALUE = 8
MOST_PLOTTED_CASES = 12
#: Of the lines of all tables of results together.
MOST_LINES_IN_ALL = 40
#: Of the benchmarks that it leaves out.
MOST_NAMED = 8


def describe_briefly(results: Sequence[Result], with_plots: bool) -> Report:
    results = list({result.id: result for result in results}.values())
    names = wording.short_names(results) if len(results) > 1 else {}
    parts = [_BriefRun(result, names.get(result.id, ""), len(results)) for result in results]
    across = list(across_platforms(results))[:MOST_ACROSS]
    chosen = _chosen(parts, MOST_QUESTIONS - len(across) - (len(parts) > 1))
    commands = "\n".join(filter(None, (result.command for result in results)))
    blocks = sections(
        ("Findings", [*findings.between_runs(results), *(b for p in parts for b in p.findings())]),
        ("Set-up", _set_up(parts)),
        ("Results", [*across, *_results(chosen, with_plots)]),
        ("Budgets", _budgets(parts, chosen, with_plots)),
        ("Caveats", [block for part in parts for block in part.caveats()]),
        ("To reproduce", [Code(commands, "sh")] if commands else []),
    )
    descriptions = dict.fromkeys(result.description for result in results if result.description)
    title = ", ".join(dict.fromkeys(result.name for result in results))
    byline = ". ".join(map(findings.byline, results))
    return Report(
        f"Benchmark report: {title}", byline, [*map(Paragraph, descriptions), *blocks], title
    )


class _BriefRun:
    """What the short report tells of one run."""

    def __init__(self, original: Result, name: str, runs: int) -> None:
        self.original, self.runs = original, runs
        #: Starts what is told of it, where there are several runs.
        self.lead = f"{name}:" if name else ""
        self.result = result = for_people(original)
        found, most = answers(result), max(2, MOST_ANSWERS // runs)
        self.told, self.untold = found[:most], found[most:]
        self.asked = [question.in_every_case() for question in questions(result, self.told)]
        self.benchmarks = list({q.measured.info.name: q.measured for q in self.asked}.values())
        rows = [row for question in self.asked for row in question.rows]
        self.doubted = doubts.bearing_on(result, rows) if rows else result

    def findings(self) -> Iterator[Block]:
        yield from findings.verdict(self.result, self.lead)
        items = [Item(answer.text, self.lead) for answer in self.told]
        if self.untold:
            items.append(Item(f"{untold(self.untold)} The full report has them.", self.lead))
        yield Items(items)
        yield from findings.not_measured(self.result)
        yield from doubts.warning(self.doubted)

    def set_up(self, shared: dict[str, str], seen: dict[str, str]) -> Iterator[Item]:
        """Each benchmark's constants but the `shared` ones, and its arms unless already `seen`."""
        for info in (measured.info for measured in self.benchmarks):
            given = {k: v for k, v in setting.given(info).items() if k not in shared}
            links = dict.fromkeys(link.kind for link in info.links)
            scenario = f"Scenario {info.scenario}" + "".join(f", over {kind}" for kind in links)
            scenario += f", with {setting.fact('', given)}" if given else ""
            compared = ""
            if arms := self._arms(info):
                compared = f"Compared, the baseline first: {arms}"
                compared = f"Compared as in {seen[arms]}" if arms in seen else compared
                seen.setdefault(arms, info.name)
            facts = filter(None, (info.description.rstrip("."), scenario, compared))
            name = "" if info.name == info.scenario else f"{info.name}:"
            yield Item(". ".join(facts) + ".", f"{self.lead} {name}".strip())
        told = {measured.info.name for measured in self.benchmarks}
        measured = dict.fromkeys(row.benchmark for row in self.result.results)
        if rest := [name for name in measured if name not in told]:
            more = f", and {len(rest) - MOST_NAMED} more" if rest[MOST_NAMED:] else ""
            lead = f"{self.lead} Only in the full report:".strip()
            yield Item(f"{', '.join(rest[:MOST_NAMED])}{more}.", lead)

    def _arms(self, info: BenchmarkInfo) -> str:
        original = next(own for own in self.original.benchmarks if own.name == info.name)
        full = {alias: arm for arm, alias in shortened(self.original, original).items()}
        arms = setting.arm_settings(info) | full
        noted, told = setting.telling_notes(info), []
        for arm, text in arms.items():
            # An arm that is named by its command needs no more words.
            facts = ", ".join(
                filter(None, ("" if text.endswith(f"={arm}") else text, noted.get(arm)))
            )
            told.append(f"{arm} ({facts})" if facts else arm)
        return "; ".join(told)

    def budgets(self) -> Iterator[Block]:
        if not self.result.budgets:
            yield Paragraph(budgets.NONE_SET, self.lead)
            return
        grid = budgets.worst_of_each(Measured.each(self.result), MOST_BUDGET_LINES // self.runs)
        yield replace(grid, caption=f"{self.lead} {grid.caption}".strip())

    def caveats(self) -> Iterator[Block]:
        items = doubts.caveats(self.doubted, spelled_out=True)
        most = max(4, MOST_CAVEATS // self.runs)
        items[most:] = [replace(item, aside="") for item in items[most:]]
        if items:
            yield Items([self._in_prose(item) for item in items])
        else:
            yield Paragraph("No check raised a caveat on these figures.", self.lead)

    def _in_prose(self, item: Item) -> Item:
        lead = f"{self.lead} {item.lead}".strip()
        return Item(wording.prose(item.text), lead, wording.prose(item.aside), item.anchor)


def _set_up(parts: Sequence[_BriefRun]) -> Iterator[Block]:
    """Whatever several benchmarks have in common is given once."""
    infos = [measured.info for part in parts for measured in part.benchmarks]
    first, *others = [setting.given(info) for info in infos] or [{}]
    shared = {k: v for k, v in first.items() if others and all(o.get(k) == v for o in others)}
    machines = dict.fromkeys(text for part in parts for text in setting.machines(part.result))
    items = [Item(f"{'. '.join(machines)}.", "Measured on:")] if machines else []
    items += [Item(f"{text}.") for part in parts for text in wording.revisions(part.result)]
    items += [Item(f"{setting.fact('', shared)}.", "In every benchmark:")] if shared else []
    seen: dict[str, str] = {}
    items += [item for part in parts for item in part.set_up(shared, seen)]
    yield from [Items(items)] if items else []
    methods = {info.scenario: info.method.partition("\n\n")[0] for info in infos if info.method}
    for scenario, method in list(methods.items())[:MOST_QUESTIONS]:
        yield Paragraph(wording.prose(method), f"{scenario}.")
    yield from setting.method_in_brief([part.result for part in parts])


def _chosen(parts: Sequence[_BriefRun], most: int) -> list[tuple[_BriefRun, Question]]:
    """Each run's deciding question, then the others in turn. A flat one needs no table."""
    asked = [(part, q) for part in parts for q in part.asked if not q.is_flat]

    def rank(at: int) -> tuple[bool, int]:
        part, question = asked[at]
        deciding = wording.deciding(part.result.budgets)
        decides = deciding is not None and deciding is _deciding(question)
        return not decides, part.asked.index(question)

    return [asked[at] for at in sorted(sorted(range(len(asked)), key=rank)[:most])]


def _deciding(question: Question) -> BudgetResult | None:
    """The worst budget on the very figures of its table."""
    subject = question.metric, question.rows[0].stat
    return wording.deciding(b for b in question.measured.budgets if (b.metric, b.stat) == subject)


def _results(chosen: Sequence[tuple[_BriefRun, Question]], with_plots: bool) -> Iterator[Block]:
    chosen = [
        (part, q.without_repetition((_deciding(q) or q.rows[0]).case_label)) for part, q in chosen
    ]
    lengths = [len(question.by_arm()) for _, question in chosen]
    fitting = (
        n
        for n in range(MOST_LINES, 1, -1)
        if sum(min(n, own) for own in lengths) <= MOST_LINES_IN_ALL
    )
    most = next(fitting, MOST_LINES)
    for part, question in chosen:
        is_long = len(question.measured.arms) == 2 or len(question.by_arm()) > most
        by_pair = len(question.cases) > 1 and is_long and question.compares
        grid = key_figures([question], most, by_pair, named=True)
        meaning = wording.prose(question.measured.description(question.metric))
        notes = meaning and f"{question.metric}: {meaning}", grid.note, wording.basis(question.rows)
        caption, note = f"{part.lead} {grid.caption}".strip(), " ".join(filter(None, notes))
        yield tables.with_legend(replace(grid, caption=caption, note=note), question.rows)
        if with_plots:
            yield from _titled(_plot(part.result, question), part, question.measured)


def _plot(result: Result, question: Question) -> Plot | None:
    """With the deciding budget, if it has one. Of many cases, those that changed most."""
    cases = question.chief_cases(MOST_PLOTTED_CASES)
    deciding = _deciding(question)
    cases |= {deciding.case_label} if deciding else set()
    kept = {
        field: [item for item in getattr(result, field) if item.case_label in cases]
        for field in ("results", "budgets")
    }
    measured = Measured(result.model_copy(update=kept), question.measured.info)
    plot = plots.of_budget(measured, deciding) if deciding else None
    if not plot and len(cases) > MOST_CASES_BY_VALUE and question.compares:
        plot = plots.intervals.changes(measured, question.metric)
    plot = plot or plots.of_metric(measured, question.metric)
    if plot and len(cases) < len(question.cases):
        plot.caption += f" Of {len(question.cases)} cases, the {len(cases)} that changed most."
    if plot and question.idle:
        plot.caption += f" It is the same at every {' and '.join(question.idle)}."
    return plot


def _titled(plot: Plot | None, part: _BriefRun, measured: Measured) -> Iterator[Plot]:
    name = f"{part.lead} {measured.info.name}".strip()
    if plot:
        yield Plot(f"{name} {plot.name}", f"{name}: {plot.caption}", plot.draw)


def _budgets(
    parts: Sequence[_BriefRun], chosen: Sequence[tuple[_BriefRun, Question]], with_plots: bool
) -> Iterator[Block]:
    """With a plot of the one that decides the verdict, unless a question has had it."""
    yield from (block for part in parts for block in part.budgets())
    every = [budget for part in parts for budget in part.result.budgets]
    yield from [Paragraph(budgets.how_judged(every))] if every else []
    deciding = wording.deciding(every)
    if with_plots and deciding and all(deciding is not _deciding(q) for _, q in chosen):
        part = next(part for part in parts if any(b is deciding for b in part.result.budgets))
        measured = next(m for m in Measured.each(part.result) if deciding in m.budgets)
        yield from _titled(plots.of_budget(measured, deciding), part, measured)
