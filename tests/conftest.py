import os
import signal

import pytest
from hypothesis import settings

# Tests start hundreds of interpreters, which would each compile all that they import.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Started in the background of a shell, this process and its children would ignore Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_store(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("BENCHCTL_STORE", str(tmp_path / "store"))
    # Tests run side by side, and each is to have the machine to itself.
    monkeypatch.setenv("BENCHCTL_MEASURING", str(tmp_path_factory.mktemp("measuring")))
