"""`benchctl report` on a run that was really measured."""

import csv
import io
import json
import os
import re
from urllib.parse import unquote

import pytest

from benchctl import Registry, Store, UsageError
from benchctl_reports.export import Choices, format_for, write_report
from tests.reports.test_documents import compiled
from tests.support import benchctl, benchctl_json

SPEC = """
name: sums
benchmarks:
  - name: ../x
    scenario: python.call
    params: {call: "math:factorial", iterations: 30}
    arms:
      "=1+1": {args: [10]}
      "<script>": {args: [300]}
    repeats: 2
    budgets: [{metric: time, max_overhead: 5%, advisory: true}]
"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reported")
    (folder / "sums.yaml").write_text(SPEC)
    (folder / "summary.md").write_text("earlier\n")
    environment = os.environ | {"BENCHCTL_SUMMARY": str(folder / "summary.md")}
    benchctl("run", folder / "sums.yaml", "--store", folder / "store", env=environment)
    return folder / "store"


@pytest.fixture(scope="module")
def registry():
    return Registry.installed()


def test_markdown_comes_with_its_plots_and_nothing_lands_elsewhere(store, tmp_path):
    report = tmp_path / "docs" / "BENCHMARKS.md"
    benchctl("report", "-o", report, "--title", "Sums", "--store", store)
    text = report.read_text(encoding="utf-8")
    assert text.startswith("# Sums\n") and "benchctl run " in text
    linked = {report.parent / unquote(link) for link in re.findall(r"!\[.*\]\((.*)\)", text)}
    assert len(linked) == 3
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == {report, *linked}


def test_a_run_adds_its_report_to_the_summary_of_a_ci_job(store):
    text = (store.parent / "summary.md").read_text(encoding="utf-8")
    assert text.startswith("earlier\n# Benchmark report: sums\n")


def test_json_on_stdout_is_what_show_prints(store):
    printed = benchctl("report", "latest", "--format", "json", "--store", store).stdout
    assert json.loads(printed) == benchctl_json("show", "--store", store)


def test_latex_compiles_with_its_plots(store, registry, tmp_path):
    report, *plots = write_report([Store(store).open()], "latex", tmp_path / "a b.tex", registry)
    assert {plot.suffix for plot in plots} == {".pdf"}
    assert "time overhead (%)" in compiled(report.read_text(), tmp_path)


def test_plots_can_be_saved_beside_any_format_or_left_out(store, registry, tmp_path):
    runs = [Store(store).open()]
    choices = Choices(plot_folder=tmp_path / "figures", plot_format="png")
    _, *plots = write_report(runs, "csv", tmp_path / "a.csv", registry, choices)
    assert plots and all(plot.read_bytes().startswith(b"\x89PNG") for plot in plots)
    [page] = write_report(runs, "html", tmp_path / "a.html", registry, Choices(plots=False))
    assert b"<svg" not in page.read_bytes()


def test_raw_samples_are_those_stored(store, registry, tmp_path):
    run = Store(store).open()
    [file] = write_report([run], "samples", tmp_path / "raw.csv", registry)
    lines = list(csv.DictReader(io.StringIO(file.read_text(encoding="utf-8"))))
    stored = [v for series in run.series(run.result().row(arm="=1+1")) for v in series.values]
    assert [float(line["value"]) for line in lines if line["arm"] == "'=1+1"] == stored
    assert len(stored) == 60


@pytest.mark.parametrize(
    ("name", "expected"),
    [("a.HTML", "html"), ("a.csv", "csv"), ("a.samples.csv", "samples"), ("a.xml", "junit")],
)
def test_a_files_name_tells_the_format(name, expected, registry, tmp_path):
    assert format_for(tmp_path / name, registry) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--format", "htlm"], "Did you mean 'html'"), (["-o", "report.pdf"], "Add --format")],
)
def test_bad_usage_names_the_remedy(arguments, message, store, tmp_path):
    done = benchctl("report", *arguments, "--store", store, expect=2, cwd=tmp_path)
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_place_that_cannot_be_written_is_bad_usage(store, registry, tmp_path):
    (tmp_path / "file").write_text("kept")
    for path, message in ((tmp_path, "is a folder"), (tmp_path / "file" / "a", "cannot write")):
        with pytest.raises(UsageError, match=message):
            write_report([Store(store).open()], "json", path, registry)
    assert (tmp_path / "file").read_text() == "kept"
