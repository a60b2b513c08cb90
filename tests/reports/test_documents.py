"""Markdown, HTML and LaTeX, each read back as its readers' programs read it."""

import csv
import re
import subprocess
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from benchctl import Problem, Quantity, Table
from benchctl_reports.content.report import describe
from benchctl_reports.document import Grid, walk
from benchctl_reports.formats import html, latex
from tests.reports import made
from tests.support import need_program


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.links, self.rows, self.text = set(), [], [], ""
        self._in_cell = False
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self._in_cell = False
            self.text += " "

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data


def markdown_page(*results):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return Page(parser.render(made.render("md", *results)))


def html_page(*results):
    return Page(html.typeset(describe(results, (), with_plots=False), {}))


def compiled(source, folder):
    need_program("pdflatex", "pdftotext")
    (folder / "report.tex").write_text(source, encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull \\vbox" not in done.stdout and "Float too large" not in done.stdout
    read = ["pdftotext", "-layout", "report.pdf", "-"]
    return subprocess.check_output(read, cwd=folder, encoding="utf-8")


def grids(*results):
    blocks = walk(describe(results, (), with_plots=False).blocks)
    return [block for block in blocks if isinstance(block, Grid)]


def texts(grid):
    return [[str(cell) for cell in row] for row in grid.rows]


@pytest.mark.parametrize("kind", ["md", "html", "latex"])
def test_a_report_holds_all_its_parts(kind, tmp_path):
    if kind == "latex":
        text = compiled(made.render("latex", made.wifi()), tmp_path)
    else:
        text = {"md": markdown_page, "html": html_page}[kind](made.wifi()).text
    text = " ".join(text.split())
    for part in (
        "(5 to 1695). Budget overhead",
        "(median) overhead ≤ 5% or 100",
        "2.79 0.049",  # t and p
        "76.1, 76.2, 77.5, 79.9, 82.9",
        "(1.7 to 2.6) *",  # the scenario's own table
        "Repeats rise. Let it settle.",
        "Cortex-A76",
        "1.0.18",
        "A stopwatch was used.",
        "benchctl run wifi --seed 7",
    ):
        assert part in text.replace("ﬁ", "fi")


@pytest.mark.parametrize("read", [markdown_page, html_page])
@pytest.mark.parametrize("name", [*made.AWKWARD, "- x", "1. x", "~~x~~", "&amp;", "# x"])
def test_names_stay_text(read, name):
    page, harmless = read(made.named(name)), read(made.named("harmless"))
    assert page.tags == harmless.tags
    assert len(page.rows) == len(harmless.rows)
    # A case that is no word is told as "at k=VALUE", and an arm with a space is quoted.
    seen, expected = (re.sub(r"k=|[‘’]|\b(at|for) ", "", p.text) for p in (page, harmless))
    assert seen.split() == expected.replace("harmless", name).split()


def test_names_stay_text_in_latex(tmp_path):
    names = [*made.AWKWARD, "[x]", "\\input{nothing}", "Zoë 中", "~{}"]
    results = [made.named(name).model_copy(update={"id": name}) for name in names]
    report = describe(results, [made.run_with_samples()] * len(names), with_plots=False)
    text = "".join(compiled(latex.typeset(report, {}), tmp_path).split())
    for name in ("<script>", "=1+1", "a|b", "../x", "[x]", "\\input{nothing}", "[U+4E2D]"):
        assert name in text
    assert "benchctlrun50%_x" in text
    assert "\\end{verbatim}" in text


def test_long_and_wide_tables_stay_on_their_pages(tmp_path):
    result = made.swept([f"arm-{n}" for n in range(7)], rates=range(100, 1000, 100))
    source = made.render("latex", result)
    assert "\\toprule" in source and "\\hline" not in source
    text = compiled(source, tmp_path)
    assert "(continued)" in text
    # Every line of the longest table arrives, on whichever page.
    assert len(re.findall(r"arm-6 +500 ", text)) == 18


def test_html_needs_nothing_else_and_names_stay_text_in_its_plots():
    source = made.render("html", made.named("<script>$x$"), runs=[made.run_with_samples()])
    page = Page(source)
    assert "svg" in page.tags and not page.tags & {"script", "link", "img"}
    assert all(link.startswith("#") for link in page.links)
    assert not re.search(r"https?://|@import", source)
    assert "&lt;script&gt;$x$</text>" in source


def test_a_sweep_has_cases_down_and_arms_across():
    grid = next(grid for grid in grids(made.swept()) if grid.caption == "latency (median)")
    assert grid.columns == ["rate", "channels", "plain", "sealed", "sealed vs plain"]
    assert texts(grid)[3][:4] == ["500 Hz", "64", "221 ms (214 to 228)", "378 ms (364 to 392)"]


def test_a_sweep_of_one_arm_has_a_parameter_across():
    grid = grids(made.swept(["default"]))[0]
    assert grid.columns == ["rate", "channels=4", "channels=64"]
    assert texts(grid)[0] == ["250 Hz", "83 ms (79 to 86)", "143 ms (139 to 146)"]


def test_a_bound_is_marked_and_explained():
    rows = made.rows_of("b", {"default": made.PLAIN}, bounded=True, assumption="80 MHz")
    grid = grids(made.result_of(rows))[0]
    assert texts(grid)[0][1].endswith("†")
    assert grid.note == "† Assuming 80 MHz."


def test_several_runs_compare_environments_and_overheads():
    mac = made.wifi(id="2", label="mac", environment={"main": {"cpu": "M4"}})
    rows = markdown_page(made.wifi(label="pi"), mac).rows
    assert ["main", "CPU", "Cortex-A76", "M4"] in rows
    assert any(row[1:2] == ["sealed vs plain"] and row[2] == row[3] for row in rows)
    assert any("speed-up" in row for row in rows)


def test_runs_that_share_no_row_are_still_reported():
    other = made.result_of(made.rows_of("other", {"a": made.PLAIN}), id="2", name="second")
    text = markdown_page(made.wifi(), other).text
    assert "share no benchmark" in text and "latency of a is 79 ms" in text


@pytest.mark.parametrize("kind", ["md", "html", "latex", "csv", "junit", "json"])
def test_ragged_tables_and_empty_runs_are_reported(kind):
    ragged = [["short"], ["long", Quantity(value=None, unit="s"), "extra"], []]
    tables = [Table(title="Ragged", columns=["a", "b"], rows=ragged, benchmark="stream")]
    tables.append(Table(title="Empty", columns=[], rows=[], benchmark="stream"))
    assert "extra" in made.render(kind, made.wifi(tables=tables))
    failed = made.wifi(status="failed", budgets=[], tables=[]).model_copy(update={"results": []})
    if kind == "csv":  # It has no status, so it holds the header and a line for each problem.
        failed = failed.model_copy(update={"problems": [Problem(message="the outlet failed")]})
        lines = csv.DictReader(made.render(kind, failed).splitlines())
        assert [(line["kind"], line["note"]) for line in lines] == [
            ("problem", "the outlet failed")
        ]
    assert "failed" in made.render(kind, failed)


def test_an_estimate_is_never_called_exact():
    rows = made.rows_of("b", {"a": made.PLAIN, "b": made.SEALED}, exact=True, assumption="80 MHz")
    assert grids(made.result_of(rows))[0].caption == "latency (estimated)"
