import html
import json
import shutil
from pathlib import Path

import pytest
from rich.console import Console

import benchctl
from benchctl import Registry, Store
from benchctl_reports.document import Cell
from benchctl_reports.text.answers import answers, wording
from benchctl_tui.text import cell_text
from benchctl_tui.widgets import facts
from tests.core.history.stores import add_run
from tests.reports import made
from tests.tui.driver import NARROW, WIDE, using


def measure(label, *overrides):
    options = benchctl.Options(overrides=overrides, repeats=3)
    plan = benchctl.make_plan("single.yaml", options)
    return benchctl.Execution.start(plan, label=label).finish()


@pytest.fixture
def single():
    Path("single.yaml").write_text(
        "benchmarks:\n- name: kem[rounds=12]\n  scenario: python.call\n"
        "  params: {call: 'work.py:digest', args: [1]}"
    )


async def test_compare_marked_runs(single, monkeypatch):
    before = measure("[/]")
    after = measure("[bold]slow", "args=[100]")
    compared = benchctl.compare([before, after])
    row = compared.row(run=after.id)
    async with using() as user:
        await user.press("4")
        await user.sees("No run is marked.")
        await user.press("3", "down", "space", "up", "c")
        await user.sees("[bold]slow against [/]", "✗ regression", wording.change(row.versus, "s"))
        await user.sees(wording.value(row), wording.speedup(row.versus), "●")
        await user.press("d")
        await user.sees("parameters differ in: args ([1] → [100])")
        await user.press("b")
        await user.sees("[/] against [bold]slow")
        await user.misses("regression")
        await user.press("c")
        await user.sees("No run is marked.")


async def test_compare_shows_what_differs_or_why_it_cannot():
    add_run(Store(), 0, {"a": {"time": 1}}, benchmark="other")
    add_run(Store(), 1, {"a": {"time": 1}})
    add_run(Store(), 2, {"a": {"time": 1}}, facts={"kernel": "[/]"})
    async with using(NARROW) as user:
        await user.press("3", "space", "down", "space", "4", "d")
        await user.sees("1 difference", "main  kernel  [/]    6.1")
        await user.press("3", "down", "space", "4")
        await user.sees("share", "compare runs of one")


async def test_export_every_format(single):
    result = measure("[/]")
    formats = list(Registry.installed().report_formats.values())
    assert {"md", "html", "latex", "csv", "json", "junit"} <= {known.name for known in formats}
    async with using(NARROW) as user:
        await user.press("3")
        for at, known in enumerate(formats):
            await user.press("x")
            user.app.screen.query_one("OptionList").highlighted = at
            await user.sees(f"--format {known.name}")
            await user.fill(None, f"[{known.name}]{known.suffix}")
            await user.press("enter")
            await user.sees(f"Wrote [{known.name}]")
            user.app.clear_notifications()
            # The terminal's summary does not name a lone benchmark.
            mark = result.id if known.name == "terminal" else "rounds=12"
            assert mark in Path(f"[{known.name}]{known.suffix}").read_text()
    assert json.loads(Path("[json].json").read_text())["id"] == result.id


async def test_export_asks_before_replacing_and_says_why_it_cannot():
    add_run(Store(), 0, {"a": {"time": 1}})
    Path("notes").write_text("mine")
    async with using(NARROW) as user:
        await user.press("3", "enter", "x")
        await user.fill(None, "notes")
        await user.press("enter")
        await user.sees("Replace the file?")
        await user.press("n")
        await user.fill(None, "notes/report.md")
        await user.press("enter")
        await user.sees("cannot write")
    assert Path("notes").read_text() == "mine"


async def test_a_long_list_is_searched_and_sorted_whole():
    store = Store()
    first = add_run(store, 0, {"a": {"time": 1}}, name="[/] \x1b[2Jrare")
    model = add_run(store, 1, {"a": {"time": 1}})
    for number in range(250):
        copy = shutil.copytree(store.runs / model, store.runs / f"{model}{number}")
        record = copy / "run.json"
        record.write_text(record.read_text().replace(model, copy.name))
    async with using(WIDE) as user:
        await user.press("3")
        table = user.app.page.table
        await user.sees("252 runs")
        assert table.row_count < 252
        await user.press("end", "end")
        assert table.current.id == first
        await user.click("spec ")
        assert table.current.id == first
        await user.search("RARE")
        await user.sees("1 run ", "[/]  [2Jrare")
        await user.search("nothing like it")
        await user.sees("No run matches.")
        await user.press("enter", "space", "x", "s")


