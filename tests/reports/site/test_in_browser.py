import re
import subprocess
import sys

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from benchctl import Metric, Store
from benchctl_reports.site.build import build
from benchctl_reports.site.server import Server
from tests.core.history.stores import add_run, commit, forty_runs
from tests.reports import made
from tests.support import benchctl

NAMES = ["<script>window.ran=1</script>", "=1+1", "a|b", "50%_x", "../x", "f(<b id=bold>) #?'\""]
#: The page's width, its background, and every colour of its text.
LOOKS = """
const texts = [...document.querySelectorAll("body *")].filter(
    e => e.offsetParent && [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()));
return [document.documentElement.scrollWidth, getComputedStyle(document.body).backgroundColor,
    [...new Set(texts.map(e => getComputedStyle(e).color))]];
"""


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


def click(browser, text, selector):
    """Follows the link with this text, and returns what then shows as `selector`."""
    browser.find_element(By.LINK_TEXT, text).click()
    [shown, *_] = find(browser, selector)
    assert browser.get_log("browser") == []
    return shown


def ends_of(text):
    """The two numbers of `1 s → 2 s`."""
    return [float(re.findall(r"[-+]?[\d.]+", side)[0]) for side in text.split("→")]


def test_one_click_reaches_a_planted_regression_and_one_more_its_caveats(planted, browser):
    site, ids = planted
    with Server(site) as server:
        visit(browser, server.url, ".benchmark-plot canvas")
        listed = dict(row.text.split("\n") for row in find(browser, "#regressed li"))
        assert {name: ends_of(text) for name, text in listed.items()} == {
            "zip: gzip, throughput": pytest.approx([100, 80], rel=0.03),
            "zip: gzip, throughput against none": pytest.approx([-89, -91], abs=1),
            "zip: zstd, time": pytest.approx([200, 240], rel=0.03),
            "zip: zstd, time against none": pytest.approx([100, 140], abs=6),
        }
        commits = [link.get_attribute("href") for link in find(browser, "#regressed h3 a")]
        assert commits == [f"http://127.0.0.1/commit/{commit(day)}" for day in (26, 20)]

        step = click(browser, "zip: gzip, throughput", "#steps .marked")
        assert "MB/s" in step.text and f"2025-01-27, at {commit(26)[:8]}" in step.text
        assert "100 MB/s" in [tick.text for tick in find(browser, "#main-graph .flot-y-axis div")]
        label, line = browser.execute_script(
            "const plot = $('#main-graph').data('plot');"
            "return [plot.getAxes().yaxis.options.axisLabel, plot.getData()[0].data]"
        )
        assert label == "higher is better"
        assert (line[0][1], line[-1][1]) == pytest.approx((1e8, 8e7), rel=0.1)

        assert "few-repeats" in click(browser, "caveats", "#caveats:target").text
        assert ids[26] in find(browser, "main")[0].text


def test_asvs_tables_have_benchctls_steps_and_the_real_commits(planted, browser):
    site, ids = planted
    with Server(site) as server:
        visit(browser, server.url + "#/summarylist", "#summarylist-body .word")
        rows = {
            find(row, "td")[0].text: row.text for row in find(browser, "#summarylist-body tbody tr")
        }
        assert re.search(r"MB/s \(\+2.+\) better", rows["zip: throughput, higher is better (lz4)"])
        assert re.search(
            r"% → \+1\d\d% worse", rows["zip: time against none, lower is better (zstd)"]
        )
        visit(browser, server.url + "#/regressions", "#regressions-body .word")
        assert len(find(browser, "#regressions-body .word.worse")) == 4
        assert ids[20] in click(browser, commit(20)[:8], "article:target").text


@pytest.fixture
def dark_phone(browser):
    size = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    dark = {"name": "prefers-color-scheme", "value": "dark"}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [dark]})
    yield browser
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})


def test_pages_fit_a_phone_and_have_light_text_in_the_dark(planted, dark_phone):
    site, ids = planted
    (site / "html" / "report.html").write_text(made.render("html", made.swept()))
    pages = {
        "": ".benchmark-text",
        "#nightly.zip.time": "#main-graph canvas",
        "#/summarylist": "#summarylist-body .word",
        "runs.html": "article",
        f"runs/{ids[20]}.html": "td",
        "report.html": "svg",
    }
    with Server(site) as server:
        for page, selector in pages.items():
            visit(dark_phone, server.url + page, selector)
            width, ground, inks = dark_phone.execute_script(LOOKS)
            assert width <= 390, page
            if page == "#/summarylist":
                words = [word.rect for word in find(dark_phone, selector)]
                assert max(word["x"] + word["width"] for word in words) <= 390
            assert brightness(ground) < 40 and min(map(brightness, inks)) > 140, (page, inks)


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3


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
            ("runs.html", "article"),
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
