"""Opens a file to import: its size limit, its compression, its text and its JSON."""

import gzip
import io
import json
import re
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import click

from benchctl.api.importer import ImportOptions, InputFile
from benchctl.errors import UsageError
from benchctl.importing.limits import MAX_BYTES, too_large
from benchctl.importing.workbook import sheet_as_csv
from benchctl_spec.source import decode

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def open_input(path: Path, options: ImportOptions) -> InputFile:
    data = _bytes(path)
    if data.startswith(_ZIP):
        sheet, text = sheet_as_csv(data, options)
        return InputFile(path, text, None, options, sheet, _open_other)
    text = _text(data)
    return InputFile(path, text, _json(text), options, None, _open_other)


def _open_other(path: Path) -> InputFile:
    try:
        return _parsed_once(path, _bytes(path))
    except UsageError as error:
        raise UsageError(f"{path}: {error.message}", error.remedy) from error


@lru_cache(maxsize=1)  # Each of a folder's thousands of files may ask for one large index.
def _parsed_once(path: Path, data: bytes) -> InputFile:
    text = _text(data)
    return InputFile(path, text, _json(text))


def _bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if data.startswith(b"\x1f\x8b") and len(data) <= MAX_BYTES:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UsageError(f"cannot decompress it: {error}", "Copy the file again.") from error
    except OSError as error:
        raise UsageError(f"cannot read it: {error.strerror}", "Check the path.") from error
    if len(data) > MAX_BYTES:
        raise too_large()
    return data


def _text(data: bytes) -> str:
    if data.startswith(_OLD_OFFICE):
        raise UsageError(
            "this is an old or encrypted workbook",
            "Save the sheet as CSV, or as .xlsx without a password.",
        )
    try:
        text = click.unstyle(decode(data))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UsageError("this is not a text file", "Save it as CSV or JSON, in UTF-8.")
    if not text.strip():
        raise UsageError("the file is empty", "Check that the tool that wrote it finished.")
    return text


def _json(text: str) -> Any:
    # A table's title may start with a bracket too.
    if not re.match(r'\s*(\{\s*("|\}|$)|\[\s*[\[\]{"])', text):
        return None
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if (error.msg, error.lineno) == ("Extra data", 2) and text[error.pos] == "{":
            return None  # A document on each line is another format, which a plugin may know.
        raise UsageError(
            f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})",
            "The file may be cut short, or mixed with other output; export it again.",
        ) from error
    except (RecursionError, ValueError) as error:
        raise UsageError(
            "its JSON is too deep or its numbers too long", "Check the file."
        ) from error
