"""The user's editor."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from benchctl import UsageError

TAKE_A_LINE = {"vi", "vim", "nvim", "nano", "pico", "emacs", "emacsclient", "micro", "kak", "joe"}
REMEDY = "Set EDITOR to a program on your PATH, and start benchctl again."


def editor_command(path: Path, line: int | None) -> list[str]:
    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    chosen = chosen or next(filter(shutil.which, ("nano", "vi", "notepad")), "")
    try:
        words = [word.strip('"') for word in shlex.split(chosen, posix=os.name != "nt")]
    except ValueError as error:
        raise UsageError(f"cannot read the editor's command {chosen}: {error}", REMEDY) from error
    program = shutil.which(words[0]) if words else None
    if program is None:
        raise UsageError(f"there is no editor {chosen}".strip(), REMEDY)
    jump = [f"+{line}"] if line and Path(program).stem in TAKE_A_LINE else []
    return [program, *words[1:], *jump, str(path.absolute())]


def run_editor(command: list[str]) -> str | None:
    """Returns what went wrong, if anything. To raise would leave the app suspended."""
    try:
        code = subprocess.call(command)
    except OSError as error:
        return f"{command[0]} did not start: {error.strerror}"
    except KeyboardInterrupt:
        return None
    return f"{command[0]} ended with exit code {code}" if code else None
