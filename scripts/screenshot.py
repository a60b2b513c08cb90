"""Measures the shipped spec `local` in the terminal UI, and saves pictures of it in docs/images.

    python scripts/screenshot.py

It takes about 40 s, and is best run on an idle machine.
"""

import asyncio
import contextlib
import os
import tempfile
from pathlib import Path

import matplotlib
import resvg_py

import benchctl
from benchctl_tui.app import BenchctlApp
from benchctl_tui.messages import StartRun

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
SIZE = (132, 40)
OPTIONS = benchctl.Options(overrides=["duration=0.6s", "sustain=0.2s"], repeats=8)


def save(svg, name):
    """As a PNG in the font that matplotlib brings, so that it looks the same everywhere."""
    picture = resvg_py.svg_to_bytes(
        svg_string=svg.replace("Fira Code", "DejaVu Sans Mono").replace("arial", "DejaVu Sans"),
        skip_system_fonts=True,
        font_files=[str(p) for p in Path(matplotlib.get_data_path()).glob("fonts/ttf/DejaVuSans*")],
    )
    (IMAGES / name).write_bytes(bytes(picture))
    print(f"Wrote docs/images/{name}")


async def photograph():
    app = BenchctlApp(benchctl.Context(debug=True))
    async with app.run_test(size=SIZE) as pilot:

        async def settle():
            for _ in range(3):
                await pilot.pause(0.2)
                while not all(worker.is_finished for worker in app.workers):
                    await asyncio.sleep(0.05)

        await settle()
        app.on_start_run(StartRun(benchctl.make_plan("local", OPTIONS)))
        live = app.session.live
        while not live.ended and not (live.trial and live.trial.repeat == OPTIONS.repeats - 1):
            await asyncio.sleep(0.5)
        await asyncio.sleep(1.1)
        running = app.export_screenshot()
        while not live.ended:
            await asyncio.sleep(0.5)
        if live.status != "complete":
            raise SystemExit(f"The run failed: {live.error or live.problems[0].message}")
        await pilot.press("enter")
        await settle()
        await pilot.press("down", "down")
        await settle()
        return {"tui.png": app.export_screenshot(), "tui-live.png": running}


def main():
    os.environ["BENCHCTL_THEME"] = "dark"
    for name in ("BENCHCTL_STORE", "NO_COLOR"):
        os.environ.pop(name, None)
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, svg in asyncio.run(photograph()).items():
            save(svg, name)


if __name__ == "__main__":
    main()
