import shlex
from pathlib import Path

import pytest

from benchctl import Store
from benchctl_reports.text import wording
from benchctl_reports.text.answers import answers
from tests.support import benchctl_json
from tests.tui.driver import NARROW, using

ARMS = 2


def hold_after(repeats):
    Path("gate").write_bytes(b"x" * ARMS * repeats)


async def test_run_and_read_the_result():
    async with using() as user:
        await user.sees("No runs yet", "What [bold]more[/] rounds cost.", "kem[rounds=12]")
        await user.press("enter")
        await user.sees("1 case")
        await user.press("enter")
        await user.finish_run()
        result = Store().open().result()
        row = result.row(arm="[/]")
        await user.sees("✗ fail", "limit 10%", "4 repeats", "Samples: time", wording.value(row))
        await user.sees("main: warming [/] up now")

        await user.press("enter", "down")
        await user.sees(answers(result)[0].text, wording.change(row.versus, "s"))
        await user.sees(
            "►[/]", "█", "by repeat  ● once  ▲ [/]", "paired t", "p of ratio", "block means"
        )
        await user.click("Environment")
        await user.sees(result.command, "kem[rounds=12] (python.call)")
        await user.click("Logs")
        await user.sees("warming [/] up now")

        for first in ("once", "[/]"):
            await user.click("value")
            assert user.app.page.table.current.arm == first

        await user.press("1")
        await user.misses("No runs yet")
        await user.sees("last run", "✗ fail")


async def test_cancel_browse_and_resume():
    hold_after(2)
    async with using(NARROW) as user:
        await user.press("r", "ctrl+r")
        await user.sees("kem[rounds=12], repeat 3 of 4", "left", "so far")
        await user.press("3")
        await user.sees("► running", "This run is being measured.")
        await user.press("1", "t")
        await user.sees("Two runs would disturb each other.")
        user.app.clear_notifications()
        await user.press("2", "c")
        await user.sees("■ interrupted", "u Resume")
        before = Store().open().result().row(arm="once").repeats
        assert len(before) == 2

        Path("gate").unlink()
        await user.press("3", "u")
        await user.finish_run()
        await user.sees("100%")
    [run] = Store().ids()
    result = Store().open(run).result()
    after = result.row(arm="once").repeats
    assert (result.status, len(after), after[:2]) == ("complete", 4, before)


async def test_quitting_during_a_run_asks_first():
    hold_after(1)
    spec = Path("hashing.yaml")
    spec.write_text(spec.read_text() + "    labels: {once: One round}\n")
    async with using(NARROW) as user:
        await user.press("t")
        await user.sees("repeat 2 of 2", "│ One round")
        await user.press("q")
        await user.sees("Quit during a run?")
        await user.press("enter")
        await user.misses("Quit during a run?")
        assert user.app.session.is_measuring
        await user.press("q")
        await user.pilot.press("y")
        await user.until(lambda: user.app.return_code == 0)
    assert Store().open().record.status == "interrupted"


async def test_a_failing_target():
    async with using() as user:
        await user.press("r")
        await user.fill("target main", "nowhere://[/]")
        await user.sees("'nowhere://[/]' is not a target")
        await user.press("ctrl+r")
        assert user.live is None

        await user.fill("target main", "exec:./no-such-program")
        await user.press("ctrl+r")
        await user.finish_run()
        await user.sees("✗ failed", "not measured (kem[rounds=12])", "no-such-program", "u Resume")
        await user.press("enter")
        [problem] = Store().open().result().problems
        await user.sees("Nothing was measured", problem.message[:60], problem.remedy[:60])


async def test_the_dialog_shows_the_same_run_as_a_command():
    async with using() as user:
        await user.press("r")
        await user.sees("by arm: [1], [20]")
        await user.fill("set trim", "ninety")
        await user.sees("✗ --set", "ninety")
        await user.fill("set trim", "10%")
        await user.fill("repeats", "0")
        await user.sees("expected a whole number")
        await user.fill("repeats", "1")
        await user.fill("label", "it's [/]")
        await user.click("[ ] a short run")
        await user.sees("[x]", "1 case")
        await user.press("ctrl+y")
        command = shlex.split(user.app.clipboard)
        await user.press("ctrl+r")
        await user.finish_run()
    ours, theirs = Store().open().result(), benchctl_json(*command[1:])
    assert (ours.label, ours.quick) == (theirs["label"], theirs["quick"]) == ("it's [/]", True)
    assert ours.benchmarks[0].settings == theirs["benchmarks"][0]["settings"]
    assert ours.benchmarks[0].settings["trim"] == "10%"
    assert len(ours.results[0].repeats) == len(theirs["results"][0]["repeats"]) == 1


@pytest.mark.parametrize("page", "235")
async def test_an_empty_store_invites_a_first_run(page, monkeypatch):
    monkeypatch.setattr("benchctl_tui.app.FIRST_SPEC", "hashing")
    async with using(NARROW) as user:
        await user.press(page)
        await user.sees("Try the shipped spec 'local'")
        await user.press("enter")
        await user.finish_run()
        await user.sees("hashing", "quick", "100%")
    assert Store().open().result().quick


async def test_the_dialog_offers_another_revision():
    async with using() as user:
        await user.press("r")
        await user.sees("no other revision")
        await user.fill("against", "main")
        await user.sees("--against main", "need a git repository")
