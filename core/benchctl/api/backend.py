"""A library that a plugin offers to other plugins' scenarios."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchctl.api.requirement import Requirement


@dataclass(frozen=True)
class NamedBackend:
    """Implementations under one name, which a spec chooses by `backend` and `algorithm`."""

    name: str
    #: By algorithm, `module:name` or `file.py:name`, as the parameter `implementation` takes it.
    implementations: Mapping[str, str]
    #: What those import, to be installed on a remote target.
    requirements: Sequence[Requirement] = ()
