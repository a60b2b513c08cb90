"""The code blocks of the manual."""

import re
import textwrap
from typing import NamedTuple

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class Block(NamedTuple):
    place: str
    language: str
    text: str

    @property
    def file(self):
        """The path that a comment on its first line gives it."""
        match = re.match(r"# (\S+\.(?:py|yaml))\n", self.text)
        return match and match[1]

    def save(self, folder):
        path = folder / self.file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text.partition("\n")[2], encoding="utf-8")


def blocks(page):
    text = page.read_text(encoding="utf-8")
    for match in re.finditer(r"^( *)```(\w*)\n(.*?)^\1```$", text, re.M | re.S):
        line = text.count("\n", 0, match.start()) + 1
        yield Block(f"{page.name}:{line}", match[2], textwrap.dedent(match[3]))
