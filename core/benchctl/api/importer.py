"""Other tools' results, brought under the same analysis: what an importer gets and gives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from benchctl.model.metrics import Better, Metric

if TYPE_CHECKING:
    from benchctl.analysis.case import CaseView
    from benchctl.model.results import Table


@dataclass(frozen=True)
class ImportOptions:
    """What the user says of a file that cannot say it itself."""

    #: The importer to use, in place of the one that recognises the file.
    format: str | None = None
    baseline: str | None = None
    metric: str | None = None
    unit: str | None = None
    better: Better | None = None
    decimal: Literal["point", "comma"] | None = None
    columns: Sequence[str] = ()
    unpaired: bool = False
    arm_column: str | None = None
    case_columns: Sequence[str] = ()
    repeat_column: str | None = None
    ignore_columns: Sequence[str] = ()
    #: What several columns of measurements are to one another.
    columns_are: Literal["arms", "metrics", "repeats"] | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class InputFile:
    path: Path
    #: Decompressed and decoded, with plain line ends.
    text: str
    #: The document, if the text is JSON.
    json: Any = None
    options: ImportOptions = ImportOptions()
    #: If the file is a workbook: the name of the sheet that `text` holds, as CSV.
    sheet: str | None = None
    #: Opens another file within the same limits, for a format that keeps some facts elsewhere.
    open_other: Callable[[Path], InputFile] | None = None


@dataclass(frozen=True)
class ImportedRow:
    """One metric of one arm, in base units. A case's first arm is its baseline."""

    benchmark: str
    metric: Metric
    #: The samples of each repeat, and a repeat is a process. An empty one keeps pairs aligned.
    repeats: Sequence[Sequence[float]] = ()
    arm: str = "default"
    case: Mapping[str, Any] = field(default_factory=dict)
    #: Where the file has no samples: any of n, median, mean, p95, p99, stdev, cov, min and max.
    summary: Mapping[str, float] | None = None
    #: In place of `summary`, where there are several repeats: one for each.
    summaries: Sequence[Mapping[str, float]] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.metric, Metric):
            raise TypeError(f"`metric` must be a Metric, not {self.metric!r:.60}")
        if self.metric.summary == "proportion":
            raise TypeError("a row has no counts, so its metric's summary cannot be `proportion`")
        if not all(hasattr(r, "__len__") and not isinstance(r, str) for r in self.repeats):
            raise TypeError("`repeats` must hold a list of samples for each repeat: [[1.0, 1.1]]")


@dataclass(frozen=True)
class Imported:
    rows: Sequence[ImportedRow]
    #: Repeat N of one arm was measured beside repeat N of the others.
    paired: bool = False
    #: What the file says of its machine: hostname, cpu, cores, architecture, os, kernel, python.
    environment: Mapping[str, Any] = field(default_factory=dict)
    date: datetime | None = None
    commit: str | None = None
    dirty: bool | None = None
    #: Whatever was left out or assumed, a sentence each. They become caveats.
    notes: Sequence[str] = ()
    #: How the file was read, in a few words, where its format leaves a choice.
    reading: str = ""
    #: The run's name, where the file's own name would not keep a history together.
    name: str | None = None

    def __post_init__(self) -> None:
        vars(self)["rows"] = list(self.rows)
        if not all(isinstance(row, ImportedRow) for row in self.rows):
            raise TypeError("`rows` must be a list of ImportedRow")
        if not isinstance(self.date, datetime | None):
            raise TypeError(f"`date` must be a datetime, not {self.date!r:.60}")
        facts: object = self.environment
        if not (isinstance(facts, Mapping) and isinstance(facts.get("libraries", {}), Mapping)):
            raise TypeError("`environment` must be a dict, as must its `libraries`")
        if isinstance(self.notes, str):
            vars(self)["notes"] = (self.notes,)


@dataclass(frozen=True)
class Importer:
    name: str
    description: str
    #: Whether the file has this format's shape.
    detect: Callable[[InputFile], bool]
    #: Raises UsageError, or ValueError, KeyError or TypeError where the file is malformed.
    read: Callable[[InputFile], Imported]
    #: Asked only when no other importer recognises the file.
    fallback: bool = False
    #: Uses the options that describe a table, from `metric` on.
    tabular: bool = False
    #: The result files in a folder of this format's layout, and none for any other folder.
    files_in: Callable[[Path], Iterable[Path]] | None = None
    #: Tables to show with the run, from all of its cases.
    review: Callable[[Sequence[CaseView]], Iterable[Table]] | None = None
