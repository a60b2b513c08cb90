"""What `benchctl explain` prints."""

from collections.abc import Iterator

from benchctl import Explanation
from benchctl_reports.content.explanation import explained_arms, remarks
from benchctl_reports.terminal.grids import grid_lines
from benchctl_reports.terminal.layout import paragraph


def explanation_lines(explanation: Explanation) -> Iterator[str]:
    for arm in explained_arms(explanation):
        yield from paragraph(arm.answer, bold=True)
        if arm.changes:
            yield from ["", *grid_lines(arm.grid(explanation.repeats)), ""]
    for remark in remarks(explanation):
        yield from paragraph(remark)
