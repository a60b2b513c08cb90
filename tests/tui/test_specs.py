import shlex
import sys
from pathlib import Path

from benchctl import Store
from benchctl.planning.specs import find_spec, list_specs
from tests.tui.driver import NARROW, using

PLUGIN = '''
from pathlib import Path
from typing import Literal

from pydantic import Field

from benchctl import Metric, Params, Requirement, Scenario, hookimpl

Path(__file__).with_name("loaded").touch()


class BrewParams(Params):
    cups: int = Field(2, gt=0, description="How many [cups] to brew.")
    leaf: Literal["green", "black"] = "green"


class Brew(Scenario):
    """Makes tea."""

    name = "tea.brew"
    params = BrewParams
    metrics = (Metric("water", "count"),)
    module = "brewing"


class Roast(Brew):
    name = "tea.roast"
    requirements = (Requirement("no-such-oven", "no_such_oven"),)


@hookimpl
def benchctl_scenarios():
    return [Brew(), Roast()]
'''
MEASURING = """
def main(trial):
    trial.record("water", [250 * trial.params["cups"]], exact=True)
"""


def write_plugin(folder):
    folder.mkdir(exist_ok=True)
    (folder / "tea.py").write_text(PLUGIN)
    (folder / "brewing.py").write_text(MEASURING)


def edit_with(monkeypatch, code):
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", code]))


async def test_a_broken_spec_stays_listed_and_reloads_when_saved(monkeypatch):
    spec = Path("hashing.yaml")
    sound = spec.read_text()
    spec.write_text(sound.replace("repeats: 4", "repeats: many"))
    async with using(NARROW) as user:
        await user.sees("✗ broken", "hashing.yaml:11:14: repeats")
        await user.press("t")
        assert user.live is None
        user.app.clear_notifications()

        mend = "import sys, pathlib; p = pathlib.Path(sys.argv[1]); "
        edit_with(monkeypatch, mend + "p.write_text(p.read_text().replace('many', '7'))")
        await user.press("e")
        await user.misses("broken")

        spec.write_text(sound.replace("What [bold]", "Saved elsewhere: ").replace(": more", " "))
        await user.sees("Saved elsewhere")

        monkeypatch.setenv("EDITOR", "no-such-editor")
        await user.press("e")
        await user.sees("there is no editor no-such-editor")


async def test_a_shipped_spec_is_edited_as_a_copy(monkeypatch):
    shipped = find_spec("local")
    before = shipped.read_text()
    edit_with(monkeypatch, "import sys; open(sys.argv[1], 'a').write('# mine')")
    async with using(NARROW) as user:
        await user.search("LSL.stream")
        await user.sees("1 spec ", "shipped")
        await user.press("e", "y")
        await user.sees("2 specs")
    assert (shipped.read_text(), Path("local.yaml").read_text()) == (before, before + "# mine")


async def test_browsing_runs_no_code_that_a_spec_names():
    write_plugin(Path())
    Path("a.yaml").write_text("plugins: [tea.py]\nbenchmarks: [{scenario: tea.brew, repeats: 1}]")
    Path("b.yaml").write_text("plugins: [tea.py]\nbenchmarks: [{scenario: tea.brew}]\nbudget: 1")
    async with using() as user:
        await user.sees("own code", "tea.py, loaded only when you run")
        await user.press("down")
        await user.sees("b.yaml:3:1")
        await user.press("up", "enter")
        await user.sees("Load this spec's code?")
        await user.press("n")
        assert not Path("loaded").exists()
        await user.press("t", "y")
        await user.finish_run()
        await user.sees("water is 500")


async def test_a_third_party_scenario_needs_no_code_here(tmp_path, monkeypatch):
    site = tmp_path / "site"
    write_plugin(site)
    (site / "tea-1.0.dist-info").mkdir()
    (site / "tea-1.0.dist-info/entry_points.txt").write_text("[benchctl]\ntea = tea\ncup = gone\n")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    Path("a.yaml").write_text("benchmarks: [{scenario: tea.roast}]")
    Path("b.yaml").write_text(
        "benchmarks: [{name: y, scenario: tea.brew}, {name: x, scenario: tea.brew, repeats: 1}]"
    )
    async with using() as user:
        await user.sees("the plugin 'cup'", "! not here", "pip install no-such-oven")
        await user.press("down", "r")
        await user.fill("set x.cups", "3")
        await user.sees("How many [cups] to brew.", "green", "--set x.cups=3")
        await user.click("all")
        await user.press("end", "enter")
        await user.sees("--only x")
        await user.press("ctrl+r")
        await user.finish_run()
        await user.press("enter")
        await user.sees("water is 750")
    assert [row.benchmark for row in Store().open().result().results] == ["x"]


def test_the_spec_that_a_stored_run_keeps_is_not_listed():
    for name in ("results/runs/1/run.json", "results/runs/1/spec.yaml", "mine/spec.yaml"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(Path("hashing.yaml").read_text())
    own = [spec.path for spec in list_specs() if not spec.shipped]
    assert own == [Path("hashing.yaml"), Path("mine/spec.yaml")]
