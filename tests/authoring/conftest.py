import pytest

from tests.authoring.installs import Venv, uv
from tests.support import need_program


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """The sdist, and the wheel built from it."""
    need_program("bash")
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", folder)
    return folder


@pytest.fixture(scope="session")
def wheel(dist):
    [path] = dist.glob("*.whl")
    return path


@pytest.fixture(scope="session")
def venv(wheel, tmp_path_factory):
    venv = Venv(tmp_path_factory.mktemp("wheel"))
    venv.install(wheel, "pytest")
    return venv
