"""The two themes. Text and plots use the ANSI colour names, which each theme maps to its own."""

import os

from rich.segment import Segment
from rich.style import Style
from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

DARK = Theme(
    "benchctl-dark",
    primary="#6cb2f0",
    secondary="#8793a6",
    accent="#6cb2f0",
    success="#7fd08c",
    warning="#e8c170",
    error="#f2838a",
    foreground="#dde2ea",
    background="#14171d",
    surface="#1b2028",
    panel="#262d38",
    variables={"frame": "#3d4757", "cursor": "#2c4566", "cursor-blurred": "#262d38"},
)
LIGHT = Theme(
    "benchctl-light",
    primary="#1460b0",
    secondary="#5b6675",
    accent="#1460b0",
    success="#17692b",
    warning="#875800",
    error="#b81f30",
    foreground="#1d232c",
    background="#fbfbfc",
    surface="#f0f2f5",
    panel="#e0e5ec",
    dark=False,
    variables={"frame": "#b5bdc9", "cursor": "#c5dcf7", "cursor-blurred": "#e4e8ee"},
)
#: For Textual's own themes, which the command palette offers too.
FALLBACKS = {"frame": "#808080", "cursor": "#4080d060", "cursor-blurred": "#80808030"}


def _ansi(theme: Theme, magenta: str, cyan: str) -> TerminalTheme:
    hues = [theme.error, theme.success, theme.warning, theme.primary, magenta, cyan]
    colours = (theme.background, *hues, theme.foreground, theme.secondary)
    *normal, grey = (Color.parse(str(colour)).rgb for colour in colours)
    return TerminalTheme(normal[0], normal[-1], normal, [grey, *normal[1:]])


ANSI_DARK = _ansi(DARK, "#d39bf0", "#62d3cb")
ANSI_LIGHT = _ansi(LIGHT, "#8a35b5", "#0a6f75")


class EveryStyle(LineFilter):
    """textual-plot draws segments without a style, on which Textual's NO_COLOR filter raises."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style or Style(), control) for text, style, control in segments]


EVERY_STYLE = EveryStyle()


def first_theme() -> str:
    """The one that `BENCHCTL_THEME` names, or else the one that suits the terminal."""
    on_white = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
    wanted = os.environ.get("BENCHCTL_THEME") or ("light" if on_white else "dark")
    return LIGHT.name if wanted == "light" else DARK.name
