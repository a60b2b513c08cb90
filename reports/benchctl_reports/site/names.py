"""Names that asv, addresses and any file system take as they are."""

import re
from collections.abc import Hashable

LONGEST = 48


class Names:
    """Gives each text a likeness of its own. One that is taken gets a number."""

    def __init__(self, *reserved: str) -> None:
        self._given: dict[Hashable, str] = {}
        self._taken = set(reserved)

    def __call__(self, text: str, key: Hashable = None) -> str:
        """Texts that are equal, but have different keys, get different names."""
        if (text, key) not in self._given:
            name = likeness = re.sub(r"[^A-Za-z0-9_]+", "-", text)[:LONGEST].strip("-") or "x"
            number = 1
            # Some file systems would merge `Size` with `size`.
            while name.lower() in self._taken:
                number += 1
                name = f"{likeness}-{number}"
            self._taken.add(name.lower())
            self._given[text, key] = name
        return self._given[text, key]
