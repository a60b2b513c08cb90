"""The two roles of `lsl.stream`."""

from __future__ import annotations

from benchctl_worker import Trial


def outlet(trial: Trial) -> None:
    from .sending import Sender

    Sender(trial).run()


def inlet(trial: Trial) -> None:
    from .receiving import Receiver

    Receiver(trial).run()
