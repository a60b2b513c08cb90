"""From the wheel to a stranger's plugin, in a clean environment outside the checkout."""

import pytest

from tests.authoring.manual import blocks
from tests.support import ROOT


@pytest.fixture(scope="module")
def demo(venv):
    """The folder that a reader has after typing in the whole tutorial."""
    folder = venv.work / "demo"
    for block in blocks(ROOT / "docs" / "plugins.md"):
        if block.language == "sh":
            venv.sh(block.text, cwd=folder if folder.exists() else None)
        elif block.file.endswith(("/scenario.py", "/measure.py")):
            assert (folder / block.file).read_text() == block.text.partition("\n")[2], block.place
        else:
            block.save(folder)
    return folder


def test_the_tutorial(venv, demo):
    runs = venv.json("benchctl list runs", cwd=demo)
    assert [(run["name"], run["status"]) for run in runs[:3]] == [
        ("demo-example", "complete"),
        ("transfer", "complete"),
        ("sorting", "complete"),
    ]
    assert "throughput" in (demo / "transfer.md").read_text()
