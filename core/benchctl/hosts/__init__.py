"""The controller's end of a target: one connection to an agent, which starts the workers."""

from benchctl.hosts.deployment import HostPaths
from benchctl.hosts.host import Host, WorkerHandle
from benchctl.hosts.links import HostLink, link_between

__all__ = ["Host", "HostLink", "HostPaths", "WorkerHandle", "link_between"]
