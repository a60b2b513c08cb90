"""A worker: one fresh process that carries out one order from the controller, and ends."""

from __future__ import annotations

import os
import sys

from benchctl_worker import modules, tracebacks
from benchctl_worker.channel import Channel
from benchctl_worker.frames import claim_stdio
from benchctl_worker.timing import engine
from benchctl_worker.timing.loops import run_awaitable
from benchctl_worker.trial import Failure, Trial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def main() -> None:
    channel = Channel(*claim_stdio())
    tracebacks.enable_dumps()
    order = channel.read()
    if order is not None:
        channel.write(carry_out(channel, order))
    sys.stdout.flush()
    sys.stderr.flush()
    # A library's threads or exit handlers must not keep a finished trial waiting.
    os._exit(0)


def carry_out(channel: Channel, order: dict[str, Any]) -> dict[str, Any]:
    trials = [Trial(channel, order, arm) for arm in order["arms"]]
    section = None
    try:
        if order["task"] == "conduct":
            peers = [engine.RemoteArms(channel, peer) for peer in order["sections"]]
            engine.interleave(peers, order["seed"])
            return {"type": "done"}
        paths = {**order["borrowed"], order["module"]: order["module_path"]}
        module = modules.load(order["module"], paths)
        function = getattr(module, order["function"], None)
        if function is None:
            raise Failure(
                f"the measuring module {order['module']} has no function '{order['function']}'",
                f"Add one: def {order['function']}(trial): ...",
            )
        if order["task"] == "play":
            if hasattr(outcome := function(trials[0]), "__await__"):
                run_awaitable(outcome)
        else:
            section = engine.LocalArms(trials, function, order["metrics"])
            if order["task"] == "follow":
                engine.serve_blocks(channel, section)
            else:
                engine.interleave([section], order["seed"])
    except BaseException as error:
        return {"type": "failed", "arm": section.arm if section else None, **describe(error)}
    python = ".".join(map(str, sys.version_info[:3]))
    return {"type": "done", "libraries": {"python": python, **modules.library_versions()}}


def describe(error: BaseException) -> dict[str, Any]:
    import traceback

    details = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    if isinstance(error, Failure):
        return {"message": error.message, "remedy": error.remedy, "details": details}
    place = tracebacks.innermost(error.__traceback__)
    return {
        "message": f"{type(error).__name__}: {error}"[:2000] + place,
        "missing": error.name if isinstance(error, ModuleNotFoundError) else None,
        "details": details,
    }
