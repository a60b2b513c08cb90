import pytest

from tests.core.revisions.projects import Project
from tests.support import need_program


@pytest.fixture
def project(tmp_path, monkeypatch):
    need_program("git")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
    monkeypatch.setenv("UV_OFFLINE", "1")
    return Project(tmp_path / "my project")
