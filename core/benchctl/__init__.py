"""The public API, for plugins, reports, the TUI and notebooks.

`__init__.pyi` lists its names. They load on first use, because every command imports this module.
"""

import os
from functools import cache
from importlib import import_module


@cache
def _homes() -> dict[str, str]:
    with open(os.path.join(os.path.dirname(__file__), "__init__.pyi"), encoding="utf-8") as stub:
        imports = [line.split() for line in stub if line.startswith("from ")]
    return {words[3]: words[1] for words in imports}


def __getattr__(name: str) -> object:
    if name == "__all__":
        return sorted(_homes())
    if name not in _homes():
        raise AttributeError(f"module 'benchctl' has no attribute '{name}'")
    value = globals()[name] = getattr(import_module(_homes()[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted(_homes())
