"""The short report, and what a paper needs of any report."""

import json
import re
import shutil
import subprocess

import pytest

from benchctl import Caveat, Headline, Store, UsageError
from benchctl_reports import selection
from benchctl_reports.content.platforms import across_platforms
from benchctl_reports.content.report import describe
from benchctl_reports.document import Grid, Plot, walk
from benchctl_reports.formats import html, latex, markdown
from benchctl_reports.plots.saving import picture
from tests.reports import made
from tests.reports.test_answers import BASE, asking, suite, times
from tests.reports.test_documents import compiled, texts
from tests.support import ROOT, benchctl


def brief(*results, with_plots=False):
    return describe(results, (), with_plots, brief=True)


def test_it_has_its_parts_in_order_and_a_table_and_a_plot_for_the_question():
    report = brief(made.wifi(), with_plots=True)
    titles = [block.title for block in report.blocks]
    assert titles == ["Findings", "Set-up", "Results", "Budgets", "Caveats", "To reproduce"]
    table, plot = report.blocks[2].blocks
    assert isinstance(table, Grid) and isinstance(plot, Plot)
    assert table.legend == "From 5 repeats. Brackets hold 95% confidence intervals."
    assert "budget" in picture(plot, "svg").decode()


def test_a_suite_and_a_wide_sweep_still_take_four_pages(tmp_path):
    rows = made.swept([f"arm-{n}" for n in range(5)], rates=range(100, 600, 100)).results
    rows += suite({3: times(2)}).results
    rows += [r for n in range(20) for r in made.rows_of(f"b{n}", {"a": BASE, "b": times(1.1)})]
    report = brief(made.result_of(rows), with_plots=True)
    links = {plot: f"{stem}.pdf" for plot, stem in report.plots().items()}
    for plot, name in links.items():
        (tmp_path / name).write_bytes(picture(plot, "pdf"))
    assert "test_3" in compiled(latex.typeset(report, links), tmp_path).replace("test 3", "test_3")
    info = subprocess.check_output(["pdfinfo", "report.pdf"], cwd=tmp_path, text=True)
    assert len(links) >= 3 and int(re.search(r"Pages: +(\d+)", info)[1]) <= 4


@pytest.mark.parametrize("is_brief", [True, False])
def test_each_table_and_figure_has_a_label_of_its_own_and_says_what_it_holds(is_brief):
    report = describe([made.swept()], (), True, is_brief)
    source = latex.typeset(report, dict.fromkeys(report.plots(), "plot.pdf"))
    floats = re.findall(r"(?s)\\begin\{(table|figure)\}(.*?)\\end\{\1\}", source)
    labels = [
        re.search(r"\\caption\{.*\}\n\\label\{([a-z0-9:-]+)\}", body)[1] for _, body in floats
    ]
    assert len(set(labels)) == len(labels) and "tab:wifi-stream-latency" in labels
    for kind, body in floats:
        if kind == "figure" or r"{\footnotesize(" in body:
            assert re.search(r"\\caption\{(?=.*95\\% (confidence )?interval)(?=.*5 repeats)", body)


@pytest.mark.parametrize("is_brief", [True, False])
@pytest.mark.parametrize(
    ("format", "link", "target"),
    [
        (markdown, r"\]\(#(caveat[\w-]+)\)", r'id="(caveat[\w-]+)"'),
        (html, r'href="#(caveat-[\w-]+)"', r'id="(caveat-[\w-]+)"'),
        (latex, r"\\hyperlink\{([\w-]+)", r"\\hypertarget\{([\w-]+)"),
    ],
)
def test_each_caveat_is_linked_and_no_budget_is_said(is_brief, format, link, target):
    caveats = [
        Caveat(code=code, message="So.", remedy=remedy, values_only=code == "noisy")
        for code, remedy in (("drift", "Wait."), ("drift", "Cool it."), ("noisy", "Repeat."))
    ]
    results = [made.wifi(id=id, budgets=[], verdict=None, caveats=caveats) for id in "12"]
    text = format.typeset(describe(results, (), False, is_brief), {})
    links, targets = re.findall(link, text), re.findall(target, text)
    assert len(set(links)) == 4 and all(targets.count(link) == 1 for link in links)
    assert "No budget was set" in text


