"""Loads pylsl so that it sends nothing to any host but the named peers, unless asked to."""

from __future__ import annotations

import configparser
import io
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from glob import escape, glob
from importlib.util import find_spec
from typing import Any

from benchctl_worker import Failure, Trial

SPARE_REMEDY = (
    "On Linux, pylsl has a liblsl only for x86-64 with glibc 2.35 or later. "
    "Get one with: pip install --no-deps mne-lsl"
)


def load_pylsl(
    trial: Trial,
    peers: Iterable[str],
    session: str,
    tuning: Mapping[str, float] | None = None,
    multicast: bool = False,
) -> Any:
    """Honours the parameters `liblsl` and `liblsl_config`, where the scenario has them."""
    wanted, own_config = (trial.params.get(name) for name in ("liblsl", "liblsl_config"))
    if wanted:
        wanted = os.environ["PYLSL_LIB"] = trial.path(wanted)
    else:
        os.environ.update(spare_liblsl())
    chosen = os.environ.get("PYLSL_LIB")
    if chosen and not os.path.isfile(chosen):  # pylsl would quietly load its own instead
        raise Failure(f"there is no liblsl at {chosen}", "Correct `liblsl`, or PYLSL_LIB.")
    own_config = trial.path(own_config) if own_config else None
    text = config_text(peers, session, own_config, tuning, multicast)
    with tempfile.TemporaryDirectory() as folder:
        path = os.environ["LSLAPICFG"] = os.path.join(folder, "lsl_api.cfg")
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
        pylsl = _import(chosen)
        pylsl.protocol_version()  # liblsl reads its config at first use: make that now
    loaded = pylsl.lib.lib._name
    if chosen and os.path.realpath(loaded) != os.path.realpath(chosen):
        raise Failure(f"pylsl loaded {loaded} instead of {chosen}", "Check that it is a liblsl.")
    version = pylsl.library_version()
    trial.library("liblsl", f"{version // 100}.{version % 100}")
    trial.note(f"{trial.role}_liblsl", {"file": loaded, "build": pylsl.library_info()})
    return pylsl


def config_text(
    peers: Iterable[str],
    session: str,
    own_config: str | None = None,
    tuning: Mapping[str, float] | None = None,
    multicast: bool = False,
) -> str:
    """Always generated: a file that liblsl cannot parse makes it fall back to multicast."""
    config = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";",))
    config.optionxform = str  # type: ignore[assignment,method-assign]
    config.read_dict({"tuning": {"OutletBufferReserveMs": 100, "InletBufferReserveMs": 100}})
    if own_config:
        try:
            with open(own_config, encoding="utf-8-sig") as file:
                config.read_file(file)
        except (OSError, ValueError, configparser.Error) as error:
            raise Failure(
                f"cannot read {own_config}: {error}", "Correct `liblsl_config`."
            ) from None
    for section in ("ports", "multicast", "lab", "log"):
        config.remove_section(section)
    config.read_dict(
        {
            "ports": {"IPv6": "disable"},
            "multicast": {"ResolveScope": "link" if multicast else "machine"},
            "lab": {"KnownPeers": "{" + ", ".join(peers) + "}", "SessionID": session},
            "log": {"level": -2},
            "tuning": tuning or {},
        }
    )
    for section in config.sections():
        for key, value in list(config[section].items()):
            if not value:
                config.remove_option(section, key)
            elif not re.fullmatch(r"[\w.-]+", key) or re.search(r"[\n;]", value):
                raise Failure(f"liblsl could not parse the setting {key}", "Put it on one line.")
    text = io.StringIO()
    config.write(text)
    return text.getvalue()


def spare_liblsl() -> dict[str, str]:
    """The variable that points pylsl to mne-lsl's liblsl, where it has none of its own."""
    if "PYLSL_LIB" in os.environ or _libraries_in("pylsl"):
        return {}
    spares = _libraries_in("mne_lsl", "lsl")
    return {"PYLSL_LIB": spares[0]} if spares else {}


def _libraries_in(package: str, *inner: str) -> list[str]:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        return []
    return sorted(glob(os.path.join(escape(os.path.dirname(spec.origin)), *inner, "lib", "*lsl*")))


def _import(chosen: str | None) -> Any:
    try:
        import pylsl
    except (RuntimeError, OSError, AttributeError) as error:
        cause = str(error.__cause__ or error.__context__ or error).splitlines()[0]
        remedy = "`liblsl` can name a build for that machine; conda-forge has one."
        if not chosen and sys.platform == "linux":
            remedy += f" {SPARE_REMEDY}"
        raise Failure(f"pylsl cannot load {chosen or 'liblsl'}: {cause}", remedy) from error
    return pylsl
