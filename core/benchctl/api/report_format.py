"""Report formats, as plugins offer them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from benchctl.history.model import History, HistoryFinding
    from benchctl.model.bisection import Bisection
    from benchctl.model.explanation import Explanation
    from benchctl.model.results import Result
    from benchctl.store import Run


@dataclass(frozen=True)
class ReportFormat:
    """A way to write results as text."""

    name: str
    #: The file suffix that implies this format, with its dot.
    suffix: str
    description: str
    #: Writes results. The runs, where given, are theirs in the same order and hold raw samples.
    render: Callable[[Sequence[Result], Sequence[Run]], str]
    _: KW_ONLY
    #: Writes all of each result, where `render` gives a summary. `show --all` asks `terminal`.
    render_all: Callable[[Sequence[Result], Sequence[Run]], str] | None = None
    #: Writes a history, or the findings of its check. `benchctl history` asks `terminal` for it.
    render_history: Callable[[History, Sequence[HistoryFinding] | None], str] | None = None
    #: Likewise for `benchctl bisect` and `benchctl explain`.
    render_bisection: Callable[[Bisection], str] | None = None
    render_explanation: Callable[[Explanation], str] | None = None
