"""What is looked at beside the time, of a function and of a statement alike."""

from __future__ import annotations

import os
import sys

from benchctl_worker import Operation, Trial

from .inputs import InputWatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

#: Between revisions, so many repeats show whether a call's result is fixed, and has changed.
CHECKED_REPEATS = 3


def observed(
    trial: Trial, operation: Operation, inputs: Callable[[], dict[str, Any]], folder: str
) -> Operation:
    """Has the operation's result, inputs and memory noted, outside the timed region.

    `inputs` gives what it works on at present, by name. `folder` holds the user's code.
    """
    params = trial.params
    watch = None if params["fresh"] else InputWatch(trial, inputs)

    def on_result(result: Any) -> None:
        if watch:
            watch.see_first(result)
        if describe := result_describer(trial):
            # What a call that returns nothing has done shows in its arguments.
            done = [value for _, value in sorted(inputs().items())] if result is None else result
            trial.note("result", describe(done))

    def finish(*_: Any) -> None:
        _note_origins(trial, folder)
        if watch:
            watch.check(operation)
        if params.get("memory"):
            from .memory import record_peak

            record_peak(trial, operation)

    operation.on_result, operation.finish = on_result, finish
    return operation


def result_describer(trial: Trial) -> Callable[[Any], dict[str, str]] | None:
    """What describes a call's result, if this trial compares it. That is slow to import."""
    is_checked = trial.checkout and (trial.repeat < CHECKED_REPEATS or trial.sustained)
    if not (trial.params.get("same_result") or is_checked):
        return None
    from .results import describe

    return describe


def _note_origins(trial: Trial, folder: str) -> None:
    """Notes which folders of PYTHONPATH were used, and which modules in `folder` were not."""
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
    beside = {name: os.path.join(folder, name) for name in loaded if "-packages" in loaded[name]}
    passed_over = {
        name: path
        for name, path in beside.items()
        if (os.path.isfile(path + ".py") or os.path.isfile(os.path.join(path, "__init__.py")))
        and not is_used(path)
    }
    if passed_over:
        trial.note("passed_over", passed_over)
