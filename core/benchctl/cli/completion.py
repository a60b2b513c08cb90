"""What the shell offers for an argument. No spec's code is run for it."""

import click
from click.shell_completion import CompletionItem

import benchctl
from benchctl.cli.common import Context


def scenarios(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    return sorted(n for n in ctx.ensure_object(Context).registry.scenarios if n.startswith(typed))


def specs(ctx: click.Context, _: click.Parameter, typed: str) -> list[str] | list[CompletionItem]:
    """Specs below this folder and the shipped ones, or else any file."""
    names = [spec.reference for spec in benchctl.list_specs()]
    return [name for name in names if name.startswith(typed)] or [CompletionItem(typed, "file")]
