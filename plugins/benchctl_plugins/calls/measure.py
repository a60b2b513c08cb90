"""Finds the user's function, and hands it to the timing engine."""

from __future__ import annotations

import marshal
import os

from benchctl_worker import Operation, Trial, fill, fill_data, resolve, run_awaitable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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
    if not params["fresh"]:
        return Operation(call, args=args, kwargs=kwargs, finish=_watch(trial, args, kwargs))
    if len(args) == 1 and not kwargs:
        return Operation(call, prepare=lambda: make_arguments()[0][0])
    return Operation(lambda made: call(*made[0], **made[1]), prepare=make_arguments)


def _watch(trial: Trial, *arguments: Any) -> Any:
    """Notices a call that changes its input, and so times something else from the second on."""

    def picture() -> bytes | None:
        try:
            return marshal.dumps(arguments, 2)  # version 2 has no marks that depend on refcounts
        except ValueError:
            return None

    before = picture()

    def finish(*_: Any) -> None:
        if picture() != before:
            trial.caveat(
                "input-changed",
                "The call changes its arguments, so later calls were not given what the first was.",
                "Set `fresh: true` to give every call new ones.",
            )

    return finish
