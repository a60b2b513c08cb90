import os
import shutil
import subprocess

import pytest

from tests.core.revisions.projects import Project
from tests.support import need_program


@pytest.fixture(scope="session")
def go_cache():
    """The user's own, as compiling the standard library takes long."""
    if shutil.which("go"):
        return subprocess.check_output(["go", "env", "GOCACHE"], text=True).strip()
    return os.devnull


@pytest.fixture
def project(tmp_path, monkeypatch, go_cache):
    need_program("git")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
    monkeypatch.setenv("GOCACHE", go_cache)
    monkeypatch.setenv("UV_OFFLINE", "1")
    # Those of this environment take a second to load, in every worker.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return Project(tmp_path / "my project")
