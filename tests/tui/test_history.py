from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

import benchctl
from benchctl import Store, history
from tests.core.history.stores import add_run, noise
from tests.tui.driver import NARROW, using


def plant(slow_from, days):
    noisy = noise(1)
    return [
        add_run(
            Store(),
            day,
            {
                "fine": {"time": noisy(0.1)},
                "[/]": {"time": noisy(0.4 if day >= slow_from else 0.2)},
            },
            benchmark="kem[rounds=12]",
            facts={"kernel": "6.5" if day >= slow_from else "6.1"},
        )
        for day in range(days)
    ]


def regressions():
    return len(history.check_history(history.load_history(Store())).regressions)


async def test_find_compare_and_accept_a_planted_step():
    ids = plant(slow_from=10, days=14)
    async with using() as user:
        await user.press("5")
        await user.sees("3 series, 2 regressed", "kem[rounds=12]: [/], time", "✗ worse")
        await user.sees(f"run {ids[10]}", "kernel 6.1 → 6.5")
        assert [trend.series.arm for trend in user.app.page.table.shown] == ["[/]", "[/]", "fine"]

        await user.press("enter")
        await user.sees(ids[9], ids[10], "✗ regression", "main  kernel")
        await user.press("escape", "a", "y")
        await user.sees("none regressed", "✓ accepted")
        assert regressions() == 0
        await user.press("a", "y")
        await user.sees("2 regressed")
        assert regressions() == 2


async def test_a_regression_in_the_newest_real_run():
    Path("nap.yaml").write_text(
        "benchmarks: [{scenario: python.call, repeats: 1, params: {call: 'nap.py:nap'}}]"
    )
    ids = []
    for times in [1] * 6 + [2000]:
        Path("nap.py").write_text(f"def nap():\n    sum(range({times}00))")
        ids.append(benchctl.Execution.start(benchctl.make_plan("nap.yaml")).finish().id)
    async with using(NARROW) as user:
        await user.press("5")
        await user.sees("1 regressed", "✗ regression")
        await user.press("c")
        await user.sees(*ids[-2:])


async def test_many_series_are_grouped_under_those_that_moved():
    for day in range(8):
        arms = {f"arm{n}": {"time": 2 if n == 6 and day > 4 else 1} for n in range(7)}
        add_run(Store(), day, arms)
    add_run(Store(), 0, {"a": {"time": 1}}, name="other", benchmark="lone")
    async with using(NARROW) as user:
        await user.press("5")
        await user.sees("14 series, 2 regressed", "▸ zip  11 more series", "0% → +100%")
        table = user.app.page.table
        assert len(table.shown) == 4 and [t.series.arm for t in table.shown[:2]] == ["arm6"] * 2
        await user.press("down", "down", "enter")
        assert len(table.shown) == 13


async def test_quick_runs_are_left_out_until_asked_for():
    add_run(Store(), 0, {"a": {"time": 1}}, quick=True)
    async with using(NARROW) as user:
        await user.press("5")
        await user.sees("Press i to include quick runs.")
        await user.press("i")
        await user.sees("1 series, too few runs to tell", "too short")


async def test_build_and_serve_the_site():
    plant(slow_from=2, days=3)
    fetch = build_opener(ProxyHandler({})).open
    async with using() as user:
        await user.press("5", "w")
        await user.fill(None, ".")
        await user.press("enter")
        await user.until(lambda: "✗" in str(user.app.screen.query_one("#outlook").content))
        await user.fill(None, "site")
        await user.press("enter")
        url = user.app.session.server.url
        await user.sees(f"Serving {url} (3 runs)")
        with fetch(url + "index.json") as answer:
            assert b"rounds=12" in answer.read()
    with pytest.raises(OSError):
        fetch(url)
