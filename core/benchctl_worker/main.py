"""A worker: one fresh process that carries out one order from the controller, and ends."""

from __future__ import annotations

import os
import sys
import time

from benchctl_worker import endings, modules, sources, tracebacks
from benchctl_worker.channel import Channel
from benchctl_worker.frames import claim_stdio
from benchctl_worker.suites import Suite, enter_folder, note_found
from benchctl_worker.timing.arms import LocalArms
from benchctl_worker.timing.loops import run_awaitable
from benchctl_worker.trial import Failure, Trial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from benchctl_worker.messages import Done, Order, Raised


def main() -> None:
    channel = Channel(*claim_stdio())
    tracebacks.enable_dumps()
    order = channel.read()
    if order is not None:
        sources.started = time.time()
        if ending := carry_out(channel, order):
            channel.write(ending)
    sys.stdout.flush()
    sys.stderr.flush()
    # A library's threads or exit handlers must not keep a finished trial waiting.
    os._exit(0)


def carry_out(channel: Channel, order: Order) -> Done | Raised | None:
    """Returns the order's last message, unless that has been sent."""
    trials = [Trial(channel, order, arm) for arm in order["arms"]]
    arms = suite = None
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
        elif order["task"] == "find":
            note_found(trials[0], _function(order, "find"))
        elif order["suite"]:
            suite, serve = Suite(channel, order), _function(order, "serve", "suite")
            enter_folder(suite.trial)
            serve(suite)
            if suite.ahead:
                raise Failure("the harness ended early", "`serve` must call suite.each.")
            return None
        else:
            arms = LocalArms.of(order, trials, _function(order, "operation"))
            if order["task"] == "serve" and len(trials) == 1:
                arms.arm = trials[0].arm
                _import_ahead(order, trials[0])
            arms.take_trial(channel, order)
        for trial, clean_up in endings.clean_ups(trials):
            if arms:
                arms.arm = trial.arm
            clean_up()
    except BaseException as error:
        for _, clean_up in endings.clean_ups(trials):
            tracebacks.after_a_failure(clean_up)
        if suite and not suite.ahead:
            return None  # all is measured, whatever the harness thinks of its own end
        return endings.failed(order, error, arms.arm if arms else None)
    return endings.done(order)


def _import_ahead(order: Order, trial: Trial) -> None:
    """Workers set their arms up one after another, but can all import at once."""
    if import_ahead := getattr(sys.modules[order["module"]], "import_ahead", None):
        import_ahead(trial)


def _function(order: Order, name: str, argument: str = "trial") -> Any:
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
            f"Add one: def {name}({argument}): ...",
        )
    return getattr(module, name)
