"""The tables that `openssl speed` prints: a rate for each algorithm, and nothing of its spread."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchctl import Imported, Importer, InputFile, Metric, UsageError
from benchctl_plugins.importers.common import (
    RATE,
    THROUGHPUT,
    left_out,
    libraries,
    limited,
    parse_number,
    summary_row,
)

_OPERATIONS = {"signs": "sign"}
_TIMED = {"sign", "signs", "verify", "encrypt", "decrypt", "keygen", "encaps", "decaps", "op"}
_FIGURE = re.compile(r"(?:[0-9]+(?:\.[0-9]+)?|inf|-?nan)[ks]?")
#: A wide figure runs into the next, as in `1234567.89k12345678.90k`.
_GLUED = re.compile(r"(?<=\.[0-9]{2}k)(?=[0-9])")
_REMEDY = "Run `openssl speed` again without {}; for repeats, import several files with --arm."

#: An algorithm, a case's name and value, and a metric.
Key = tuple[str, str, str | int, Metric]


class SpeedTable(NamedTuple):
    """The columns that a header announces."""

    metric: Metric
    #: Block sizes, or operations. Each operation has a rounded time first, and a rate later.
    cases: Sequence[int | str]

    @property
    def width(self) -> int:
        return len(self.cases) * (1 if self.metric is THROUGHPUT else 2)


def detect(file: InputFile) -> bool:
    if file.json is not None:
        return False
    machine_readable = re.search(r"^(Got: )?\+F\d*:\d+:", file.text, re.MULTILINE)
    return bool(machine_readable) or any(_table(line.split()) for line in file.text.split("\n"))


def read(file: InputFile) -> Imported:
    if re.search(r"^(Forked child|Got: \+)", file.text, re.MULTILINE):
        message = "with -multi, `openssl speed` adds up the rates of its processes"
        raise UsageError(message, _REMEDY.format("-multi"))
    if re.search(r"^\+F\d*:", file.text, re.MULTILINE):
        message = "with -mr, `openssl speed` leaves out the names of some algorithms"
        raise UsageError(message, _REMEDY.format("-mr"))
    means: dict[Key, list[dict[str, float]]] = {}
    failed = []
    for key, text in limited(_figures(file.text)):
        if re.search("inf|nan", text) or not (rate := parse_number(text.removesuffix("k"))):
            failed.append(f"{key[0]} {key[2]}")
        else:
            means.setdefault(key, []).append({"mean": rate * (1000 if text[-1] == "k" else 1)})
    rows = [
        summary_row(algorithm, metric, {name: value}, each)
        for (algorithm, name, value, metric), each in means.items()
    ]
    version = re.search(r"^(?:version: |OpenSSL )(\d\S*)", file.text, re.MULTILINE)
    return Imported(
        rows,
        environment=libraries(openssl=version and version[1]),
        notes=left_out("they have no rate", failed),
    )


def _table(words: list[str]) -> SpeedTable | None:
    if words[:1] == ["type"] and set(words[2::2]) == {"bytes"} and len(words) % 2:
        sizes = [int(size) for size in words[1::2] if re.fullmatch(r"[0-9]{1,12}", size)]
        return SpeedTable(THROUGHPUT, sizes) if len(sizes) == len(words) // 2 else None
    timed, rates = words[: len(words) // 2], words[len(words) // 2 :]
    if timed and len(timed) == len(rates) and set(timed) <= _TIMED:
        operations = [_OPERATIONS.get(word, word) for word in timed]
        return SpeedTable(RATE, operations) if all(word.endswith("/s") for word in rates) else None
    return None


def _figures(text: str) -> Iterator[tuple[Key, str]]:
    table = None
    for number, line in enumerate(text.split("\n"), 1):
        words = _GLUED.sub(" ", line).split()
        if announced := _table(words):
            table = announced
        elif table and (count := _trailing_figures(words)):
            if count < table.width or len(words) == table.width:
                raise UsageError(
                    f"line {number} lacks a name, or some of its {table.width} figures",
                    "The file may be cut short, or mixed with other output; save it again.",
                )
            name = " ".join(words[: -table.width]) + _family(table)
            sweep = "size" if table.metric is THROUGHPUT else "operation"
            for case, figure in zip(table.cases, words[-len(table.cases) :], strict=True):
                yield (name, sweep, case, table.metric), figure


def _trailing_figures(words: list[str]) -> int:
    """How many words at the end are figures; none unless the line is a row of a table."""
    count = next(
        (n for n, word in enumerate(words[::-1]) if not _FIGURE.fullmatch(word)), len(words)
    )
    is_row = count and not words[0].startswith("Doing") and not any(":" in word for word in words)
    return count if is_row and any("." in word for word in words[-count:]) else 0


def _family(table: SpeedTable) -> str:
    """RSA generates keys in both of the tables that have `keygen`, so their names must differ."""
    if "keygen" not in table.cases:
        return ""
    return " (KEM)" if "encaps" in table.cases else " (signature)"


IMPORTER = Importer(
    "openssl-speed",
    "`openssl speed` runs in one process, and states only a mean rate, by default over CPU time.",
    detect,
    read,
)
