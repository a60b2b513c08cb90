import os
import select
import subprocess
import sys
import time

import pytest

from benchctl import Store
from benchctl_tui.themes import DARK, LIGHT
from tests.core.history.stores import add_run
from tests.support import BENCHCTL, benchctl
from tests.tui.driver import NARROW, WIDE, using


def colours(app):
    strips = app.screen._compositor.render_strips()
    styles = (segment.style for strip in strips for segment in strip if segment.text.strip())
    return {style.color.get_truecolor().hex for style in styles if style and style.color}


async def test_help_palette_and_mouse():
    run = add_run(Store(), 0, {"a": {"time": 1}}, label="[/]")
    async with using(NARROW) as user:
        await user.press("question_mark")
        await user.sees("Help: Specs", "Open this spec in $EDITOR")
        await user.press("escape")
        await user.click("3 Results")
        await user.sees("1 run ")
        for query, title, then in (
            (run, "Open nightly, [/]", "a takes a median of 1.000 s"),
            ("export a", "Export a report of this run", "Export 1 run"),
        ):
            await user.pilot.press("ctrl+p")
            await user.fill(None, query)
            await user.sees(title)
            await user.pilot.press("enter")
            await user.sees(then)


async def test_the_theme_changes_every_colour():
    add_run(Store(), 0, {"a": {"time": 1}, "b": {"time": 2}}, status="failed")
    dark = {DARK.error, DARK.warning, DARK.primary, DARK.secondary}
    async with using() as user:
        await user.press("3", "enter")
        await user.sees("✗ failed")
        assert DARK.error in colours(user.app)
        await user.press("ctrl+t")
        await user.until(lambda: not dark & colours(user.app))
        assert LIGHT.error in colours(user.app)
        await user.press("1")
        await user.until(lambda: not dark & colours(user.app))


async def test_no_color(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    add_run(Store(), 0, {"a": {"time": 1}, "b": {"time": 2}})
    async with using() as user:
        await user.press("3", "enter")
        await user.sees("►a", "▲ b", "● a")
        assert all(colour[1:3] == colour[3:5] == colour[5:7] for colour in colours(user.app))


async def test_resizing_keeps_the_plots_in_reach():
    add_run(Store(), 0, {"a": {"time": 1}, "b": {"time": 2}})
    async with using(NARROW) as user:
        await user.press("3", "enter", "d")
        for size in (WIDE, (20, 5), NARROW):
            await user.pilot.resize_terminal(*size)
            await user.settle()
            if size == WIDE:
                await user.sees("by repeat", "mean ± SD")
        await user.click("Repeats")
        await user.sees("by repeat")


def test_it_needs_a_terminal():
    assert "needs a terminal" in benchctl("tui", expect=2, stdin=subprocess.DEVNULL).stderr


def test_the_first_page_needs_no_heavy_import():
    code = "import sys, benchctl_tui.app, benchctl_tui.pages.specs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "scipy", "yaml"} & set(loaded)


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_bare_benchctl_opens_it_on_a_terminal():
    ours, theirs = os.openpty()
    process = subprocess.Popen(BENCHCTL, stdin=theirs, stdout=theirs, stderr=theirs)
    try:
        seen, deadline, asked = b"", time.monotonic() + 90, False
        while process.poll() is None:
            assert time.monotonic() < deadline, seen
            if select.select([ours], [], [], 0.1)[0]:
                seen += os.read(ours, 65536)
            if b"hashing" in seen and not asked:
                asked = bool(os.write(ours, b"q"))
        assert (asked, process.returncode) == (True, 0) and b"Traceback" not in seen
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize("theme", ["dark", "light"])
async def test_no_word_is_drawn_in_the_colour_of_its_background(theme, monkeypatch):
    monkeypatch.setenv("BENCHCTL_THEME", theme)
    async with using(WIDE) as user:
        await user.sees("takes")
        for page in "12345":
            await user.press(page)
            strips = user.app.screen._compositor.render_strips()
            words = [part for strip in strips for part in strip if any(map(str.isalnum, part.text))]
            assert words
            assert [word.text for word in words if word.style.color == word.style.bgcolor] == []
