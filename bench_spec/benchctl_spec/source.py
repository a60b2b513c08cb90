"""A spec's bytes to text, whichever editor saved them."""

import re
from dataclasses import dataclass
from pathlib import Path

from benchctl_spec.errors import SpecError, SpecProblem

MAX_BYTES = 1_000_000

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_ODD_SPACE = "[\u00a0\u2007\u2009\u202f\u3000]"
_BEFORE_VALUE = r"(?:^|(?<=[\[{,])|(?<=[:,-]\s)|(?<=\s\s))"
_AFTER_VALUE = r"(?=[^\S\n]*(?:$|[,:\]}#]))"
_TYPOGRAPHY = (
    rf"""{_BEFORE_VALUE}(?:(?P<kept>"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
    rf"""|[“„](?P<double>[^“”„"\n]*)[”“]{_AFTER_VALUE}"""
    rf"""|‘(?P<single>[^‘'\n]*?)’{_AFTER_VALUE})|{_ODD_SPACE}"""
)


@dataclass(frozen=True, eq=False)
class Source:
    """The text of a spec or of a `--set`, and the name that errors give it."""

    name: str
    text: str

    def problem_at(self, index: int, message: str) -> SpecProblem:
        index = min(index, len(self.text.rstrip("\n")))
        start = self.text.rfind("\n", 0, index) + 1
        end = self.text.find("\n", index)
        line = self.text[start : end if end >= 0 else None]
        number = self.text.count("\n", 0, start) + 1
        return SpecProblem(self.name, number, index - start + 1, message, line)

    def error_at(self, index: int, message: str) -> SpecError:
        """For a fault after which nothing more can be read."""
        return SpecError([self.problem_at(index, message)])


def read_source(path: Path) -> Source:
    def refuse(message: str) -> SpecError:
        return SpecError([SpecProblem(str(path), 0, 0, message)])

    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise refuse("no such file; `benchctl list specs` shows the specs at hand") from None
    except OSError as error:
        raise refuse(f"cannot read this spec: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise refuse("a spec may be at most 1 MB; keep data in files that the spec names")
    try:
        text = decode(data)
    except UnicodeDecodeError:
        raise refuse("this is not a text file; save the spec as UTF-8") from None
    return Source(str(path), text)


def decode(data: bytes) -> str:
    """Text with plain line ends and no BOM. Raises UnicodeDecodeError."""
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    # It names none where there are control characters, which the caller's error can point at.
    text = data.decode(found["encoding"] or "utf-8").lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def plain_typography(text: str) -> str:
    """Undoes no-break spaces and curly quotes, outside real quotes. No character moves."""

    def replace(match: re.Match[str]) -> str:
        if match["kept"]:
            return match["kept"]
        if match["double"] is not None:
            # Single quotes, where possible, leave the backslashes of a Windows path alone.
            quote = '"' if "'" in match["double"] else "'"
            return quote + match["double"] + quote
        return " " if match["single"] is None else f"'{match['single']}'"

    return text if text.isascii() else re.sub(_TYPOGRAPHY, replace, text, flags=re.MULTILINE)
