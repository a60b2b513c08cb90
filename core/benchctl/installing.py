"""Install commands that work as they are printed, wherever benchctl was installed from."""

import os
import shlex
import shutil
import subprocess
import sys


def quote(*words: str) -> str:
    if os.name != "nt":
        return shlex.join(words)
    return " ".join(f'"{w}"' if set(w) & set("<>") else subprocess.list2cmdline([w]) for w in words)


def python() -> str:
    """The shortest command for the Python that has benchctl."""
    found = shutil.which("python")
    is_ours = found and os.path.dirname(found) == os.path.dirname(sys.executable)
    return "python" if is_ours else quote(sys.executable)


def pip_install(*arguments: str) -> str:
    return f"{python()} -m pip install {quote(*arguments)}"


def missing_extra(extra: str) -> str | None:
    """The command that installs what an extra of benchctl lacks here, or None if nothing.

    It names the packages themselves: `benchctl[extra]` would be looked for on PyPI.
    """
    from importlib import metadata

    from packaging.requirements import Requirement

    lacking = [
        f"{needed.name}{needed.specifier}"
        for needed in map(Requirement, metadata.requires("benchctl") or ())
        if needed.marker
        and needed.marker.evaluate({"extra": extra})
        and not needed.marker.evaluate({"extra": ""})
        and not list(metadata.distributions(name=needed.name))
    ]
    return pip_install(*lacking) if lacking else None
