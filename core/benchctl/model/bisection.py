"""What `bisect` finds."""

from typing import Any, Literal

from benchctl.model.base import Model
from benchctl.model.results import Caveat, Change, Interval
from benchctl.model.revisions import Revision


class Culprit(Model):
    """A confirmed step in one metric, and the commit that made it."""

    #: A full id, or None where only `candidates` can be named.
    commit: str | None
    #: The commits that may have made it, oldest first.
    candidates: list[str]
    #: Why no single commit is named: those between could not be run, or none of them shows it.
    reason: Literal["unmeasurable", "spread"] | None = None
    benchmark: str
    case: dict[str, Any]
    case_label: str = ""
    metric: str
    change: Change
    relative: float | None
    relative_interval: Interval | None
    #: The stored run that confirms it, and those of its caveats that bear on the comparison.
    run: str
    caveats: list[Caveat] = []


class Unsettled(Model):
    """A metric that may differ between two commits, where no step could be confirmed."""

    benchmark: str
    case: dict[str, Any]
    case_label: str = ""
    metric: str
    between: tuple[str, str]
    relative: float | None = None
    relative_interval: Interval | None = None
    #: Why its figures could not be believed, if that is the reason.
    doubt: str | None = None


class Bisection(Model):
    """The steps in a range of commits, in their order."""

    outcome: Literal["found", "no-change", "inconclusive"]
    steps: list[Culprit]
    unsettled: list[Unsettled] = []
    #: By commit, why it could not be measured.
    skipped: dict[str, str] = {}
    #: By id, the commits that are named above.
    revisions: dict[str, Revision] = {}
    #: How many commits the range has, and the share below which changes were ignored.
    searched: int
    threshold: float
