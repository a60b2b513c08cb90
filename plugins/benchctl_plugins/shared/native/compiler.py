"""Compiles C at first use, and keeps the result under a hash of all that went into it."""

from __future__ import annotations

import hashlib
import os
import platform
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from benchctl_worker import Failure, split_words

CHACHA_SOURCES = Path(__file__).parent / "c"


class Compiler:
    """A C compiler that is installed on this machine."""

    def __init__(self, command: str, install: str) -> None:
        self.command = split_words(command)
        if not self.command or shutil.which(self.command[0]) is None:
            raise Failure(f"The C compiler {command!r} was not found.", install)
        self.version = self.run(["--version"]).partition("\n")[0].strip()

    def build(
        self,
        options: Sequence[str],
        ours: Sequence[Path],
        output: Path,
        theirs: Sequence[Path] = (),
    ) -> Path:
        """Compiles and links, and returns a file beside `output`.

        `ours` are all of benchctl's files that go in: sources, headers and a linker script.
        `theirs` are the user's. The folders of all headers are searched.
        """
        inputs = [*ours, *theirs]
        folders = dict.fromkeys(path.parent for path in inputs if path.suffix == ".h")
        options = [*options, *(f"-I{folder}" for folder in folders)]
        scripts = [f"-T{path}" for path in inputs if path.suffix == ".ld"]
        # Libraries are named in the options, and must follow what calls them.
        arguments = [*_compiled(inputs), *scripts, *options]
        # The user's files may include headers from anywhere, and an edit to one must count.
        included = self.run([*options, "-E", *_compiled(theirs)]) if _compiled(theirs) else ""
        identity = [self.command, self.version, arguments, platform.machine(), included]
        if any(argument.endswith("=native") for argument in arguments):
            identity.append(platform.node())  # a home folder may be shared by unlike machines
        digest = hashlib.sha256(repr(identity).encode())
        for path in inputs:
            digest.update(path.read_bytes())
        built = output.with_name(f"{output.stem}-{digest.hexdigest()[:16]}{output.suffix}")
        if not built.exists():
            built.parent.mkdir(parents=True, exist_ok=True)
            partial = built.with_name(f"{os.urandom(4).hex()}-{built.name}")
            self.run([*arguments, "-o", str(partial)])
            if not partial.exists():
                raise Failure(f"{self.command[0]} built nothing.", "Check `compiler` and `flags`.")
            partial.replace(built)
        return built

    def run(self, arguments: Sequence[str]) -> str:
        done = subprocess.run(
            [*self.command, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            said = "\n".join(done.stderr.strip().splitlines()[:12])
            raise Failure(f"{self.command[0]} failed:\n{said}", _remedy(said))
        return done.stdout


def _compiled(files: Sequence[Path]) -> list[str]:
    return [str(path) for path in files if path.suffix not in (".h", ".ld")]


def _remedy(said: str) -> str:
    if re.search(r"\.h(: No such file|' file not found)", said):
        return (
            "List your own headers in `sources`, so that they reach every target. "
            "In QEMU, the C library has only the mem functions of <string.h>."
        )
    return (
        "Check `compiler`, `flags` and any sources of your own. "
        "The compiler must take GCC's options, as Clang does."
    )
