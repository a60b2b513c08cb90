"""Writes the package that `benchctl new plugin` starts an author with."""

import re
import shutil
from pathlib import Path
from string import Template

from benchctl.errors import UsageError
from benchctl.plugins.registry import Registry

TEMPLATE = Path(__file__).with_name("template")
#: `benchctl_NAME` is one of benchctl's own packages.
OWN_PACKAGES = {"plugins", "reports", "spec", "tui", "worker"}
#: YAML would not read these as a name.
NULLS = {"null"}


def write_plugin(folder: Path, registry: Registry) -> str:
    """Returns the name of the plugin and of its scenario, which comes from the folder's."""
    name = re.sub(r"^benchctl[-_]", "", folder.name.lower())
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise UsageError(
            f"'{folder.name}' cannot name a plugin",
            "Use ASCII letters, digits, - and _, and start with a letter: my-codec",
        )
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise UsageError(f"{folder} already exists", "Choose another name, or remove it.")
    if name in {*OWN_PACKAGES, *NULLS, *registry.scenarios, *(p.name for p in registry.plugins)}:
        raise UsageError(f"the name '{name}' is taken", f"Choose another, such as my-{name}.")
    package = "benchctl_" + name.replace("-", "_")
    words = {"name": name, "package": package, "distribution": package.replace("_", "-")}
    try:
        for source in TEMPLATE.rglob("*.tmpl"):
            parts = source.relative_to(TEMPLATE).with_suffix("").parts
            path = folder.joinpath(*(package if part == "package" else part for part in parts))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(Template(source.read_text("utf-8")).substitute(words), "utf-8")
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise UsageError(
            f"cannot write {folder}: {error.strerror}", "Choose a place that you can write."
        ) from error
    return name