async def test_a_narrow_screen_shows_whole_answers_and_intervals():
    arms = {"a" * 30: {"time": 1}, "b" * 30: {"time": 2}}
    run = add_run(Store(), 0, arms, case={"rounds": 12, "key": "long"})
    result = Store().open(run).result()
    async with using(NARROW) as user:
        await user.press("3", "enter", "down")
        await user.sees("rounds=12, key=long", wording.value(result.results[1]))
        assert answers(result)[0].text in " ".join(user.screen.split())
        assert user.app.page.table.max_scroll_x == 0


async def test_a_large_run_opens_on_its_answer_and_is_drilled_into():
    def part(name, size):
        rows = made.rows_of(name, {"plain": [10, 11, 9, 10, 10], "sealed": [30, 31, 29, 30, 30]})
        case = {"case": {"size": size}, "case_label": f"size={size}"}
        return [row.model_copy(update=case | {"case_texts": {"size": str(size)}}) for row in rows]

    run = add_run(Store(), 0, {"a": {"time": 1}}, name="long " * 20)
    result = made.result_of([r for name in ("tx", "rx") for n in range(5) for r in part(name, n)])
    result = result.model_copy(update={"id": run, "name": "long " * 20, "verdict": "inconclusive"})
    (Store().runs / run / "result.json").write_text(result.model_dump_json())
    first = answers(result)[0]
    async with using(NARROW) as user:
        await user.press("3")
        await user.until(lambda: first.sentence[:15] in user.screen.splitlines()[4])
        assert "inconclusive" in user.screen.splitlines()[4]
        await user.press("enter")
        await user.sees("inconclusive", first.text[:60], "▸ tx", "▸ rx")
        table = user.app.page.table
        await user.press("down", "enter")
        assert [(row.benchmark, row.case["size"]) for row in table.shown] == [
            ("rx", size) for size in range(5)
        ]
        await user.press("down", "enter")
        assert [(row.case["size"], row.arm) for row in table.shown] == [(1, "plain"), (1, "sealed")]
        await user.press("escape", "escape")
        assert (len(table.shown), table.current.benchmark) == (2, "rx")


async def test_a_crowded_table_keeps_the_word_on_each_change():
    arms = {"the first arm": [10, 12, 8, 11, 9], "the second arm": [12, 9, 11, 10, 10]}
    case = {"case": {"role": "the receiver"}, "case_texts": {"role": "the receiver"}}
    rows = [
        row.model_copy(update=case)
        for name in "abcde"
        for row in made.rows_of(f"transfer-{name}", arms, metric="time to first byte")
    ]
    run = add_run(Store(), 0, {"a": {"time": 1}})
    result = made.result_of(rows, id=run, budgets=[made.overhead(rows[1], "inconclusive")])
    (Store().runs / run / "result.json").write_text(result.model_dump_json())
    async with using(NARROW) as user:
        await user.press("3", "enter")
        await user.sees("▸ ", "% ", "? unclear  ? inconclusive")


def test_a_figure_has_no_sign_but_its_own():
    slower = Cell("+120 µs", "110 to 131", "worse", "worse", numeric=True)
    assert cell_text(slower).plain == "+120 µs (110 to 131) worse"
    assert cell_text(Cell("fail", tone="fail")).plain == "✗ fail"


def test_a_log_loses_liblsls_prefixes_and_keeps_its_levels():
    start = "2026-03-02 10:00:00.123 (   0.004s) [R_name a        ]      api_config.cpp:126"
    said = f"{start}   INFO| Loaded default config\n{start}   WARN| Could not bind\nmine | too"
    assert facts.log_text(said) == "Loaded default config\nwarning: Could not bind\nmine | too"


async def test_a_damaged_run_is_listed_with_its_remedy():
    run = add_run(Store(), 0, {"a": {"time": 1}})
    (Store().runs / run / "run.json").write_text("{")
    async with using() as user:
        await user.press("3")
        await user.sees("✗ damaged", "from a copy")
        await user.press("enter")
        await user.sees("its run.json cannot be read")
        await user.press("z", "d", "escape")
        await user.sees("1 run ")


def test_figures_are_spelled_as_in_reports():
    shares = {"plain": [500, 502, 498, 501, 499], "sealed": [520, 523, 517, 522, 518]}
    rows = made.rows_of("b", shares, confidence=1 - 0.05 / 3)
    for row in rows:
        row.unit = "ratio"
    result = made.result_of(rows)
    console = Console(width=200)
    with console.capture() as capture:
        console.print(facts.statistics(result, rows[1]))
    for text in ("+2.00 points (1.88 to 2.12)", "<0.001", "98.33%"):
        assert text in capture.get() and text in html.unescape(made.render("md", result))
