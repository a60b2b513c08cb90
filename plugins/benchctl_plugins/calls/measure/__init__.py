"""Finds the user's function, and hands it to the timing engine."""

from __future__ import annotations

import marshal
import os
import sys

from benchctl_worker import Operation, Trial, fill, fill_data, resolve, run_awaitable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: Between revisions, so many repeats show whether a call's result is fixed, and has changed.
CHECKED_REPEATS = 3


def operation(trial: Trial) -> Operation:
    params = trial.params
    os.chdir(trial.folder)
    call = resolve(trial, fill(params["call"], params))
    args, kwargs = fill_data(params["args"], params), fill_data(params["kwargs"], params)
    setup = params["setup"] and resolve(trial, fill(params["setup"], params))
    frozen = marshal.dumps((args, kwargs))

    def make_arguments() -> tuple[Any, Any]:
        own_args, own_kwargs = marshal.loads(frozen)
        made = setup(*own_args, **own_kwargs) if setup else None
        if hasattr(made, "__await__"):
            made = run_awaitable(made)
        if made is None:
            return own_args, own_kwargs
        return made if isinstance(made, tuple) else (made,), {}

    args, kwargs = make_arguments()
    latest = [(args, kwargs)]

    def prepare() -> tuple[Any, Any]:
        latest[0] = make_arguments()
        return latest[0]

    reads_a_stream = not params["fresh"] and any(map(_is_stream, [*args, *kwargs.values()]))
    first_digest: list[str] = []

    def on_result(result: Any) -> None:
        if reads_a_stream and trial.repeat == 0:
            first_digest.append(_digest(result))
        is_checked = trial.checkout and (trial.repeat < CHECKED_REPEATS or trial.sustained)
        if params.get("same_result") or is_checked:
            from .results import describe

            # What a call that returns nothing has done shows in its arguments.
            trial.note("result", describe(latest[0] if result is None else result))

    check_input = None if params["fresh"] else _watch(trial, args, kwargs)

    def finish(*_: Any) -> None:
        _note_origins(trial)
        if check_input:
            check_input()
        if first_digest:
            _check_consumed(trial, first_digest[0], lambda: call(*args, **kwargs))

    hooks: dict[str, Any] = {"finish": finish, "on_result": on_result}
    if not params["fresh"]:
        return Operation(call, args=args, kwargs=kwargs, **hooks)
    if len(args) == 1 and not kwargs:
        return Operation(call, prepare=lambda: prepare()[0][0], **hooks)
    return Operation(lambda made: call(*made[0], **made[1]), prepare=prepare, **hooks)


def _note_origins(trial: Trial) -> None:
    """Notes which folders of PYTHONPATH were used, and which neighbours of the file were not."""
    if not (trial.python_path or trial.params["python"]):
        return
    files = {
        name: getattr(module, "__dict__", {}).get("__file__")
        for name, module in list(sys.modules.items())
    }
    loaded = {name: file for name, file in files.items() if isinstance(file, str)}

    def is_used(path: str) -> bool:
        return any(file.startswith((path + os.sep, path + ".py")) for file in loaded.values())

    if trial.python_path:
        trial.note("python_path", {folder: is_used(folder) for folder in trial.python_path})
    folder = os.path.dirname(trial.path(fill(trial.params["call"], trial.params)))
    beside = {name: os.path.join(folder, name) for name in loaded if "-packages" in loaded[name]}
    passed_over = {
        name: path
        for name, path in beside.items()
        if (os.path.isfile(path + ".py") or os.path.isfile(os.path.join(path, "__init__.py")))
        and not is_used(path)
    }
    if passed_over:
        trial.note("passed_over", passed_over)


def _watch(trial: Trial, *arguments: Any) -> Any:
    """Notices a call that changes its input, and so times something else from the second on."""

    def picture() -> bytes | None:
        try:
            return marshal.dumps(arguments, 2)  # version 2 has no marks that depend on refcounts
        except ValueError:
            return None

    before = picture()

    def check() -> None:
        if picture() != before:
            _input_changed(trial, "changes its arguments")

    return check


def _is_stream(argument: Any) -> bool:
    return hasattr(type(argument), "__next__") or hasattr(type(argument), "read")


def _digest(result: Any) -> str:
    from .results import describe

    if hasattr(result, "__await__"):
        result = run_awaitable(result)
    # Reading a lazy result would use the stream up.
    return "" if hasattr(type(result), "__next__") else describe(result)["digest"]


def _check_consumed(trial: Trial, first: str, call: Any) -> None:
    """A file or iterator is used up if later calls agree with each other, and not the first."""
    later = {_digest(call()) for _ in range(3)}
    if len(later) == 1 and first not in later:
        _input_changed(trial, "uses up a file or iterator among its arguments")


def _input_changed(trial: Trial, how: str) -> None:
    if "input-changed" in trial.params.get("intended", ()):
        return
    trial.caveat(
        "input-changed",
        f"The call {how}, so later calls were not given what the first was.",
        "Set `fresh: true` to give every call new ones. If that does not change its work, "
        "set `intended: [input-changed]`.",
    )
