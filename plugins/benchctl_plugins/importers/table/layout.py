"""What each column of a table is for, and how to say that in one line."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from benchctl_plugins.importers.common import first_few
from benchctl_plugins.importers.table.cells import ParsedCell
from benchctl_plugins.importers.table.column import SheetColumn, row_keys

ColumnRole = Literal["value", "arm", "case", "repeat", "ignored", "benchmark", "metric", "unit"]
ColumnsAre = Literal["arms", "metrics", "repeats"]


class Doubt(NamedTuple):
    """A choice that the table does not settle."""

    cell: ParsedCell
    message: str
    #: The readings that are plausible, the likeliest first. Each gives roles to some columns.
    readings: Sequence[dict[SheetColumn, ColumnRole]]


@dataclass
class SheetLayout:
    columns: list[SheetColumn]
    roles: dict[SheetColumn, ColumnRole] = field(default_factory=dict)
    columns_are: ColumnsAre = "arms"
    #: Why a column is ignored.
    reasons: dict[SheetColumn, str] = field(default_factory=dict)
    #: For a column of means or medians, the columns that hold its other statistics.
    statistics: dict[SheetColumn, list[SheetColumn]] = field(default_factory=dict)
    #: While there are any, `roles` holds the likeliest reading, which is fit only for advice.
    doubts: list[Doubt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def having(self, *roles: ColumnRole | None) -> list[SheetColumn]:
        """The columns in these roles; None stands for no role yet."""
        return [column for column in self.columns if self.roles.get(column) in roles]

    def _one(self, role: ColumnRole) -> SheetColumn | None:
        return next(iter(self.having(role)), None)

    @property
    def values(self) -> list[SheetColumn]:
        return self.having("value")

    @property
    def cases(self) -> list[SheetColumn]:
        return self.having("case")

    @property
    def arm(self) -> SheetColumn | None:
        return self._one("arm")

    @property
    def repeat(self) -> SheetColumn | None:
        return self._one("repeat")

    @property
    def benchmark(self) -> SheetColumn | None:
        return self._one("benchmark")

    @property
    def metric(self) -> SheetColumn | None:
        return self._one("metric")

    @property
    def unit(self) -> SheetColumn | None:
        return self._one("unit")

    @property
    def labels(self) -> list[SheetColumn]:
        """The columns that say what a row measures."""
        return self.having("benchmark", "metric", "case", "arm")

    @property
    def names(self) -> list[SheetColumn]:
        """The labels, and the columns of names that may yet become labels."""
        return [*self.labels, *(column for column in self.having(None) if column.holds_names)]

    def follows(self, column: SheetColumn, others: Sequence[SheetColumn]) -> bool:
        """Whether rows that are alike in the others are alike in this column too."""
        return self.distinct_rows([*others, column]) == self.distinct_rows(others)

    def crosses(self, column: SheetColumn, others: Sequence[SheetColumn]) -> bool:
        """Whether each value of this column comes with every combination of the others."""
        pairs = self.distinct_rows(others) * self.distinct_rows([column])
        return self.distinct_rows([*others, column]) == pairs

    def repeats_restart(self, labels: Sequence[SheetColumn]) -> bool:
        """Whether the repeats start again for each of these labels, and so tell the rows apart."""
        if self.repeat is None or self.tells_rows_apart([self.repeat]):
            return False
        return self.tells_rows_apart([*labels, self.repeat])

    def distinct_rows(self, columns: Sequence[SheetColumn]) -> int:
        return len(set(row_keys(columns, len(self.columns[0].cells))))

    def tells_rows_apart(self, columns: Sequence[SheetColumn]) -> bool:
        return self.distinct_rows(columns) == len(self.columns[0].cells)

    def ignore(self, column: SheetColumn, reason: str = "") -> None:
        self.roles[column], self.reasons[column] = "ignored", reason

    def doubt(self, column: SheetColumn, message: str, *roles: ColumnRole) -> None:
        self.roles[column] = roles[0]
        self.doubts.append(Doubt(column.header, message, [{column: role} for role in roles]))

    def left_out(self, *, reasons: bool = True) -> list[str]:
        used = {column for columns in self.statistics.values() for column in columns}
        return [
            str(column) + (f" ({why})" if (why := reasons and self.reasons.get(column)) else "")
            for column in self.having("ignored")
            if column not in used
        ]

    def describe(self, *, reasons: bool = True) -> str:
        values = self.values
        kind = self.columns_are if values[1:] else "values"
        parts = [f"{kind} {first_few(values)}"]
        if self.statistics:
            parts[0] += " as summaries"
        sources: tuple[ColumnRole, ...] = ("arm", "benchmark", "metric", "case", "repeat")
        for role in sources:
            if columns := self.having(role):
                parts.append(f"{role}s from {first_few(columns)}")
        if not self.repeat and self.columns_are != "repeats":
            single = self.labels and self.tells_rows_apart(self.labels)
            parts.append("one repeat of each" if single else "a repeat in each row")
        if left_out := self.left_out(reasons=reasons):
            parts.append(f"left out {first_few(left_out)}")
        return "; ".join(parts)
