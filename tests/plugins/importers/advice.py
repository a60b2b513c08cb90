"""Runs `benchctl import` as a user would, pasting what a refusal offers."""

import shlex

from benchctl import ImportOptions, UsageError, read_imports
from benchctl_plugins.importers.command import import_command


def offers(remedy):
    return [shlex.split(line) for line in remedy.splitlines() if line.startswith("  --")]


def read(path, *arguments):
    given = import_command.make_context("import", [str(path), *arguments]).params
    options = {name: given[name] for name in ImportOptions.__dataclass_fields__}
    [reading] = read_imports(path, ImportOptions(**options))
    return reading.imported


def after_advice(path, *arguments):
    """The reading of each offer in the refusal, which there must be."""
    try:
        read(path, *arguments)
    except UsageError as error:
        return [read(path, *arguments, *offer) for offer in offers(error.remedy)]
    raise AssertionError("it was not refused")


def in_ms(imported):
    """The repeats of each case's values and arm, or its stated mean."""
    return {
        (*row.case.values(), row.arm): round(row.summary["mean"] * 1e3, 9)
        if row.summary
        else [round(sample * 1e3, 9) for repeat in row.repeats for sample in repeat]
        for row in imported.rows
    }
