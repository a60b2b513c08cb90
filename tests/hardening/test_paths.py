import os
import shutil
import sys
from urllib.parse import unquote

import pytest

from tests.support import ROOT, benchctl, benchctl_json
from tests.toy import toy_spec


def test_paths_with_spaces_accents_and_signs(tmp_path):
    folder = tmp_path / "Zoë's données [v2] #1 100% 測定"
    folder.mkdir()
    options = {
        "cwd": folder,
        "env": os.environ | {"LC_ALL": "C", "BENCHCTL_STORE": "mes résultats"},
    }
    spec = toy_spec(
        folder, {"arms": {"été": {"value": 1}, "à b": {"value": 2}}}, name="mon essai é"
    )
    assert benchctl_json("run", spec.name, **options)["status"] == "complete"
    shutil.copy(ROOT / "fuzz/seeds/wide.csv", folder / "relevé 1.csv")
    benchctl("import", "relevé 1.csv", **options)
    names = {series["name"] for series in benchctl_json("history", **options)["series"]}
    assert names == {"mon essai é", "relevé 1"}
    assert (folder / "mes résultats/index.sqlite").stat().st_size

    benchctl("report", "latest~1", "-o", "à lire/mon résumé.md", **options)
    text = (folder / "à lire/mon résumé.md").read_text(encoding="utf-8")
    plots = [line.rpartition("](")[2][:-1] for line in text.splitlines() if line.startswith("![")]
    assert "été" in text and plots
    assert all((folder / "à lire" / unquote(plot)).is_file() for plot in plots)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, names are always Unicode")
def test_a_folder_whose_name_is_not_utf8(tmp_path):
    folder = tmp_path / os.fsdecode(b"donn\xe9es")
    folder.mkdir()
    said = benchctl("run", toy_spec(folder), expect=2).stderr
    assert "donn" in said and "UTF-8" in said
    table = shutil.copy(ROOT / "fuzz/seeds/wide.csv", folder / os.fsdecode(b"relev\xe9.csv"))
    assert benchctl_json("import", table, "--store", folder / "store")["name"] == "relev?"
