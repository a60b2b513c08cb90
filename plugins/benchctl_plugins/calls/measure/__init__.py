"""Hands the user's function or statement to the timing engine."""

from __future__ import annotations

from benchctl_worker import Trial


def server(trial: Trial) -> dict[str, int]:
    from benchctl_plugins.shared.servers.measure import serve

    return serve(trial)
