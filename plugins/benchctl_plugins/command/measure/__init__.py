"""Runs the user's program, once for each sample."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from functools import cached_property
from typing import Any

from benchctl_worker import Failure, Operation, Trial, fill, split_words
from benchctl_worker.templates import fill_script
from benchctl_worker.tracebacks import after_a_failure
from benchctl_worker.windows.cmd import command_line, through_cmd

from .launching import Outcome, launch
from .printed import PrintedMetrics

SCRIPTS = (".py", ".sh", ".js", ".mjs", ".rb", ".pl", ".lua", ".php", ".R", ".jl", ".jar")
# Output is read as UTF-8, but on Windows a Python would write it in the system's code page.
DEFAULT_ENV = {"PYTHONIOENCODING": "utf-8:surrogateescape"} if sys.platform == "win32" else {}


def operation(trial: Trial) -> Operation:
    params = trial.params
    run = Program(trial, "run")
    prepare, cleanup = (
        params.get(name) and Program(trial, name) for name in ("prepare", "cleanup")
    )
    printed = PrintedMetrics(trial)
    codes: set[int | None] = set()

    def sample() -> dict[str, float]:
        if prepare:
            prepare.execute()
        else:  # what `prepare` builds or restores is meant to change
            for path in run.watched_files:
                trial.watch(path)
        try:
            outcome = run.execute(keep_output=bool(params["metrics"]))
        except Failure:
            if cleanup:
                after_a_failure(cleanup.execute)
            raise
        if cleanup:
            cleanup.execute()
        codes.add(outcome.code)
        return {**outcome.metrics, **printed.read(outcome.stdout, outcome.stderr)}

    def finish(*_: Any) -> None:
        if params.get("exit_codes"):
            trial.note("exit_codes", sorted(code for code in codes if code is not None))

    # The disk's cache outlives the worker, so once is enough. A server is new in every repeat.
    if params["warmup"] is None and (trial.first or params.get("serve")):
        sample()
    return Operation(sample=sample, finish=finish, is_exact=printed.is_exact)


def server(trial: Trial) -> dict[str, int]:
    from benchctl_plugins.shared.servers.measure import serve

    return serve(trial)


class Program:
    """The command that a parameter names, ready to be run."""

    def __init__(self, trial: Trial, parameter: str) -> None:
        params = trial.params
        values = {name: value for name, value in params.items() if name not in ("run", "env")}
        self._cwd = trial.path(fill(params["cwd"] or ".", values))
        if not os.path.isdir(self._cwd):
            raise Failure(f"there is no folder {self._cwd}", "Correct `cwd`.")
        self._env = {**DEFAULT_ENV, **os.environ, **fill(params["env"], values)}
        self._timeout = params["timeout"]
        self._parameter = parameter
        # These are for the program that is timed, and not for those around it.
        own = params if parameter == "run" else {}
        self._python_path = fill(own.get("env", {}).get("PYTHONPATH", ""), values)
        self._stdin = trial.path(fill(own["stdin"], values)) if own.get("stdin") else None
        self._exit_codes = own.get("exit_codes", [0])
        self._argv = arguments(params[parameter], values, params["shell"])

    @cached_property
    def watched_files(self) -> list[str]:
        """The program, the scripts among its arguments, and its input."""
        words = (word for argument in self._argv for word in (argument, *argument.split()))
        scripts = (os.path.join(self._cwd, word) for word in words if word.endswith(SCRIPTS))
        inputs = [self._stdin] if self._stdin and os.path.isfile(self._stdin) else []
        return [self._locate(self._argv[0]), *map(os.path.normpath, scripts), *inputs]

    def execute(self, keep_output: bool = False) -> Outcome:
        # Looked for only now, since `prepare` may be what builds it.
        argv = [self._locate(self._argv[0]), *self._argv[1:]]
        for folder in self._python_path.split(os.pathsep):
            if not os.path.exists(os.path.join(self._cwd, folder)):
                raise Failure(
                    f"PYTHONPATH names {folder}, which does not exist",
                    f"Correct it; a relative path starts at {self._cwd}.",
                )
        outcome = launch(argv, self._cwd, self._env, self._timeout, keep_output, self._input())
        if outcome.code in self._exit_codes:
            return outcome
        command = (command_line if sys.platform == "win32" else shlex.join)(self._argv)
        if outcome.code is None:
            raise Failure(f"`{command}` ran for over {self._timeout:g} s", "Raise `timeout`.")
        how, remedy = f"exited with code {outcome.code}", "Mend it, or its arguments."
        if outcome.code < 0:
            how = f"was killed by signal {-outcome.code}"
        elif self._parameter == "run":
            codes = sorted({*self._exit_codes, outcome.code})
            remedy = f"If that is no failure, set `exit_codes: {codes}`."
        else:
            remedy = f"`{self._parameter}` must exit with 0."
        said = "\n".join(outcome.stderr.splitlines()[-15:])[-2000:]
        raise Failure(f"`{command}` {how}\n{said}".strip(), remedy)

    def _input(self) -> str:
        path = self._stdin or os.devnull
        if self._stdin and not (os.path.isfile(path) or os.path.dirname(path) == "/dev"):
            raise Failure(
                f"there is no file {path} for `stdin`",
                "Name a file, relative to the spec. For a remote target, list it under `files`.",
            )
        if self._stdin and not os.access(path, os.R_OK):
            raise Failure(f"{path} cannot be read", "Allow reading it, or correct `stdin`.")
        return path

    def _locate(self, name: str) -> str:
        beside = os.path.join(self._cwd, name) if os.path.dirname(name) else name
        found = shutil.which(beside, path=self._env.get("PATH"))
        if found is None:
            raise Failure(
                f"there is no program {name} that can be run",
                "Install it, or give its path relative to the spec, as in ./build/tool.",
            )
        return os.path.abspath(found)


def arguments(command: Any, values: dict[str, Any], shell: bool) -> list[str]:
    """A swept value stays text: it is filled in after splitting, or quoted for the shell."""
    if isinstance(command, str) and shell:
        if sys.platform == "win32":
            return through_cmd(command, values)
        return ["sh", "-c", fill_script(command, values)]
    if isinstance(command, str):
        command = split_words(command)
    return list(fill(command, values))
