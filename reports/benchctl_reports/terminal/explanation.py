"""What `benchctl explain` prints."""

from collections.abc import Iterator

from benchctl import Explanation
from benchctl_reports.content.explanation import explained_arms, remarks
from benchctl_reports.terminal.grids import grid_lines
from benchctl_reports.terminal.layout import paragraph, styled


def explanation_lines(explanation: Explanation) -> Iterator[str]:
    for arm in explained_arms(explanation):
        yield from (styled(line, bold=True) for line in paragraph(arm.answer))
        if arm.changes:
            yield from ["", *grid_lines(arm.grid(explanation.repeats)), ""]
    for remark in remarks(explanation):
        yield from paragraph(remark)
