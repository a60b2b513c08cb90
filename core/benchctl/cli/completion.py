"""What the shell offers for an argument. No spec's code is run for it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from benchctl.cli.common import Context

if TYPE_CHECKING:
    import click
    from click.shell_completion import CompletionItem


def scenarios(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    return sorted(n for n in ctx.ensure_object(Context).registry.scenarios if n.startswith(typed))


def specs(ctx: click.Context, _: click.Parameter, typed: str) -> list[str] | list[CompletionItem]:
    """Specs below this folder and the shipped ones, or else any file."""
    from click.shell_completion import CompletionItem

    from benchctl.planning.specs import list_specs

    names = [spec.reference for spec in list_specs()]
    return [name for name in names if name.startswith(typed)] or [CompletionItem(typed, "file")]
