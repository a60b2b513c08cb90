"""What turns a bare Python on a host into an agent, and what to say when it does not."""

import base64
import hashlib
import io
import os
import re
import sys
import zipfile
from functools import cache
from pathlib import Path

import benchctl_worker
from benchctl.api.target import Target
from benchctl.errors import BenchctlError, MeasureError
from benchctl.plugins.faults import describe
from benchctl.text import last_lines, printable
from benchctl_spec.nodes import VARIABLE

WORKER_PACKAGE = Path(benchctl_worker.__file__).parent


def launch(target: Target, spares: int = 0, ahead: str = "") -> tuple[list[str], bytes]:
    """The command that starts the agent, and the program to write to its stdin.

    A local agent starts so many `spares`: workers that it has not yet been asked for.
    It also calls the function named `ahead`, so that its later answers come sooner.
    """
    program = (WORKER_PACKAGE / "agent" / "boot.py").read_text(encoding="utf-8")
    if target.is_local:
        python = [sys.executable, "-I", "-S"]
        program += f"\nstart({str(WORKER_PACKAGE.parent)!r}, '', {spares}, {ahead!r})\n"
    else:
        python = [target.python, "-I"]
        program += "\nboot({!r}, {!r})\n".format(*_bundle())
    source = program.encode()
    # No quote, dollar or backslash, so that it means the same to sh, csh and cmd.exe.
    reader = f"import sys; benchctl_agent = exec(sys.stdin.buffer.read({len(source)}))"
    return _command(target, [*python, "-c", reader]), source


def _command(target: Target, argv: list[str]) -> list[str]:
    subject, remedy = f"`command` of the target {target.url}", "That is a fault of its plugin."
    try:
        words: object = target.command(argv)
    except BenchctlError:
        raise
    except Exception as error:
        raise MeasureError(f"{subject} raised {describe(error)}", remedy) from error
    if not (isinstance(words, list | tuple) and all(isinstance(w, str | Path) for w in words)):
        raise MeasureError(f"{subject} must return a list of text, not {words!r:.60}", remedy)
    # Filled in only now that the command is split, so that any value stays one word.
    return [VARIABLE.sub(lambda name: os.environ.get(name[1], ""), str(word)) for word in words]


def disk_full(url: str, detail: str) -> MeasureError:
    return MeasureError(
        f"The disk of {url} is full: {detail}",
        "Free some space there, or set BENCHCTL_CACHE there to a folder on another disk. "
        "benchctl's own files, in ~/.cache/benchctl/host, can be deleted at any time.",
    )


def why_not_started(target: Target, code: int | None, output: str) -> BenchctlError:
    url = target.url
    other_python = "or name another Python in BENCHCTL_REMOTE_PYTHON."
    if refusal := re.search(r"^benchctl-agent ([a-z-]+): (.*)", output, re.MULTILINE):
        reason, detail = refusal[1], printable(refusal[2])
        if reason == "disk-full":
            return disk_full(url, detail)
        if reason == "old-python":
            return MeasureError(
                f"{url} has Python {detail}, and benchctl needs 3.9 or later.",
                f"Install a newer one there, {other_python}",
            )
        return MeasureError(
            f"{url} has no private folder for benchctl's files: {detail}",
            "Set BENCHCTL_CACHE there to a folder that only you can write.",
        )
    missing = "not found|no such file|not recognized|unknown command"
    python = re.escape(target.python)
    if re.search(rf"{python}.*({missing})|({missing}): {python}", last_lines(output, 3), re.I):
        return MeasureError(
            f"{url} has no Python: '{target.python}' was not found there.",
            f"Install Python 3.9 or later there (on Debian: apt install python3), {other_python}",
        )
    if explained := target.explain(code, printable(output)):
        return explained
    ending = "gave no answer" if code is None else f"ended with exit code {code}"
    return MeasureError(
        f"Cannot start on {url}: it {ending}.\n{last_lines(output)}".rstrip(),
        f"Check that '{target.python} --version' can be run through it by hand.",
    )


@cache
def _bundle() -> tuple[str, str]:
    """The worker package's hash, and the package as a zip file in base64."""
    digest, packed = hashlib.sha256(), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in sorted(WORKER_PACKAGE.rglob("*.py")):
            name, source = path.relative_to(WORKER_PACKAGE.parent).as_posix(), path.read_bytes()
            digest.update(f"{name} {len(source)}\n".encode() + source)
            archive.writestr(name, source, zipfile.ZIP_DEFLATED)
    return digest.hexdigest()[:20], base64.b64encode(packed.getvalue()).decode()
