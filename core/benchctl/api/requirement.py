"""What a measuring module needs on its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Requirement:
    """A Python package that a measuring module imports."""

    #: What pip installs, with version limits and environment markers.
    pip: str
    #: The top-level module that it provides.
    module: str
    #: How to get it, where `pip install` is not the whole answer.
    remedy: str = ""
    #: The scenario uses it where it is present, and runs without it.
    optional: bool = False
    #: False installs the package alone, where only a file of it is needed.
    dependencies: bool = True
    #: A host that takes wheels with this platform tag has no need of it.
    unless_tag: str = ""
