"""Cells, and the numbers in them."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from benchctl import UsageError

_MISSING = {"", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"}
_NUMBER = re.compile(
    r"([+-]?(?:[0-9]{1,3}(?:[ '’][0-9]{3})+(?![0-9])|[0-9]|[.,][0-9])[0-9.,]*(?<![.,]{2})"
    r"(?:[eE][+-]?[0-9]{1,2})?) ?((?:%|[^\W\d_]+(?:/[^\W\d_]+)?|/s)?)"
)
_WITH_MARK = {
    mark: re.compile(
        rf"[+-]?(?:[1-9]\d{{0,2}}(?:\{group}\d{{3}})+|\d*)(?:\{mark}\d*)?(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
#: As East Asian keyboards type them.
_FULL_WIDTH = {ord(sign) + 0xFEE0: sign for sign in "0123456789.+-%()[]"}
MARKS = {"point": ".", "comma": ","}


class ParsedCell(NamedTuple):
    text: str
    line: int
    #: Counted from 0.
    column: int

    @property
    def place(self) -> str:
        letters, rest = "", self.column + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"cell {letters}{self.line} (line {self.line}, column {self.column + 1})"

    @property
    def missing(self) -> bool:
        return self.text.lower() in _MISSING

    @property
    def numeric(self) -> bool:
        return split_number(self.text) is not None

    def error(self, message: str, remedy: str) -> UsageError:
        shown = "".join(c if c.isprintable() else "?" for c in self.text[:60])
        subject = f"'{shown}'" if shown else "this empty cell"
        return UsageError(f"{self.place}: {subject} {message}", remedy)


def tidy(text: str) -> str:
    """Without padding, and without what spreadsheets add to keep a number as text."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\u200b", ""))
        text = text.translate(_FULL_WIDTH)
    text = " ".join(text.split())
    if text.startswith(("'", '="')):
        inner = text.lstrip("'=").strip("'\"")
        return inner if split_number(inner) else text
    return text


@lru_cache(maxsize=2**16)  # Each cell is asked about several times.
def split_number(text: str) -> tuple[str, str] | None:
    """The digits with their marks, and the unit after them."""
    match = _NUMBER.fullmatch(text.replace("−", "-")) if len(text) < 80 else None
    if match is None:
        return None
    return match[1].replace(" ", "").replace("'", "").replace("’", ""), match[2]


def decimal_mark(cells: Iterable[ParsedCell], delimiter: str) -> str:
    """Whether these cells write decimals with a point or a comma. `1,234` alone cannot tell."""
    proof: dict[str, ParsedCell] = {}
    doubtful: dict[str, ParsedCell] = {}
    whole = False
    for cell in cells:
        digits = (split_number(cell.text) or ("",))[0]
        marks = [mark for mark in ".," if mark in digits]
        fitting = [mark for mark in ".," if marks and _WITH_MARK[mark].fullmatch(digits)]
        if len(fitting) == 1:
            proof.setdefault(fitting[0], cell)
        elif fitting:
            doubtful.setdefault(marks[0], cell)
        whole |= bool(digits) and not marks
    if len(proof) == 2:
        first, second = sorted(proof.values(), key=lambda cell: (cell.line, cell.column))
        message = f"and '{first.text}' in {first.place} mark decimals in different ways"
        raise second.error(message, "Write all numbers the same way.")
    if proof:
        return next(iter(proof))
    # A point is a decimal mark, unless the file has a look of the places where it groups digits.
    suspect = delimiter == ";" or (delimiter != "," and whole)
    if cell_in_doubt := doubtful.get(",") or (doubtful.get(".") if suspect else None):
        raise cell_in_doubt.error(
            "is ambiguous, as the mark in it may separate decimals or thousands",
            "Say which mark is the decimal one: --decimal point or --decimal comma.",
        )
    return "."


def ungrouped(text: str, mark: str) -> str:
    """A whole number without its marks between thousands; any other text as it is."""
    group = "[ ,]" if mark == "." else "[ .]"
    is_grouped = re.fullmatch(rf"[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+", text)
    return re.sub(group, "", text) if is_grouped else text


def read_number(cell: ParsedCell, mark: str) -> tuple[Decimal, str]:
    """A cell's number, and the unit written after it."""
    parts = split_number(cell.text)
    if parts is None or not _WITH_MARK[mark].fullmatch(parts[0]):
        name = "point" if mark == "." else "comma"
        raise cell.error(
            f"is not a number with a decimal {name}" if parts else "is not a number",
            "Correct it, or leave the cell empty if nothing was measured.",
        )
    digits = parts[0].replace("," if mark == "." else ".", "").replace(",", ".")
    return Decimal(digits), parts[1]
