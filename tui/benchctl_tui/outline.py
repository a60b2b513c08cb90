"""A long list seen level by level, such as rows by benchmark and then by case."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
#: The groups that hold an item, the outermost first.
Path = tuple[str, ...]


class Outline(Generic[T]):
    """Where the user is among the groups. A level with one group is passed over."""

    def __init__(self, path_of: Callable[[T], Path], most_flat: int) -> None:
        """Up to `most_flat` items are not grouped."""
        self.items: Sequence[T] = ()
        self._path_of, self._most_flat = path_of, most_flat
        self._trail: list[Path] = []

    @property
    def is_at_top(self) -> bool:
        return not self._trail

    @property
    def within(self) -> list[T]:
        """The items of the group that is open."""
        path = self._trail[-1] if self._trail else ()
        return [item for item in self.items if self._path_of(item)[: len(path)] == path]

    def show(self, items: Sequence[T]) -> None:
        """The open group stays so, if it is still there."""
        self.items = items
        while self._trail and not self.within:
            self._trail.pop()

    def groups(self) -> dict[Path, list[T]]:
        """Those of the next level; none if the items themselves are to be shown."""
        items = self.within
        for depth in range(len(self._path_of(items[0])) if len(items) > self._most_flat else 0):
            groups = defaultdict(list)
            for item in items:
                groups[self._path_of(item)[: depth + 1]].append(item)
            if len(groups) > 1:
                return dict(groups)
        return {}

    def enter(self, path: Path) -> None:
        self._trail.append(path)

    def leave(self) -> Path:
        """Returns the group that was open."""
        return self._trail.pop()
