"""Turns a plugin's mistakes into messages that name it."""

from __future__ import annotations

import faulthandler
import logging
import os
import re
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from typing import TYPE_CHECKING, get_args

from benchctl import hookspecs
from benchctl.errors import did_you_mean

if TYPE_CHECKING:
    from benchctl.registry import Plugin
    from benchctl.scenario import Scenario

#: The environment variable that lists installed plugins to leave out.
DISABLE = "BENCHCTL_DISABLE_PLUGINS"
PATIENCE_SECONDS = 5.0
#: How the modules of a spec's own plugin files are named.
LOCAL_PREFIX = "benchctl_local_"

log = logging.getLogger("benchctl")


@contextmanager
def watching(plugin: str, activity: str) -> Iterator[None]:
    """Code in this process cannot be stopped, but it can be named if it hangs or crashes."""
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
    """A plugin for a later API is likely to fail on an import, before it can say what it needs."""
    frames = traceback.extract_tb(error.__traceback__)
    files = [frame for frame in frames if frame.name == "<module>"]
    with suppress(OSError, IndexError), open(files[0].filename, "rb") as source:
        needed = re.search(rb"^BENCHCTL_API\b[^=\n]*= *(\d{1,9})", source.read(), re.MULTILINE)
        if needed and (problem := api_problem(int(needed[1]), offered)):
            return problem
    place = f" (at {os.path.basename(files[0].filename)}:{files[0].lineno})" if files else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}{place}"


def blame(error: BaseException, plugins: Iterable[Plugin]) -> str | None:
    """Names the stranger's plugin, and its line, that an error last passed through."""
    owners = {
        str(getattr(plugin.module, "__name__", "")).partition(".")[0]: plugin.name
        for plugin in plugins
        if plugin.module and not plugin.is_built_in
    }
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        file = os.path.basename(frame.f_code.co_filename)
        if owner := file if package.startswith(LOCAL_PREFIX) else owners.get(package):
            told = f"{type(error).__name__}: {error}"
            return f"the plugin '{owner}' raised {told} (at {file}:{line})"
    return None


def unheard_hooks(module: object) -> Iterator[str]:
    """pluggy passes over a misspelt or unmarked hook in silence."""
    hooks = [name for name in vars(hookspecs) if name.startswith("benchctl_")]
    for name in (name for name in dir(module) if name.startswith("benchctl_")):
        function = getattr(module, name)
        options = getattr(function, "benchctl_impl", None)
        if name in hooks and options is None:
            yield f"defines {name} without @benchctl.hookimpl, so it is never called"
        elif name not in hooks and options and not (options["optionalhook"] or options["specname"]):
            yield f"defines {name}, which is not a hook. {did_you_mean(name, hooks)}"


def scenario_name(scenario: Scenario) -> str:
    """Raises TypeError if the declaration could not be planned or stored."""
    from pydantic import BaseModel

    from benchctl.metrics import Metric
    from benchctl.scenario import Scenario

    if isinstance(scenario, type):
        raise TypeError(f"return {scenario.__name__}(), not the class")
    if not isinstance(scenario, Scenario):
        raise TypeError(f"{type(scenario).__name__} is not a subclass of benchctl.Scenario")
    for attribute in ("name", "module"):
        if not (isinstance(text := getattr(scenario, attribute, None), str) and text):
            raise TypeError(f"{type(scenario).__name__} has no `{attribute}`")
    name = scenario.name
    if scenario.module.endswith(".py"):
        raise TypeError(f"the `module` of {name} is a dotted name, without .py")
    if not (isinstance(scenario.params, type) and issubclass(scenario.params, BaseModel)):
        raise TypeError(f"the `params` of {name} must be a subclass of benchctl.Params")
    if isinstance(scenario.roles, str) or not scenario.roles:
        raise TypeError(f'the `roles` of {name} must be a tuple of names, such as ("main",)')
    if isinstance(scenario.metrics, Metric):
        raise TypeError(f"the `metrics` of {name} must be a tuple; add a comma after its Metric")
    for metric in scenario.metrics:
        for field in ("unit", "better", "summary"):
            choices = get_args(Metric.__annotations__[field])
            if (value := getattr(metric, field)) not in choices:
                raise TypeError(
                    f"the metric '{metric.name}' of {name} has the `{field}` {value!r}; "
                    f"choose from {', '.join(choices)}"
                )
    return name
