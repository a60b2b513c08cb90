"""Masks the errors of specs that gave no plan, as those quote the specs' lines."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from benchctl.errors import UsageError
from benchctl_spec.errors import SpecError, SpecProblem
from benchctl_spec.secrets import texts
from benchctl_spec.secrets.masking import Secrets
from benchctl_spec.source import read_source


def spec_text(path: Path) -> str:
    """Empty if it cannot be read, as no error can then quote it."""
    with suppress(SpecError):
        return read_source(path).text
    return ""


def mask_refusal(error: UsageError, specs: Iterable[str], arguments: Iterable[str] = ()) -> None:
    secrets = Secrets()
    for text in specs:
        texts.learn_spec(text, secrets)
    texts.learn_arguments(arguments, secrets)
    told, problems = error.message, []
    for problem in error.problems:
        problems.append(_masked_problem(problem, secrets))
        told = told.replace(str(problem), str(problems[-1]))
    error.problems = problems
    error.reword(*secrets.hide((told, error.remedy)))


def _masked_problem(problem: SpecProblem, secrets: Secrets) -> SpecProblem:
    source, before = secrets.hide_output((problem.source, problem.source[: problem.column - 1]))
    column = min(len(before), len(source)) + 1 if problem.column else 0
    message = secrets.hide_output(problem.message) if source != problem.source else problem.message
    return replace(problem, source=source, column=column, message=secrets.hide(message))
