"""The connections of one job of a run."""

import threading
from collections.abc import Callable

from benchctl.api.target import Target
from benchctl.errors import MeasureError
from benchctl.hosts.host import Host
from benchctl.plugins.registry import Registry


class HostPool:
    """One connection per target, kept for the whole run."""

    def __init__(
        self,
        registry: Registry,
        on_log: Callable[[str], None],
        on_progress: Callable[[str], None],
    ) -> None:
        self._registry = registry
        self._callbacks = on_log, on_progress
        self._hosts: dict[str, Host] = {}
        self._refusals: dict[str, MeasureError] = {}
        self._closed = threading.Event()

    def host(self, target: Target) -> Host:
        if target.device() is not None:  # a worker on this machine talks to the device
            target = self._registry.target("local")
        if target.url in self._refusals:
            raise self._refusals[target.url]
        if target.url not in self._hosts:
            try:
                self._hosts[target.url] = Host(target, *self._callbacks, self._closed)
            except MeasureError as error:
                self._refusals[target.url] = error
                raise
            if self._closed.is_set():
                self.close()
        return self._hosts[target.url]

    def close(self) -> None:
        """From any thread. Whatever waits on these hosts gets `HostLost`."""
        self._closed.set()
        for host in list(self._hosts.values()):
            host.close()
