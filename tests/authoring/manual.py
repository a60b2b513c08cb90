"""The code blocks, links and headings of the manual."""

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


def prose(page):
    return re.sub(r"(?ms)^( *)```.*?^\1```$", "", page.read_text(encoding="utf-8"))


def links(page):
    """The file and the anchor, which may be empty, of each link that stays in the project."""
    for address in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        if "://" not in address:
            path, _, anchor = address.partition("#")
            yield (page.parent / path if path else page), anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.+)$", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
