"""The app: its pages, the keys that work everywhere, and the life of a run."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterable, Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.filter import LineFilter
from textual.screen import Screen
from textual.timer import Timer

import benchctl
from benchctl_tui import themes
from benchctl_tui.dialogs.confirm import Confirm
from benchctl_tui.dialogs.help import Help
from benchctl_tui.messages import OpenRun, ResumeRun, StartRun, tell
from benchctl_tui.pages.page import FIRST_SPEC, PAGES, Page, front_page
from benchctl_tui.palette import PaletteCommands
from benchctl_tui.session import Session
from benchctl_tui.text import explain

if TYPE_CHECKING:
    from benchctl_tui.measuring import Begin

#: Seconds between drawings of a run's clock and logs, which share the machine with it.
TICK = 1.0


def _page(name: str, session: Session) -> Page:
    kind = getattr(import_module(f"benchctl_tui.pages.{name}"), f"{name.title()}Page")
    page: Page = kind(session)
    page.mode = name
    return page


class Warnings(logging.Handler):
    """Shows warnings as notifications. On stderr, they would be written across the screen."""

    def __init__(self, app: BenchctlApp) -> None:
        super().__init__(logging.WARNING)
        self._app = app
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            if len(self._said) <= 20:
                tell(self._app, message, "warning")


class BenchctlApp(App[None]):
    """The terminal UI. It owns the session, and starts and opens runs when a page asks."""

    TITLE = "benchctl"
    CSS_PATH = "app.tcss"
    DEFAULT_MODE = "specs"
    COMMANDS = App.COMMANDS | {PaletteCommands}
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]
    BINDINGS = [
        *(
            Binding(str(number), f"go('{name}')", f"Go to {name.title()}", show=False)
            for number, name in enumerate(PAGES, 1)
        ),
        Binding("question_mark", "help", "Help"),
        Binding("ctrl+t", "toggle_dark", "Switch between dark and light", show=False),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", "Quit", show=False),
    ]

    def __init__(self, context: benchctl.Context) -> None:
        super().__init__()
        self.session = Session(context)
        for name in PAGES:
            self.add_mode(name, partial(_page, name, self.session))
        self.animation_level = "none"
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        # To assign these would parse all CSS once more before the first paint.
        self.set_reactive(App.ansi_theme_dark, themes.ANSI_DARK)
        self.set_reactive(App.ansi_theme_light, themes.ANSI_LIGHT)
        self.theme = self._styled_for = themes.first_theme()
        self.stylesheet.set_variables(self.get_css_variables())
        self._ticker: Timer | None = None
        self._leaving = False
        self._log_handlers = logging.getLogger("benchctl").handlers

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return themes.FALLBACKS

    def refresh_css(self, animate: bool = True) -> None:
        """Only for a new theme: Textual would parse all CSS twice more before the first paint."""
        if self._styled_for != self.theme:
            self._styled_for = self.theme
            super().refresh_css(animate)

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [themes.EVERY_STYLE, *filters] if self.no_color else filters

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        offered = super().get_system_commands(screen)
        return (command for command in offered if command.title in ("Screenshot", "Theme"))

    def on_mount(self) -> None:
        for plugin in self.session.registry.plugins:
            if plugin.error:  # said on stderr already, but that is now out of sight
                tell(self, f"the plugin '{plugin.name}' did not load: {plugin.error}", "warning")
        logging.getLogger("benchctl").handlers = [Warnings(self)]

    def on_unmount(self) -> None:
        logging.getLogger("benchctl").handlers = self._log_handlers

    @property
    def page(self) -> Page | None:
        """The page that shows, perhaps behind a dialog."""
        return front_page(self)

    def action_go(self, name: str) -> None:
        if name != self.current_mode:
            self.switch_mode(name)
        elif len(self.screen_stack) > 1:
            self.pop_screen()

    def action_help(self) -> None:
        if self.page:
            self.push_screen(Help(self.page))

    def action_toggle_dark(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name

    async def action_quit(self) -> None:
        if not self.session.is_measuring:
            self.exit()
        elif not any(isinstance(screen, Confirm) for screen in self.screen_stack):
            detail = "The run stops. Its finished repeats are kept, and it can be resumed."
            self.push_screen(Confirm("Quit during a run?", detail, "Stop and quit", self._leave))

    def action_first_run(self) -> None:
        if self.page:
            self.page.try_spec(FIRST_SPEC)

    def on_open_run(self, message: OpenRun) -> None:
        from benchctl_tui.pages.run import RunPage

        self.push_screen(RunPage(self.session, message.run_id))

    def on_start_run(self, message: StartRun) -> None:
        plan, store, registry = message.plan, self.session.store, self.session.registry
        start = partial(benchctl.Execution.start, plan, store, registry, label=message.label)
        self._measure(plan.name, lambda to: start(listeners=to))

    def on_resume_run(self, message: ResumeRun) -> None:
        resume = partial(benchctl.Execution.resume, registry=self.session.registry)
        store = self.session.store
        self._measure(message.name, lambda to: resume(store.open(message.run_id), listeners=to))

    def _measure(self, name: str, begin: Begin) -> None:
        from benchctl_tui.measuring import LiveRun

        if self.session.is_measuring:
            text = "Two runs would disturb each other. Wait for this one, or cancel it."
            tell(self, text, "error")
            return
        self.call_later(self._watch)
        self.session.live = LiveRun(name, begin, self._draw_and_wait)
        self._ticker = self._ticker or self.set_interval(TICK, self._tick)

    def _draw_and_wait(self) -> None:
        """Called by the run's thread, whose next trial waits until the screen is drawn."""
        drawn = threading.Event()
        if self.call_later(self._tick) and self.call_after_refresh(drawn.set):
            drawn.wait(2)

    async def _watch(self) -> None:
        await self.switch_mode("live")
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        self._tick()

    def _tick(self) -> None:
        live, page = self.session.live, self.page
        ended = live is not None and live.ended and self._ticker is not None
        if live:
            live.publish(older_than=5 * TICK)
        if page and page.is_ready:
            page.tick()
        if live and ended and self._ticker:
            self._ticker.stop()
            self._ticker = None
            if self._leaving:
                self.exit()
            elif page and page.is_ready and self.current_mode != "live":
                verdict = live.result and live.status == "complete" and live.result.verdict
                tell(self, f"{live.name}: {verdict or live.status}. Press 2 to see it.")
                page.reload()

    def _leave(self) -> None:
        if self.session.live and self._ticker:
            self._leaving = True
            self.session.live.cancel()
        else:
            self.exit()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "go" and self.screen.is_modal)

    def _fatal_error(self) -> None:
        if self.session.debug or self._exception is None:
            super()._fatal_error()
        else:
            self.panic(Text(f"error: {explain(self._exception)}\n--debug shows where."))
