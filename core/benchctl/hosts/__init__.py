"""The controller's end of a target: one connection to an agent, which starts the workers."""

from benchctl.hosts.deployment import Placement
from benchctl.hosts.host import Host, Worker
from benchctl.hosts.links import Link, link_between

__all__ = ["Host", "Link", "Placement", "Worker", "link_between"]
