import sys

import pytest

from benchctl.hosts import bootstrap
from tests.core.hosts import rig


@pytest.fixture(scope="session")
def obedient_package(tmp_path_factory):
    return rig.obedient_package(tmp_path_factory.mktemp("site-packages"))


@pytest.fixture(autouse=True)
def private_host(obedient_package, tmp_path, monkeypatch):
    monkeypatch.setattr(bootstrap, "WORKER_PACKAGE", obedient_package)
    monkeypatch.setenv("BENCHCTL_CACHE", str(tmp_path / "host-cache"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("BENCHCTL_REMOTE_PYTHON", sys._base_executable)
    bootstrap._bundle.cache_clear()
    yield
    bootstrap._bundle.cache_clear()
