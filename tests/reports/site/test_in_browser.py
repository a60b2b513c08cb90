import subprocess
import sys

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from benchctl import Metric, Store
from benchctl_reports.site.build import build
from benchctl_reports.site.server import Server
from tests.core.history.stores import add_run, commit, forty_runs
from tests.support import benchctl

NAMES = ["<script>window.ran=1</script>", "=1+1", "a|b", "50%_x", "../x", "f(<b id=bold>) #?'\""]


@pytest.fixture(scope="module")
def planted(tmp_path_factory, scripts):
    folder = tmp_path_factory.mktemp("planted")
    ids = forty_runs(Store(folder / "store"))
    options = ["--store", "store", "--offline", "--commit-url", "http://127.0.0.1/commit/"]
    assert "points: 560" in benchctl("site", "-o", "site", *options, cwd=folder).stdout
    return folder / "site", ids


def find(within, selector):
    return within.find_elements(By.CSS_SELECTOR, selector)


def visit(browser, address, selector):
    """The text of the page, once it shows `selector` and has fetched all it wants."""
    browser.get("about:blank")
    browser.get(address)
    assert find(browser, selector)
    WebDriverWait(browser, 30).until(lambda _: browser.execute_script("return !window.$?.active"))
    assert browser.get_log("browser") == []
    assert browser.execute_script("return !window.ran && !document.getElementById('bold')")
    return browser.execute_script("return document.body.textContent")


def test_the_regressions_page_lists_what_was_planted_at_its_run(planted, browser):
    site, ids = planted
    with Server(site) as server:
        rows = "#regressions-body table:not(.ignored) tbody tr"
        visit(browser, server.url + "#/regressions", rows)
        listed = {}
        for row in find(browser, rows):
            name, _, point, factor, *_ = find(row, "td")
            listed[name.text] = factor.text, find(point, "a")[0].get_attribute("href")
        expected = {
            "nightly.zip.time('zstd')": (20, 1.2),
            "nightly.zip.overhead.time('zstd')": (20, 1.2),
            "nightly.zip.throughput('gzip')": (26, 1.25),
            "nightly.zip.overhead.throughput('gzip')": (26, 1.25),
        }
        assert listed.keys() == expected.keys()
        for name, (day, factor) in expected.items():
            assert float(listed[name][0].rstrip("x")) == pytest.approx(factor, abs=0.05)
            visit(browser, listed[name][1], "tr:target")
            run, real_commit = find(browser, "tr:target a")
            assert run.text == ids[day]
            assert real_commit.get_attribute("href").endswith(f"/commit/{commit(day)}")
        assert "zip / gzip / throughput" in visit(browser, run.get_attribute("href"), "td")


def test_asv_compares_and_shows_runs_by_their_ids(planted):
    site, ids = planted

    def asv(*arguments):
        command = [sys.executable, "-m", "asv", *arguments]
        return subprocess.check_output(command, cwd=site, encoding="utf-8").splitlines()

    compared = asv("compare", ids[0], ids[-1])

    def cells(name):
        [line] = [line for line in compared if name in line]
        return [cell.strip(" ~") for cell in line.split("|")]

    assert float(cells("zip.time('zstd')")[4]) > 1.1
    assert cells("zip.throughput('gzip')")[1] == "+"
    assert cells("zip.time('lz4')")[1] == cells("zip.throughput('lz4')")[1] == "-"
    assert any("zstd" in line and "ms" in line for line in asv("show", ids[0]))


def test_awkward_names_stay_text_on_every_page(tmp_path, browser, scripts):
    store = Store()
    for name in NAMES:
        for day in range(8):
            add_run(
                store,
                day,
                {name: {name: 1 if day < 4 else 2}},
                name=name,
                benchmark=name,
                case={name: name},
                metrics=[Metric(name, "s")],
                facts={"hostname": NAMES[0], name: f"{name}{day < 4}"},
                label=name,
            )
    site = build(store, tmp_path / "site", offline=True)
    assert site.points == 8 * len(NAMES)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["site", "store"]
    with Server(tmp_path / "site") as server:
        for page, selector in (
            ("#/summarylist", "#summarylist-body tbody tr"),
            ("#/regressions", "#regressions-body tbody tr"),
            ("runs.html", "td"),
            ("", ".benchmark-plot canvas"),
        ):
            text = visit(browser, server.url + page, selector)
            assert [name for name in NAMES if name not in text] == [], page
            assert "&lt;" not in text
        graphs = [link.get_attribute("href") for link in find(browser, ".benchmark-container")]
        assert len(graphs) == len(NAMES)
        for graph in graphs:
            visit(browser, graph, "#main-graph canvas")
        assert NAMES[0] in visit(browser, f"{server.url}runs/{store.ids()[4]}.html", "td")
