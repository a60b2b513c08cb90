"""The short report: findings, set-up, a table and a plot for each question, budgets, caveats."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchctl import Result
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
#: Of the lines of all tables of results together.
MOST_LINES_IN_ALL = 48


def describe_briefly(results: Sequence[Result], with_plots: bool) -> Report:
    results = list({result.id: result for result in results}.values())
    names = wording.short_names(results) if len(results) > 1 else {}
    parts = [_BriefRun(result, names.get(result.id, ""), len(results)) for result in results]
    commands = "\n".join(filter(None, (result.command for result in results)))
    blocks = sections(
        ("Findings", [*findings.between_runs(results), *(b for p in parts for b in p.findings())]),
        ("Set-up", _set_up(parts)),
        ("Results", [*across_platforms(results), *_results(parts, with_plots)]),
        ("Budgets", [block for part in parts for block in part.budgets()]),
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

    def set_up(self, shared: dict[str, str]) -> Iterator[Item]:
        """Each benchmark's own constants and arms. `shared` are given elsewhere."""
        for measured in self.benchmarks:
            info = measured.info
            given = {k: v for k, v in setting.given(info).items() if k not in shared}
            original = next(own for own in self.original.benchmarks if own.name == info.name)
            full = {alias: arm for arm, alias in shortened(self.original, original).items()}
            arms = setting.arm_settings(info) | full
            listed = "; ".join(f"{arm} ({text})" if text else arm for arm, text in arms.items())
            facts = [
                info.description.rstrip("."),
                f"Scenario {info.scenario}"
                + (f", with {setting.fact('', given)}" if given else ""),
                listed and f"Arms, the baseline first: {listed}",
            ]
            yield Item(". ".join(filter(None, facts)) + ".", f"{self.lead} {info.name}:".strip())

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
            yield Items([replace(i, lead=f"{self.lead} {i.lead}".strip()) for i in items])
        else:
            yield Paragraph("No check raised a caveat on these figures.", self.lead)


def _set_up(parts: Sequence[_BriefRun]) -> Iterator[Block]:
    """Whatever several benchmarks have in common is given once."""
    infos = [measured.info for part in parts for measured in part.benchmarks]
    first, *others = [setting.given(info) for info in infos] or [{}]
    shared = {k: v for k, v in first.items() if others and all(o.get(k) == v for o in others)}
    machines = dict.fromkeys(text for part in parts for text in setting.machines(part.result))
    items = [Item(f"{text}.", "Measured on:") for text in machines]
    items += [Item(f"{text}.") for part in parts for text in wording.revisions(part.result)]
    items += [Item(f"{setting.fact('', shared)}.", "In every benchmark:")] if shared else []
    items += [item for part in parts for item in part.set_up(shared)]
    yield from [Items(items)] if items else []
    methods = {info.scenario: info.method.partition("\n\n")[0] for info in infos if info.method}
    for scenario, method in list(methods.items())[:MOST_QUESTIONS]:
        yield Paragraph(wording.prose(method), f"{scenario}.")
    yield from setting.method_in_brief([part.result for part in parts])


def _results(parts: Sequence[_BriefRun], with_plots: bool) -> Iterator[Block]:
    """A question whose figures are all alike has been answered by its sentence."""
    asked = [(at, part, q) for part in parts for at, q in enumerate(part.asked) if not q.is_flat]
    # Each run's first question goes before any run's second.
    chosen = sorted(asked, key=lambda entry: entry[0])[:MOST_QUESTIONS]
    most = min(MOST_LINES, MOST_LINES_IN_ALL // max(1, len(chosen)))
    for _, part, question in (entry for entry in asked if entry in chosen):
        yield from _question(question, part.lead, most, with_plots)


def _question(question: Question, lead: str, most: int, with_plots: bool) -> Iterator[Block]:
    measured, name = question.measured, f"{lead} {question.measured.info.name}".strip()
    is_long = len(measured.arms) == 2 or len(question.by_arm()) > most
    by_pair = len(question.cases) > 1 and is_long and question.compares
    grid = key_figures([question], most, by_pair, named=True)
    meaning = wording.prose(measured.description(question.metric))
    notes = meaning and f"{question.metric}: {meaning}", grid.note, wording.basis(question.rows)
    grid = replace(
        grid, caption=f"{lead} {grid.caption}".strip(), note=" ".join(filter(None, notes))
    )
    yield tables.with_legend(grid, question.rows)
    if with_plots and (plot := _plot(measured, question.metric)):
        yield Plot(f"{name} {plot.name}", f"{name}: {plot.caption}", plot.draw)


def _plot(measured: Measured, metric: str) -> Plot | None:
    """That of the metric's deciding budget, if it judges the figures of the table."""
    stat = measured.by_metric[metric][0].stat
    own = [b for b in measured.budgets if b.metric == metric]
    deciding = wording.deciding(b for b in own if b.stat == stat or b.verdict != "pass")
    plot = plots.of_budget(measured, deciding) if deciding else None
    return plot or plots.of_metric(measured, metric)
