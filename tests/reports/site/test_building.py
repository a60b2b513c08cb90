import json
import signal
import socket
import subprocess
import sys
import urllib.request
from xml.etree import ElementTree

import pytest

from benchctl import BenchctlError, Store, UsageError, history
from benchctl_reports.content.trends import trends_of
from benchctl_reports.site import export, folder, offline
from benchctl_reports.site.benchmarks import arrange
from benchctl_reports.site.build import build
from benchctl_reports.site.names import Names
from benchctl_reports.site.server import Server
from tests.core.history.stores import add_run, commit, noise
from tests.support import BENCHCTL, benchctl


@pytest.fixture
def store():
    store = Store()
    for day in range(3):
        add_run(store, day, {"a": {"time": 1, "throughput": 100 * day}})
    return store


def test_a_folder_of_the_users_is_refused(store, tmp_path):
    (tmp_path / "mine" / "html").mkdir(parents=True)
    (tmp_path / "mine" / "html" / "thesis.txt").write_text("precious")
    assert "empty folder" in benchctl("site", "-o", tmp_path / "mine", expect=2).stderr
    assert [path.name for path in (tmp_path / "mine").rglob("*")] == ["html", "thesis.txt"]
    with pytest.raises(UsageError):
        build(store, tmp_path / "mine" / "html" / "thesis.txt")


def test_rebuilding_removes_its_own_files_and_no_others(tmp_path):
    def make(*files):
        with folder.replacing(tmp_path / "site") as staging:
            for file in files:
                (staging / file).parent.mkdir(parents=True, exist_ok=True)
                (staging / file).write_text("made")

    make("html/old/page", "html/index")
    (tmp_path / "site/html/.git").mkdir()
    (tmp_path / "site/html/CNAME").write_text("mine")
    make("html/index")
    assert {path.name for path in tmp_path.glob("site/html/*")} == {".git", "CNAME", "index"}


def test_a_dropped_point_fails_the_build_and_keeps_the_old_site(store, tmp_path, monkeypatch):
    site = build(store, tmp_path / "site")
    assert site.points == 6
    before = {path: path.stat().st_mtime_ns for path in site.pages.rglob("*")}
    write = export.write_results

    def write_one_wrongly(staging, *arguments):
        write(staging, *arguments)
        path = next(staging.glob("results/box/*-benchctl.json"))
        path.write_text(path.read_text().replace('"1"', '"another version"'))

    monkeypatch.setattr(export, "write_results", write_one_wrongly)
    with pytest.raises(BenchctlError, match="asv dropped"):
        build(store, tmp_path / "site")
    assert before == {path: path.stat().st_mtime_ns for path in site.pages.rglob("*")}


def test_series_that_asv_would_merge_stay_apart(tmp_path, monkeypatch):
    store = Store()
    for options in (
        {"params": {"level": 1}},
        {"params": {"level": 2}},
        {"facts": {"hostname": "pi"}},
        {"case": {"size": 1, "arm": "x"}},
        {"case": {"size": "1.10"}},
        {"benchmark": "a/b"},
        {"benchmark": "a:b"},
    ):
        add_run(store, 0, {"a": {"time": len(store.ids()) + 1}}, **options)
    # As inside a git hook, where this names the user's repository.
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "theirs.git"))
    assert build(store, tmp_path / "site").points == 7
    assert not (tmp_path / "theirs.git").exists()


def test_asv_compare_gets_throughput_as_time_per_byte(store):
    _, shown = arrange(trends_of(history.load_history(store, steps=False).series))
    assert [point.value for point in shown.lines[0].points] == pytest.approx([0, 100, 200])
    compared = shown.for_comparing()
    assert (compared.unit, compared.measure) == ("seconds", "time per byte")
    assert [point.value for point in compared.lines[0].points[1:]] == pytest.approx([0.01, 0.005])


def test_safe_names_stay_distinct_short_and_readable():
    texts, names = ["size", "Size", "a b", "a-b", "a.b", "", "é", "x" * 300, "x" * 301], Names()
    assert len({names(text).lower() for text in texts}) == len(texts)
    assert max(len(names(text)) for text in texts) < 60
    assert (names("a b"), names("Secure LSL")) == ("a-b", "Secure-LSL")


def test_the_front_page_tells_what_stands_from_what_does_not(tmp_path):
    courses = {
        "tripled": [1] * 9 + [3] * 3,
        "just-now": [1] * 11 + [3],
        "twice": [1] * 6 + [2] * 5 + [6],
        "mended": [1] * 4 + [2] * 4 + [1] * 4,
        "flat": [1] * 12,
    }
    store, noisy = Store(), noise(3)
    for day in range(12):
        values = {
            name: {"time": noisy(course[day]) if day else 1} for name, course in courses.items()
        }
        facts = {"clock": 222.1769696969697 if day < 9 else 2400.5}
        add_run(store, day, {"base": {"time": 1}} | values, facts=facts, quick=day == 11)
    add_run(store, 0, {"a": {"time": 1}}, name="young")
    pages = build(store, tmp_path / "site", quick=True).pages
    standing, _, rest = (pages / "index.html").read_text().partition('id="other-changes"')
    assert "6 of 12 series have regressed" in standing and "1 series has too few runs" in standing
    told = [standing.count(f"zip: {name}, time<") for name in courses]
    assert told == [1, 1, 2, 0, 0]
    assert "zip: mended, time<" in rest and "since recovered" in rest
    assert "clock 222.2 → 2,400<" in standing and '"tag">quick' in standing
    assert len(ElementTree.parse(pages / "regressions.xml").findall("{*}entry")) == 3
    commits = json.loads((pages / "index.json").read_text())["revision_to_hash"].values()
    assert [*commits] == [f"{commit(0)}.1", f"{commit(0)}.2", *map(commit, range(1, 12))]


def test_an_empty_store_makes_no_site(tmp_path):
    with pytest.raises(UsageError, match="no complete"):
        build(Store(), tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_offline_without_npm_or_sound_copies_says_what_to_do(tmp_path, monkeypatch):
    for package in offline.PACKAGES:
        (tmp_path / package.archive).write_text("half a download")
    monkeypatch.setenv("BENCHCTL_SITE_SCRIPTS", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(BenchctlError, match="Install npm"):
        offline.fetch()


def test_a_port_in_use_is_an_error(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="--port"):
        Server(tmp_path, taken.getsockname()[1])


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_serve_listens_on_loopback_until_interrupted(store, tmp_path):
    import psutil

    with subprocess.Popen(
        [*BENCHCTL, "site", "-o", tmp_path / "site", "--serve"],
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            url = next(line for line in process.stdout if line.startswith("Serving")).split()[1]
            sockets = psutil.Process(process.pid).net_connections()
            assert [connection.laddr.ip for connection in sockets] == ["127.0.0.1"]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(url + "index.json") as answer:
                assert json.load(answer)["project"] == "nightly"
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
        finally:
            process.kill()