def on_platforms(id, **factors):
    rows = [r for n, f in factors.items() for r in made.rows_of(n, {"12": BASE, "20": times(f)})]
    result = made.result_of(rows, id=id, name=f"run-{id}")
    for info in result.benchmarks:
        info.targets = {"device": f"qemu://{info.name}"}
    return result


def test_one_question_on_several_platforms_gives_one_table():
    host, boards = on_platforms("1", host=1.2), on_platforms("2", small=1.3, large=1.4)
    [grid] = across_platforms([host, boards])
    assert [(row[1], row[-1][:3]) for row in texts(grid)] == [
        ("run-1 (qemu://host)", "+20"),
        ("small (qemu://small)", "+30"),
        ("large (qemu://large)", "+40"),
    ]
    for report in (brief(host, boards), describe([host, boards], (), False)):
        assert grid in walk(report.blocks)


def test_benchmarks_on_one_platform_give_no_such_table():
    result = on_platforms("1", rate=1.2, channels=1.3)
    result.benchmarks[1].targets = result.benchmarks[0].targets
    assert not list(across_platforms([result]))


def test_only_keeps_a_benchmark_with_its_own_verdict_and_gives_it_an_answer():
    x, y, z = (made.rows_of(name, {"a": BASE, "b": times(2)}) for name in ("x1", "x2", "z"))
    budgets = [made.overhead(x[1]), made.overhead(z[1], "fail")]
    result = asking(made.result_of(x + y + z, budgets=budgets, verdict="fail"), Headline(arm="b"))
    [narrowed] = selection.only([result], ["x*"])
    text = markdown.typeset(brief(narrowed), {})
    assert narrowed.verdict == "pass" and "x1: b has" in text and "x2: b has" in text
    assert "z:" not in text
    with pytest.raises(UsageError, match="--only y matches no benchmark"):
        selection.only([result], ["x1", "y"])


def test_runs_of_the_release_are_reported_briefly():
    shutil.copytree(ROOT / "tests/fixtures/store-1", Store().folder)
    text = benchctl("report", "latest~1", "--brief", "--only", "*").stdout
    assert re.search(r"sorted takes \d+% less time than min", text)
    assert json.loads(benchctl("report", "-f", "json", "--only", "*").stdout)["results"]
    assert "leave --brief out" in benchctl("report", "--brief", "-f", "csv", expect=2).stderr


def test_the_findings_say_what_stood_in_for_the_real_thing():
    message = "This ran in QEMU. Its times are estimates."
    caveats = [Caveat(code="emulated", message=message, remedy="", arm=arm) for arm in "ab"]
    result = made.result_of(made.rows_of("b", {"a": BASE, "b": times(2)}), caveats=caveats)
    findings = markdown.typeset(brief(result), {}).partition("## Set-up")[0]
    assert findings.count("This ran in QEMU.") == 1


def test_it_names_the_benchmarks_that_it_leaves_out():
    rows = [row for name in "xyz" for row in made.rows_of(name, {"a": BASE, "b": times(2)})]
    text = markdown.typeset(brief(asking(made.result_of(rows), Headline(arm="b"))), {})
    assert "**Only in the full report:** y, z." in text


def test_latex_keeps_a_number_with_its_unit():
    source = latex.typeset(brief(made.wifi()), {})
    assert r"overhead $\leq$~5\% or 100~$\mu$s" in source


def test_a_parameter_that_moves_no_figure_is_given_once():
    result = made.swept()
    for row in result.results:
        row.value, row.interval = len(row.arm) + row.case["channels"], None
    table, plot = brief(result, with_plots=True).blocks[2].blocks
    assert table.columns[0] == "channels" and table.caption.endswith("the same at every rate")
    assert len(table.rows) == len({row.case["channels"] for row in result.results})
    assert plot.caption.endswith("the same at every rate.") and picture(plot, "svg")
    assert "the same at" not in brief(made.swept()).blocks[2].blocks[0].caption
