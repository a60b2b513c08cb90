"""JUnit XML: a suite for each benchmark, and a test for each verdict."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from click import unstyle

from benchctl import BudgetResult, Result, Run, one_line
from benchctl_reports.content import budgets, tables
from benchctl_reports.content.cells import Measured
from benchctl_reports.terminal.grids import grid_lines
from benchctl_reports.text import wording
from benchctl_reports.text.sentences import Narrator

OUTCOMES = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(results: Sequence[Result], runs: Sequence[Run]) -> str:
    root = Element("testsuites", name="benchctl")
    names = wording.short_names(results)
    for result in results:
        prefix = result.name if len(results) == 1 else names[result.id]
        for info in result.benchmarks:
            _add_benchmark(root, f"{prefix}.{info.name}", result, Measured(result, info))
        known = {info.name for info in result.benchmarks}
        lost = [problem.message for problem in result.problems if problem.benchmark not in known]
        if lost or result.status != "complete":
            suite = _suite(root, prefix, result)
            message = " ".join([f"The run is {result.status}.", *lost])
            _add(_test(suite, "the run finished"), "error", message=message)
    for element in (*root, root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in OUTCOMES.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    element = SubElement(parent, tag, {k: one_line(value) for k, value in attributes.items()})
    element.text = wording.plain_lines(text) or None
    return element


def _suite(root: Element, name: str, result: Result) -> Element:
    suite = _add(root, "testsuite", name=name, timestamp=result.date[:19], time="0")
    properties = _add(suite, "properties")
    facts = {"run": result.id, "commit": result.git.commit, "command": result.command}
    for key, value in facts.items():
        if value:
            _add(properties, "property", name=key, value=value)
    return suite


def _test(suite: Element, name: str) -> Element:
    return _add(suite, "testcase", classname=suite.attrib["name"], name=name, time="0")


def _add_benchmark(root: Element, name: str, result: Result, measured: Measured) -> None:
    suite = _suite(root, name, result)
    narrator = Narrator(result, measured.info.name)
    for budget in measured.budgets:
        _add_budget(suite, budget, narrator, result.quick)
    for problem in (p for p in result.problems if p.benchmark == measured.info.name):
        test = _test(suite, wording.place("measured", problem.case_label, problem.arm))
        _add(test, "error", f"{problem.message}\n{problem.remedy}", message=problem.message)
    grids = list(tables.main_tables(measured)) if measured.rows else []
    grids += [
        tables.own_table(t) for t in result.tables if t.benchmark in (None, measured.info.name)
    ]
    lines = [unstyle(line) for grid in grids for line in (*grid_lines(grid), "")]
    caveats = (c for c in result.caveats if c.benchmark in (None, measured.info.name))
    for caveat, where in wording.grouped_caveats(caveats, 1):
        lines.append(f"{wording.place(caveat.code, where)}: {caveat.message} {caveat.remedy}")
    _add(suite, "system-out", "\n".join(lines))


def _add_budget(suite: Element, budget: BudgetResult, narrator: Narrator, quick: bool) -> None:
    test = _test(suite, wording.place(budgets.title(budget), budget.case_label, budget.arm))
    message = narrator.budget(budget) + (" (a quick run)" if quick else "")
    if budget.verdict == "fail" and not budget.advisory:
        _add(test, "failure", message, message=message, type="fail")
    elif budget.verdict in ("fail", "inconclusive"):
        _add(test, "skipped", message=message)
    _add(test, "system-out", message)
