"""Checks the targets and commands that a plugin offers."""

import inspect
from typing import Any

import click

from benchctl.api.target import Target


def target_name(kind: Any) -> str:
    """Raises TypeError if what a plugin offers could not be used as a target."""
    if isinstance(kind, Target):
        raise TypeError(f"return the class {type(kind).__name__}; benchctl makes one for each URL")
    if not (isinstance(kind, type) and issubclass(kind, Target)):
        raise TypeError(f"{kind!r:.60} is not a subclass of benchctl.Target")
    for attribute in ("scheme", "usage", "description"):
        if not isinstance(getattr(kind, attribute, None), str):
            raise TypeError(f"{kind.__name__} has no `{attribute}`")
    if kind.command is Target.command and kind.device is Target.device and not kind.is_local:
        raise TypeError(
            f"{kind.__name__} defines neither `command` nor `device`, so it would run on this "
            "machine under another name; if that is meant, set `is_local = True`"
        )
    return kind.scheme


def command_name(command: Any) -> str:
    """Raises TypeError if click could not call the command."""
    if not isinstance(command, click.Command):
        raise TypeError(f"{command!r:.60} is not a command; decorate it with @click.command()")
    if command.callback and command.params:
        taken = inspect.signature(command.callback).parameters
        passed = {str(option.name) for option in command.params if option.expose_value}
        hidden = {str(option.name) for option in command.params} - passed
        if not any(argument.kind is argument.VAR_KEYWORD for argument in taken.values()):
            for name in sorted(passed - taken.keys()):
                raise TypeError(f"the command {command.name} must take the argument `{name}`")
        if "store" in hidden and "store" in taken:
            raise TypeError(f"the command {command.name} gets no `store`; use context.store")
    return str(command.name)
