"""Reads a spec's `project`."""

from pathlib import Path, PurePosixPath, PureWindowsPath

from benchctl_spec import keys
from benchctl_spec.cases import missing_file
from benchctl_spec.kinds import Flag, QuantityKind, Text
from benchctl_spec.nodes import Node, Scalar, is_null
from benchctl_spec.resolved import Project


def read_project(top: keys.KeyedMap, folder: Path) -> Project | None:
    if "project" not in top.values:
        return None
    section = keys.KeyedMap(top.values["project"], "project", keys.PROJECT, top.problems)
    python_path, files = _texts(section, "python_path"), _texts(section, "files")
    for text, node in python_path.items():
        path = PurePosixPath(text.replace("\\", "/"))
        if path.is_absolute() or PureWindowsPath(text).drive or ".." in path.parts:
            top.problems.add(node, "python_path: name a folder from the repository's root, as src")
    for text, node in files.items():
        if message := missing_file(folder, text):
            top.problems.add(node, message)
    timeout = section.optional("timeout", QuantityKind("s"))
    if timeout is not None and timeout <= 0:
        top.problems.add(section.values["timeout"], "timeout: must be more than 0 s")
    return Project(
        build=section.text("build") or None,
        python_path=[text.replace("\\", "/").removeprefix("{checkout}/") for text in python_path],
        install=section.optional("install", Flag()),
        requirements=list(_texts(section, "requirements")),
        files=list(files),
        timeout=timeout or Project.timeout,
    )


def _texts(section: keys.KeyedMap, key: str) -> dict[str, Node]:
    """A list of texts, or one alone, each with its place."""
    given = section.values.get(key)
    nodes = [given] if isinstance(given, Scalar) and not is_null(given) else section.items(key)
    texts = ((Text().read(node, key, section.problems), node) for node in nodes)
    return {text: node for text, node in texts if text}
