"""What each run is called in the site, and where its page is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from benchctl import RunEntry

from .names import Names


@dataclass(frozen=True)
class RunPlace:
    """A run as a point of the graphs."""

    run: RunEntry
    #: What asv's pages take for its commit: the real one, numbered if several runs measured it.
    key: str
    #: The same for people, as in `1a2b3c4d.2+quick`.
    label: str
    page: str


def places_of(runs: Sequence[RunEntry]) -> dict[str, RunPlace]:
    """By run id. A run outside a repository goes by its id."""
    times, seen = Counter(run.commit for run in runs), Counter[str]()
    names, places = Names(), {}
    for run in runs:
        key = label = name = names(run.id)
        # An imported file may give any text for a commit, and asv's pages insert it as HTML.
        if run.commit and run.commit.isalnum():
            seen[run.commit[:8]] += 1
            number = seen[run.commit[:8]]
            suffix = f".{number}" if times[run.commit] > 1 or number > 1 else ""
            key = run.commit + suffix
            label = run.commit[:8] + suffix + ("+dirty" if run.dirty else "")
        label += "+quick" if run.quick else ""
        places[run.id] = RunPlace(run, key, label, f"runs/{name}.html")
    return places
