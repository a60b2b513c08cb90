"""A column of a table, and the patterns in its cells."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from benchctl_plugins.importers.common import measured_unit
from benchctl_plugins.importers.table import headers
from benchctl_plugins.importers.table.cells import ParsedCell, split_number


@dataclass(frozen=True, eq=False)
class SheetColumn:
    header: ParsedCell
    #: The header without its unit.
    name: str
    unit: str
    #: The name without its statistic.
    subject: str
    statistic: str
    cells: list[ParsedCell]

    def __str__(self) -> str:
        return f"'{self.header.text or self.position}'"

    @property
    def position(self) -> str:
        """How an option names it by its place, as `#3`."""
        return f"#{self.header.column + 1}"

    @cached_property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]

    @cached_property
    def numeric(self) -> bool:
        """Meant to hold numbers, even if each is spoilt, as in `69.68*`."""
        return any(
            cell.numeric or (re.match(r"[^\w]?[0-9]", cell.text) and not headers.is_date(cell.text))
            for cell in self.cells
        )

    @cached_property
    def holds_names(self) -> bool:
        if all(re.fullmatch(r"\d+(\.\d\d?){2,}", text) for text in self.texts):
            return True  # versions
        return 2 * len(self.numbers) <= sum(not cell.missing for cell in self.cells)

    @cached_property
    def constant(self) -> bool:
        return len(set(self.texts)) == 1

    @cached_property
    def dimension(self) -> str:
        """The base unit that the header or the cells state, or nothing."""
        own = Counter(parts[1] for parts in map(split_number, self.texts) if parts)
        symbol = self.unit or headers.unit_alone(max(own, key=own.__getitem__, default=""))
        return measured_unit(symbol)[0] if symbol else ""

    @cached_property
    def kind(self) -> str:
        """What it measures, by its unit or else by its name. Only one kind can be compared."""
        return self.dimension or headers.quantity(self.name)

    @cached_property
    def _digits(self) -> list[str]:
        """Each number with a decimal point. It shows patterns; measurements are read strictly."""
        written = [parts[0] for parts in map(split_number, self.texts) if parts]
        grouped = r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"
        if all(re.fullmatch(grouped, text) for text in written if "," in text):
            plain = [text.replace(",", "") for text in written]
        else:
            plain = [text.replace(".", "").replace(",", ".") for text in written]
        return [text.replace(".", "") if text.count(".") > 1 else text for text in plain]

    @cached_property
    def numbers(self) -> list[float]:
        return [float(text) for text in self._digits]

    @property
    def all_numbers(self) -> bool:
        return len(self.numbers) == len(self.cells)

    @cached_property
    def decimals(self) -> int:
        """The most digits after the mark. pandas writes whole numbers as `100.0`."""
        fractions = (text.removesuffix(".0").partition(".")[2] for text in self._digits)
        return max(map(len, fractions), default=0)

    @cached_property
    def whole(self) -> bool:
        return self.all_numbers and not self.decimals and all(n.is_integer() for n in self.numbers)

    @cached_property
    def typical(self) -> float:
        size = measured_unit(self.unit)[1] if self.unit else 1.0
        return abs(median(self.numbers or [0])) * size

    @cached_property
    def counts_up(self) -> bool:
        """Row by row, from 0 or 1."""
        counted = [[float(start + n) for n in range(len(self.cells))] for start in (0, 1)]
        return self.whole and len(self.cells) > 2 and self.numbers in counted

    @cached_property
    def is_counted(self) -> bool:
        """From 0 or 1 without a gap, in any order and any number of times."""
        levels = set(self.numbers)
        return self.whole and min(levels) in (0, 1) and max(levels) - min(levels) + 1 == len(levels)

    @cached_property
    def is_round(self) -> bool:
        return self.whole and all(map(_is_round, set(self.numbers)))

    @property
    def is_wide(self) -> bool:
        return max(self.numbers) >= 2 * min(self.numbers)

    def looks_swept(self, finest: int) -> bool:
        """Whether its numbers look chosen, beside columns that have up to `finest` decimals."""
        counts = Counter(self.numbers)
        coarse = self.decimals < finest
        if not self.all_numbers or len(counts) < 2 or not (self.whole or coarse):
            return False
        return self._has_chosen_levels(counts, coarse)

    def _has_chosen_levels(self, counts: Counter[float], coarse: bool) -> bool:
        """Round, each as frequent as the next, evenly spaced, or in order over a wide range."""
        levels = list(counts)
        low, high = min(levels), max(levels)
        wide, ordered = self.is_wide, levels in (sorted(levels), sorted(levels, reverse=True))
        alike = len(set(counts.values())) == 1
        balanced = alike and len(levels) < len(self.cells)
        if wide and self.is_round and (ordered or balanced or high >= 4 * low):
            return coarse or high >= 10 or len(levels) > 2
        if len(levels) == 2:
            return coarse and wide and alike
        if balanced:
            return coarse or wide
        return self._steps_evenly(coarse) or (ordered and high >= (2 if coarse else 4) * low)

    def _steps_evenly(self, coarse: bool) -> bool:
        steps = {round(b - a, 9) for a, b in pairwise(self.numbers)}
        return len(steps) == 1 and (coarse or len(self.numbers) > 3)

    def rises(self, within: Sequence["SheetColumn"]) -> int | None:
        """How often it rises among rows alike in these columns; None unless it does as a clock."""
        if not self.all_numbers:
            return None
        last: dict[tuple[str, ...], float] = {}
        count = 0
        for key, number in zip(row_keys(within, len(self.cells)), self.numbers, strict=True):
            if number < last.get(key, number):
                return None
            count += number > last.get(key, number)
            last[key] = number
        # A parameter in order rises too, but stands still in between.
        return count if 2 * count > len(self.cells) - len(last) or not count else None


def row_keys(columns: Sequence[SheetColumn], rows: int) -> list[tuple[str, ...]]:
    """What each row holds in these columns."""
    return list(zip(*(column.texts for column in columns), strict=True)) or [()] * rows


def _is_round(number: float) -> bool:
    whole = abs(int(number))
    return whole.bit_count() <= 1 or (whole % 10 == 0 and len(str(whole).rstrip("0")) <= 2)
