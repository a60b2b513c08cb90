"""A worker: one fresh process that carries out one order from the controller, and ends."""

from __future__ import annotations

import os
import sys
import time

from benchctl_worker import modules, sources, tracebacks
from benchctl_worker.channel import Channel
from benchctl_worker.frames import claim_stdio
from benchctl_worker.timing import engine
from benchctl_worker.timing.arms import LocalArms, serve
from benchctl_worker.timing.loops import run_awaitable
from benchctl_worker.trial import Failure, Trial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from benchctl_worker.messages import Done, Order, Raised


def main() -> None:
    channel = Channel(*claim_stdio())
    tracebacks.enable_dumps()
    order = channel.read()
    if order is not None:
        sources.started = time.time()
        channel.write(carry_out(channel, order))
    sys.stdout.flush()
    sys.stderr.flush()
    # A library's threads or exit handlers must not keep a finished trial waiting.
    os._exit(0)


def carry_out(channel: Channel, order: Order) -> Done | Raised:
    trials = [Trial(channel, order, arm) for arm in order["arms"]]
    arms = None
    if order["checkout"]:
        sources.watch_children(order["cache"])
    try:
        if order["task"] == "role":
            outcome = _function(order, order["role"])(trials[0])
            if hasattr(outcome, "__await__"):
                run_awaitable(outcome)
        elif order["task"] == "server":
            channel.send("server", _function(order, "server")(trials[0]))
            channel.receive("server")  # the word to stop
        else:
            make = _function(order, "operation")
            arms = LocalArms(trials, make, order["metrics"], order["stretch"], order["profile"])
            if order["task"] == "serve":
                serve(channel, arms)
            else:
                engine.give_turns([arms], order["seed"], order["stretch"])
        for trial, clean_up in _endings(trials):
            if arms:
                arms.arm = trial.arm
            clean_up()
    except BaseException as error:
        for _, clean_up in _endings(trials):
            tracebacks.after_a_failure(clean_up)
        return _describe(error, arms.arm if arms else None)
    finally:
        if order["checkout"]:
            sources.note_children()
    return {
        "type": "done",
        "libraries": sources.versions(),
        "packages": sources.packages(),
        "checksums": sources.checksums(order["folder"]),
    }


def _endings(trials: list[Trial]) -> Iterator[tuple[Trial, Callable[[], object]]]:
    """Takes what is still to be done at the end, in the reverse order of setting up."""
    for trial in reversed(trials):
        while trial._endings:
            yield trial, trial._endings.pop()


def _function(order: Order, name: str) -> Any:
    for folder in order["python_path"]:
        if not os.path.exists(folder):
            raise Failure(
                f"PYTHONPATH names {folder}, which does not exist",
                "Correct it; a relative path starts at the spec's folder.",
            )
    module = modules.load(order["module"], order["module_paths"])
    sources.note_modules()
    if not hasattr(module, name):
        raise Failure(
            f"the measuring module {order['module']} has no function '{name}'",
            f"Add one: def {name}(trial): ...",
        )
    return getattr(module, name)


def _describe(error: BaseException, arm: str | None) -> Raised:
    import traceback

    remedy = None
    if isinstance(error, Failure):
        message, remedy = error.message, error.remedy or ""
    else:
        message = f"{type(error).__name__}: {error}"[:2000]
        message += tracebacks.innermost(error.__traceback__)
    return {
        "type": "failed",
        "arm": arm,
        "message": message,
        "remedy": remedy,
        "missing": error.name if isinstance(error, ModuleNotFoundError) else None,
        "details": "".join(traceback.format_exception(type(error), error, error.__traceback__)),
    }
