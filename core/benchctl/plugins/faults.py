"""Turns a plugin's mistakes into messages that name it."""

from __future__ import annotations

import faulthandler
import inspect
import logging
import os
import re
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from typing import TYPE_CHECKING

import pluggy

from benchctl.api import hookspecs
from benchctl.errors import did_you_mean

if TYPE_CHECKING:
    from benchctl.plugins.registry import Plugin

#: The environment variable that lists installed plugins to leave out.
DISABLE = "BENCHCTL_DISABLE_PLUGINS"
PATIENCE_SECONDS = 5.0
#: How the modules of a spec's own plugin files are named.
LOCAL_PREFIX = "benchctl_local_"
NOT_A_PLUGIN = {"benchctl", "benchctl_reports", "benchctl_spec", "click", "numpy", "pydantic"}

log = logging.getLogger("benchctl")


@contextmanager
def watching(plugin: str, activity: str) -> Iterator[None]:
    """Names a plugin if it hangs or crashes within this block. It cannot be stopped."""
    if not faulthandler.is_enabled():
        with suppress(OSError, RuntimeError, ValueError):
            faulthandler.enable(2, all_threads=False)
    escape = "drop it from the spec" if plugin.endswith(".py") else f"set {DISABLE}={plugin}"
    message = (
        f"the plugin '{plugin}' has spent {PATIENCE_SECONDS:g} s in {activity}; "
        f"if it hangs, press Ctrl-C and {escape}"
    )
    timer = threading.Timer(PATIENCE_SECONDS, log.warning, [message])
    timer.daemon = True
    timer.start()
    # stdout may be promised to a JSON document. Threads that swapped it could restore it wrongly.
    on_main = threading.current_thread() is threading.main_thread()
    try:
        with redirect_stdout(sys.stderr) if on_main else nullcontext():
            yield
    finally:
        timer.cancel()


def api_problem(needed: object, offered: int) -> str | None:
    if type(needed) is not int:
        return f"its BENCHCTL_API is {needed!r}, and must be a whole number such as {offered}"
    if needed > offered:
        return f"it needs plugin API {needed}, not {offered}; upgrade benchctl"
    return None


def load_problem(error: BaseException, offered: int) -> str:
    """Why a plugin did not load. One for a later API may fail before it can say what it needs."""
    found = re.search(r"(?s)for hook '(benchctl_\w+)'.*Argument\(s\)", str(error))
    if found and isinstance(error, pluggy.PluginValidationError):
        given = ", ".join(inspect.signature(getattr(hookspecs, found[1])).parameters) or "nothing"
        return f"its {found[1]} has a wrong argument: that hook is given {given}"
    frames = traceback.extract_tb(error.__traceback__)
    files = [frame for frame in frames if frame.name == "<module>"]
    with suppress(OSError, IndexError), open(files[0].filename, "rb") as source:
        needed = re.search(rb"^BENCHCTL_API\b[^=\n]*= *(\d{1,9})", source.read(), re.MULTILINE)
        if needed and (problem := api_problem(int(needed[1]), offered)):
            return problem
    place = f" (at {os.path.basename(files[0].filename)}:{files[0].lineno})" if files else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}{place}"


def describe(error: BaseException) -> str:
    """On one line, with the last place that is neither benchctl's nor a library's of its own."""
    told = str(error)
    if type(error).__module__.startswith("pydantic") and hasattr(error, "errors"):
        first = error.errors()[0]
        told = f"{getattr(error, 'title', '')}.{first['loc'][0]}: " if first["loc"] else ""
        told += first["msg"].removeprefix("Value error, ")
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in NOT_A_PLUGIN and package not in sys.stdlib_module_names:
            place = f" (at {os.path.basename(frame.f_code.co_filename)}:{line})"
    kind = "TypeError" if isinstance(error, TypeError) else type(error).__name__
    return f"{kind}: {' '.join(told.split())}{place}"


def blame(error: BaseException, plugins: Iterable[Plugin]) -> str | None:
    """Names the stranger's plugin, and its line, that an error last passed through."""
    owners = {
        str(getattr(plugin.module, "__name__", "")).partition(".")[0]: plugin.name
        for plugin in plugins
        if plugin.module and not plugin.is_built_in
    }
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        file = os.path.basename(frame.f_code.co_filename)
        if owner := file if package.startswith(LOCAL_PREFIX) else owners.get(package):
            return f"the plugin '{owner}' raised {describe(error)}"
    return None


def unheard_hooks(module: object) -> Iterator[str]:
    """Yields a warning for each misspelt or unmarked hook, which pluggy would ignore."""
    hooks = [name for name in vars(hookspecs) if name.startswith("benchctl_")]
    for name in (name for name in dir(module) if name.startswith("benchctl_")):
        function = getattr(module, name)
        options = getattr(function, "benchctl_impl", None)
        if name in hooks and options is None:
            yield f"defines {name} without @benchctl.hookimpl, so it is never called"
        elif name not in hooks and options and not (options["optionalhook"] or options["specname"]):
            yield f"defines {name}, which is not a hook. {did_you_mean(name, hooks)}"
