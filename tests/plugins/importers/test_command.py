import pytest

from benchctl import (
    Imported,
    ImportedRow,
    Importer,
    Metric,
    Registry,
    Store,
    hookimpl,
    import_files,
)
from benchctl.plugins.registry import Plugin
from tests.support import benchctl, benchctl_json, row, shared_file

TABLE = "repeat;plain (µs);sealed (µs)\r\n1;10,5;12\r\n2;11;13,5\r\n3;;12\r\n4;10;12,25\r\n"


def test_the_lsl_tables_give_the_published_statistics_and_only_wifi_drifts():
    files = [shared_file(f"imports/lsl-{link}-ms.csv") for link in ("ethernet", "wifi")]
    ethernet, wifi = benchctl_json("import", *files, "--metric", "latency", "--unit", "ms")
    versus = row(ethernet, arm="secure", metric="latency")["versus"]
    assert (versus["baseline"], versus["paired"]) == ("insecure", True)
    assert (versus["t"], versus["p"]) == pytest.approx((0.809, 0.464), abs=5e-4)
    assert versus["difference_interval"] == pytest.approx([-1.99e-3, 3.63e-3], abs=5e-6)
    assert row(wifi, arm="secure")["versus"]["p"] == pytest.approx(0.049, abs=5e-4)
    assert "drift" in {caveat["code"] for caveat in wifi["caveats"]}
    assert "drift" not in {caveat["code"] for caveat in ethernet["caveats"]}


def test_an_import_is_a_run_like_any_other(tmp_path):
    path = tmp_path / "é table.csv"
    path.write_bytes(TABLE.encode("utf-16"))
    result = benchctl_json("import", path, "--name", "seal", "--date", "2025-03-01")
    assert (result["name"], result["date"]) == ("seal", "2025-03-01T00:00:00+00:00")
    assert row(result, arm="plain")["repeats"] == [10.5e-6, 11e-6, None, 10e-6]
    assert row(result, arm="sealed")["versus"]["difference"] == pytest.approx(6.25e-6 / 3)
    # Analysed again from the stored trials, it is the same.
    (Store().open().folder / "result.json").unlink()
    assert benchctl_json("show") == result


def test_one_bad_file_stores_none(tmp_path):
    (tmp_path / "good.csv").write_text(TABLE, encoding="utf-8-sig")
    (tmp_path / "bad.csv").write_text(TABLE.replace("13,5", "oops"), encoding="cp1252")
    done = benchctl("import", "good.csv", "bad.csv", cwd=tmp_path, expect=2)
    assert "bad.csv: cell C3 (line 3, column 3): 'oops' is not a number" in done.stderr
    assert Store().ids() == []


@pytest.mark.parametrize("option", [("--date", "01/02/2024"), ("--unit", "parsec")])
def test_a_bad_option_is_named(option):
    assert option[0] in benchctl("import", "any.csv", *option, expect=2).stderr


def test_a_plugins_importer_comes_before_the_table(tmp_path):
    class Mine:
        @hookimpl
        def benchctl_importers(self):
            rows = [ImportedRow("it", Metric("score", "count", "higher"), [[1], [3]])]
            yield Importer(
                "mine", "", lambda f: f.text.startswith("mine"), lambda f: Imported(rows)
            )

    registry = Registry([*Registry.installed().plugins, Plugin("mine", "test", Mine())])
    (tmp_path / "a.txt").write_text("mine,yours\n5,6\n")
    [result] = import_files([tmp_path / "a.txt"], registry=registry)
    assert (result.source, result.results[0].value) == ("mine", 2)
