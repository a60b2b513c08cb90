"""Targets: the places where a role runs."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from benchctl.errors import BenchctlError


@dataclass(frozen=True)
class Diagnosis:
    """One line of `benchctl doctor`."""

    subject: str
    ok: bool
    detail: str = ""
    remedy: str = ""


class Target:
    """A place where a role runs. It can start a process with pipes, or describes a device.

    The constructor checks the URL (raising `UsageError`) and contacts nothing.
    """

    #: What a URL starts with, up to the first colon.
    scheme: ClassVar[str]
    usage: ClassVar[str]
    description: ClassVar[str]
    #: It has the controller's files and Python, so nothing is deployed.
    is_local: bool = False
    #: Each connection gets a machine of its own, so `--jobs` may open several.
    parallel: bool = False
    #: Seconds until a silent start counts as failed; None where it may wait in a queue.
    connect_timeout: float | None = 30

    def __init__(self, url: str) -> None:
        self.url = url

    @property
    def python(self) -> str:
        """The Python that runs the agent, unless the target is local."""
        return os.environ.get("BENCHCTL_REMOTE_PYTHON") or "python3"

    def command(self, argv: list[str]) -> list[str]:
        """What to run on the controller so that `argv` runs on the target."""
        return argv

    def explain(self, exit_code: int | None, stderr: str) -> BenchctlError | None:
        """A better message for a connection that failed this way."""
        return None

    def device(self) -> dict[str, Any] | None:
        """For a device, the JSON description that the measuring module gets as `trial.device`."""
        return None

    @classmethod
    def diagnose(cls) -> Iterable[Diagnosis]:
        """Whether this kind of target can be used from this machine."""
        return ()

    def lacks(self) -> Iterable[Diagnosis]:
        """As `diagnose`, for this one URL. It contacts nothing."""
        return self.diagnose()
