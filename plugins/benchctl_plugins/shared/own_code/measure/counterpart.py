"""benchctl's own side of a check, in a process of its own.

The user's Python may lack our libraries, and ours must never be loaded in place of theirs.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from benchctl_worker import Failure, Trial, child_source

#: As it was before any of the user's code could change it.
_ENVIRONMENT = dict(os.environ)
_PROTOCOL = 4


@contextmanager
def counterpart(trial: Trial, kind: type, *arguments: Any) -> Iterator[Callable[..., Any]]:
    """Makes `kind(*arguments)` there. Yields `ask(method, *arguments)`, which calls a method."""
    env = {k: v for k, v in _ENVIRONMENT.items() if k != "PYTHONPATH" or not trial.python_path}
    # The first line keeps the user's files, in the working folder, from standing in for modules.
    source = f"import sys; sys.path[:] = filter(None, sys.path)\n{child_source()}"
    source += f"from {__name__} import serve; serve()"
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [trial.default_python, "-c", source], stdin=pipe, stdout=pipe, env=env
    ) as process:

        def ask(*request: Any) -> Any:
            assert process.stdin and process.stdout
            try:
                pickle.dump(request, process.stdin, _PROTOCOL)
                process.stdin.flush()
                return pickle.load(process.stdout)
            except (EOFError, OSError) as error:
                raise Failure(
                    f"benchctl's side of the check ended early, in {trial.default_python}",
                    f"What it printed is in the run's logs/{trial.role}.log.",
                ) from error

        ask(kind, *arguments)
        yield ask


def serve() -> None:
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # libraries print
    kind, *arguments = pickle.load(requests)
    made, answer = kind(*arguments), None
    while True:
        pickle.dump(answer, answers, _PROTOCOL)
        answers.flush()
        try:
            method, *arguments = pickle.load(requests)
        except EOFError:
            return
        answer = getattr(made, method)(*arguments)
