"""Drives the app as a user does, and reads what is on its screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from benchctl import Context
from benchctl_tui.app import BenchctlApp

NARROW, WIDE = (80, 24), (160, 50)
PATIENCE = 60


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in strips)

    @property
    def live(self):
        return self.app.session.live

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert self.app.is_running and time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.03)

    async def settle(self):
        """Waits for what was started in the background, and for what that started."""
        for _ in range(2):
            await self.pilot.pause(0)
            await self.until(lambda: self.app.page.is_ready or self.app.screen is not self.app.page)
            await self.until(lambda: all(worker.is_finished for worker in self.app.workers))

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def sees(self, *texts):
        await self.until(lambda: (screen := self.screen) and all(text in screen for text in texts))

    async def misses(self, text):
        await self.until(lambda: text not in self.screen)

    async def click(self, text):
        await self.sees(text)
        y, line = next(at for at in enumerate(self.screen.splitlines()) if text in at[1])
        await self.pilot.click(offset=(line.index(text) + 1, y))
        await self.settle()

    async def fill(self, name, text):
        """Pastes into the dialog's field of that name, or into its only one."""
        await self.until(lambda: self.app.screen.query("Input"))
        [editor] = [e for e in self.app.screen.query("Input") if e.name == name]
        editor.focus()
        editor.value = text
        await self.settle()

    async def search(self, text):
        await self.press("slash")
        self.app.screen.focused.value = text
        await self.settle()
        await self.press("enter")

    async def finish_run(self):
        await self.until(lambda: self.live and self.live.ended)
        await self.misses("► running")


@asynccontextmanager
async def using(size=WIDE):
    app = BenchctlApp(Context(debug=True))
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            user = User(pilot)
            await user.settle()
            yield user
    finally:
        app.session.close()
