import pytest

from benchctl_plugins.shared.pqc.measure import locate
from benchctl_plugins.shared.pqc.measure.backends import Backend
from tests.support import unavailable


@pytest.fixture
def liboqs():
    try:
        return locate.load()[0]
    except locate.Unusable as problem:
        unavailable(f"needs liboqs (benchctl setup liboqs): {problem.message}")


@pytest.fixture(params=["cryptography", "liboqs"])
def backend(request):
    if request.param == "liboqs":
        request.getfixturevalue("liboqs")
    return Backend(request.param)


@pytest.fixture
def no_liboqs(monkeypatch, tmp_path):
    """Hides liboqs from the processes that a test starts."""
    monkeypatch.setenv("OQS_INSTALL_PATH", str(tmp_path / "nowhere"))
