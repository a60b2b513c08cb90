"""A table of items that sorts, filters, fits its width, and stays quick however long it is."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from rich.text import Text
from textual import on
from textual.binding import Binding
from textual.coordinate import Coordinate
from textual.message import Message
from textual.widgets import DataTable, Input

from benchctl import one_line
from benchctl_tui.text import plain

#: Rows are added this many at a time, as the user comes near the last.
BATCH = 100
NARROWEST = 8

T = TypeVar("T")


@dataclass(frozen=True)
class Column(Generic[T]):
    """How an `ItemTable` shows and sorts one aspect of its items."""

    title: str
    cell: Callable[[T], str | Text]
    #: What to sort by, if not the text. Items for which it is None come last.
    order: Callable[[T], Any] | None = None
    #: Where room is short: first `optional` columns go, then `brief` replaces `cell`, then
    #: `elastic` columns are cut, and last the others go, but for those with a `width`.
    optional: bool = False
    brief: Callable[[T], str | Text] | None = None
    elastic: bool = False
    #: In place of what the first items need, for a cell that must be whole in every row.
    width: int = 0
    #: It is cut less than other elastic columns, and takes what it can use of the room left.
    fills: bool = False
    #: It goes only after all others that can.
    goes_last: bool = False


class ItemTable(DataTable[Text], Generic[T]):
    """A table with a row for each item, whose cursor follows its item."""

    BINDINGS = [
        Binding("s", "next_order", "Sort", tooltip="Sort by the next column"),
        Binding("S", "reverse", "Reverse the order", show=False),
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
        Binding("home", "scroll_top", show=False),
        Binding("end", "scroll_bottom", show=False),
    ]

    class Moved(Message):
        """The cursor is on another item, or its item has changed."""

    class Scrolled(Message):
        """Other items are in view."""

    def __init__(
        self,
        layout: Sequence[Column[T]],
        identify: Callable[[T], Hashable],
        words: Callable[[T], str],
        lines: int = 1,
    ) -> None:
        """`words` is the text of an item in which a search looks. A row has so many `lines`."""
        super().__init__(cursor_type="row", cursor_foreground_priority="renderable")
        self.plan = list(layout)
        self.items: Sequence[T] = ()
        #: Those that match the search, in order.
        self.shown: list[T] = []
        self._identify, self._words, self._lines = identify, words, lines
        self._search: list[str] = []
        self._order: Column[T] | None = None
        self._descending = False
        self._fitted: list[tuple[Column[T], Callable[[T], str | Text], int]] = []
        self._fitted_to = 0

    @property
    def current(self) -> T | None:
        return self.shown[self.cursor_row] if 0 <= self.cursor_row < len(self.shown) else None

    @property
    def in_view(self) -> list[T]:
        return [self.shown[at] for at in self._rows_in_view()]

    def _rows_in_view(self) -> range:
        top, height = int(self.scroll_y), self.size.height or self.app.size.height
        return range(top // self._lines, min(self.row_count, (top + height) // self._lines + 1))

    def redraw(self) -> None:
        """Asks again for the cells in view."""
        for row in self._rows_in_view():
            for column, cell in enumerate(self._cells(self.shown[row])):
                self.update_cell_at(Coordinate(row, column), cell)

    def lay_out(self, layout: Iterable[Column[T]]) -> None:
        """Gives the next `show` other columns, and no order but the items' own."""
        self.plan, self._order, self._descending = list(layout), None, False

    def show(self, items: Sequence[T], cursor: T | None = None) -> None:
        """By default, the cursor stays on its item."""
        self.items = items
        self._arrange(self.current if cursor is None else cursor)

    def search(self, text: str) -> None:
        self._search = text.casefold().split()
        self._arrange(None)

    def action_next_order(self) -> None:
        cycle = [None, *(column for column, _, _ in self._fitted if column.title), None]
        self._order = cycle[cycle.index(self._order) + 1] if self._order in cycle else None
        self._descending = False
        self._arrange(None)

    def action_reverse(self) -> None:
        self._descending = not self._descending
        self._arrange(None)

    def action_scroll_bottom(self) -> None:
        """Goes as far as one more batch; reversing the order is the way to the very end."""
        self._extend(self.row_count + BATCH)
        super().action_scroll_bottom()

    def on_resize(self) -> None:
        if self.size.width != self._fitted_to:
            self._arrange(self.current)

    @on(DataTable.HeaderSelected)
    def _sort_by_header(self, event: DataTable.HeaderSelected) -> None:
        column = self._fitted[event.column_index][0]
        self._descending = column is self._order and not self._descending
        self._order = column
        self._arrange(None)

    @on(DataTable.RowHighlighted)
    def _follow_cursor(self) -> None:
        self._extend(self.cursor_row + BATCH // 2)
        self.post_message(self.Moved())

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._extend((int(new_value) + self.size.height) // self._lines + BATCH // 4)
        self.post_message(self.Scrolled())

    def _arrange(self, keep: T | None) -> None:
        shown = list(self.items)
        for word in self._search:
            shown = [item for item in shown if word in self._words(item).casefold()]
        if column := self._order:
            cell = column.cell
            rank = column.order or (lambda item: str(cell(item)).casefold())
            ranked = [item for item in shown if rank(item) is not None]
            rest = [item for item in shown if rank(item) is None]
            shown = sorted(ranked, key=rank, reverse=self._descending) + rest
        elif self._descending:
            shown.reverse()
        self.shown = shown
        wanted = None if keep is None else self._identify(keep)
        at = next((n for n, item in enumerate(shown) if self._identify(item) == wanted), 0)
        scrolled = self.scroll_y if keep is not None else 0
        self._fitted = []  # clearing scrolls, which would add rows
        self.clear(columns=True)
        self._fit(shown[: at + BATCH])
        arrow = "▼" if self._descending else "▲"
        for column, _, width in self._fitted:
            title = column.title + arrow if column is self._order else column.title
            self.add_column(_cut(title, width), width=width)
        self._extend(at + 1)
        self.scroll_to(y=scrolled, animate=False)
        self.move_cursor(row=at)
        self.post_message(self.Moved())

    def _extend(self, rows: int) -> None:
        if self.row_count < min(rows, len(self.shown)) and self._fitted:
            for item in self.shown[self.row_count : rows + BATCH]:
                self.add_row(*self._cells(item), height=self._lines)

    def _cells(self, item: T) -> list[Text]:
        return [self._wrapped(_text(cell(item)), width) for _, cell, width in self._fitted]

    def _wrapped(self, text: Text, width: int) -> Text:
        if self._lines == 1 or text.cell_len <= width or "\n" in text.plain:
            return Text("\n").join(_cut(line, width) for line in text.split())
        lines = list(text.wrap(self.app.console, width))
        for line in lines:
            line.rstrip()
        whole, rest = lines[: self._lines - 1], lines[self._lines - 1 :]
        return Text("\n").join([*whole, _cut(Text(" ").join(rest), width)])

    def _fit(self, sample: Sequence[T]) -> None:
        def measure(column: Column[T], cell: Callable[[T], str | Text]) -> int:
            lengths = (_text(cell(item)).cell_len for item in sample)
            widest = column.width or max(lengths, default=0)
            return widest and max(widest, len(column.title) + (column is self._order))

        def excess() -> int:
            return sum(width + 2 for width in widths.values()) - room

        self._fitted_to = self.size.width
        room = (self.size.width or self.app.size.width) - 1  # the scrollbar
        cells = {column: column.cell for column in self.plan}
        widths = {column: n for column in self.plan if (n := measure(column, column.cell))}
        wanted = dict(widths)
        for column in reversed(list(widths)):
            if column.optional and excess() > 0:
                del widths[column]
        for column in list(widths):
            if column.brief and excess() > 0:
                cells[column], widths[column] = column.brief, measure(column, column.brief)
        while excess() > 0 and (long := [c for c in widths if c.elastic and widths[c] > NARROWEST]):
            widths[max(long, key=lambda column: widths[column] / (3 if column.fills else 1))] -= 1
        for column in sorted(widths, key=lambda column: not column.goes_last)[::-1]:
            if excess() > 0 and not (column.elastic or column.width):
                del widths[column]
        for column in (column for column in widths if column.fills):
            most = room if column.width else wanted[column]
            widths[column] = min(widths[column] - min(0, excess()), most)
        self._fitted = [(column, cells[column], width) for column, width in widths.items()]


class Search(Input):
    """Filters the table of its page as the user types."""

    BINDINGS = [
        Binding("escape", "leave(True)", "Clear"),
        Binding("enter,down", "leave(False)", "Done"),
    ]

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=f"/ {placeholder}", id="search", compact=True)
        self.cursor_blink = False

    def on_input_changed(self) -> None:
        self.set_class(bool(self.value), "in-use")
        self.screen.query_one(ItemTable).search(self.value)

    def action_leave(self, clear: bool) -> None:
        if clear:
            self.clear()
        self.screen.query_one(ItemTable).focus()


def _text(cell: str | Text) -> Text:
    return cell if isinstance(cell, Text) else plain(one_line(cell))


def _cut(cell: str | Text, width: int) -> Text:
    text = _text(cell)
    text.truncate(width, overflow="ellipsis")
    return text
