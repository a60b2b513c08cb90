"""The host's virtual environments. One never changes once it is ready."""

from __future__ import annotations

import errno
import hashlib
import json
import os
import platform
import shutil
import struct
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from contextlib import suppress
from importlib import metadata, util
from pathlib import Path
from typing import Any

from benchctl_worker.abandoned import owner_tag
from benchctl_worker.agent import files, processes, server

# A 32-bit system on a 64-bit kernel, as is common on a Pi, reports the kernel's processor.
_NARROW = {"aarch64": "armv7l", "armv8l": "armv7l", "x86_64": "i686"}


def interpreter() -> dict[str, Any]:
    """What decides which wheels fit, and what environment markers see."""
    machine = platform.machine()
    if sys.platform == "linux" and struct.calcsize("P") == 4:
        machine = _NARROW.get(machine, machine)
    glibc = None
    if sys.platform != "win32":
        with suppress(OSError, ValueError):
            glibc = (os.confstr("CS_GNU_LIBC_VERSION") or "").partition(" ")[2] or None
    version = "{}.{}.{}".format(*sys.version_info)
    return {
        "python": sys.executable,
        "platform": sysconfig.get_platform(),
        "glibc": glibc,
        "macos": platform.mac_ver()[0] or None,
        "free_threaded": bool(sysconfig.get_config_var("Py_GIL_DISABLED")),
        "has_pip": util.find_spec("pip") is not None,
        "markers": {
            "implementation_name": sys.implementation.name,
            "implementation_version": "{}.{}.{}".format(*sys.implementation.version),
            "os_name": os.name,
            "platform_machine": machine,
            "platform_python_implementation": platform.python_implementation(),
            "platform_release": platform.release(),
            "platform_system": platform.system(),
            "platform_version": platform.version(),
            "python_full_version": version,
            "python_version": version.rpartition(".")[0],
            "sys_platform": sys.platform,
        },
    }


def survey(names: list[str]) -> list[dict[str, Any]]:
    """The host's own Python, then its venvs, newest first, with their versions of these."""
    found = [{"python": sys.executable, "requested": [], "versions": _versions(names, [])}]
    for ready in sorted(_home().glob(f"*/{files.VENV_READY}"), key=os.path.getmtime, reverse=True):
        with suppress(OSError, ValueError):
            versions = _versions(names, [str(_site_packages(ready.parent))])
            requested = json.loads(ready.read_text())
            python = _python(ready.parent)
            found.append({"python": python, "requested": requested, "versions": versions})
    return found


def create() -> str:
    """A venv that sees the host's own packages, such as a Pi's GPIO modules. Needs no pip."""
    if util.find_spec("venv") is None:
        raise server.Refusal("its Python has no venv module (on Debian: apt install python3-venv)")
    import venv

    folder = Path(tempfile.mkdtemp(prefix=f"{owner_tag()}-", dir=_home()))
    server.at_end.append(lambda: discard(str(folder)))
    venv.create(folder, system_site_packages=True, symlinks=os.name != "nt")
    if sys.prefix != sys.base_prefix:
        outer = sysconfig.get_path("purelib")
        (_site_packages(folder) / "outer.pth").write_text(
            f"import site; site.addsitedir({outer!r})"
        )
    return str(folder)


def pip_install(folder: str, requirements: list[str], dependencies: bool) -> str | None:
    """Installs from the host's own package index. Returns pip's output if that fails."""
    argv = [_python(Path(folder)), "-I", "-m", "pip", "install", "--no-input", "--no-compile"]
    argv += ["--disable-pip-version-check", "--prefer-binary", "--retries=0", "--timeout=8"]
    process = processes.start(
        [*argv, *([] if dependencies else ["--no-deps"]), "--", *requirements],
        env={**os.environ, "PIP_USER": "0"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    output = process.communicate()[0].decode(errors="replace")[-4000:]
    if processes.finish(process) == 0:
        return None
    for code in (errno.ENOSPC, errno.EDQUOT):
        if os.strerror(code) in output:
            raise OSError(code, os.strerror(code))
    return output


def unpack_wheel(folder: str, digest: str) -> None:
    """Installs a wheel that the controller sent, without console scripts."""
    site = _site_packages(Path(folder))
    places = {"purelib": site, "platlib": site, "scripts": Path(_python(Path(folder))).parent}
    with zipfile.ZipFile(files.area("contents") / digest) as wheel:
        for member in wheel.infolist():
            parts, place = member.filename.split("/"), site
            if parts[0].endswith(".data") and len(parts) > 2:
                place, member.filename = places.get(parts[1], Path(folder)), "/".join(parts[2:])
            if member.filename and not member.is_dir():
                path = wheel.extract(member, place)
                if member.external_attr >> 16 & 0o100:
                    os.chmod(path, 0o755)


def finish(folder: str, requested: list[str]) -> str:
    Path(folder, files.VENV_READY).write_text(json.dumps(requested))
    return _python(Path(folder))


def use(python: str) -> None:
    """Keeps the venv of this Python from being pruned."""
    folder = Path(python).parent.parent
    if folder.parent == _home():
        os.utime(folder)


def discard(folder: str) -> None:
    if not Path(folder, files.VENV_READY).exists():
        shutil.rmtree(folder, ignore_errors=True)


def forget_all() -> None:
    shutil.rmtree(_home())


def _home() -> Path:
    identity = f"{sys.executable} {sys.version} {platform.machine()} {platform.libc_ver()}"
    folder = files.area("venvs") / hashlib.sha256(identity.encode()).hexdigest()[:12]
    folder.mkdir(exist_ok=True)
    return folder


def _python(folder: Path) -> str:
    return str(folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def _site_packages(folder: Path) -> Path:
    scheme = "nt" if os.name == "nt" else "posix_prefix"
    return Path(sysconfig.get_path("purelib", scheme, {"base": str(folder)}))


def _versions(names: list[str], first: list[str]) -> dict[str, str]:
    versions = {}
    for name in names:
        for distribution in metadata.distributions(name=name, path=[*first, *sys.path]):
            versions[name] = distribution.version
            break
    return versions
