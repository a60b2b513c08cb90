"""The comment for a pull request."""

import benchctl as api
from tests.core.revisions.projects import Project
from tests.support import benchctl, need_program


def test_any_run_takes_a_few_lines_with_the_worst_change_first(tmp_path, monkeypatch):
    need_program("git")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    project = Project(tmp_path / "project")
    project.commit({f"{n}": 1 for n in range(12)})
    project.write({f"{n}": 0.5 + n / 4 for n in range(12)})
    files = [f"{{checkout}}/{n}" for n in range(13)]
    benchmark = {"name": "@all <b>*", "params": {}, "sweep": {"file": files}, "repeats": 3}
    api.run(project.stated_spec(benchmark), api.Options(against="HEAD", threshold="5%"))
    lines = benchctl("report", "--format", "comment").stdout.splitlines()
    assert len(lines) <= 15 and "not all was measured" in lines[0]
    assert "2 better, 9 worse, 1 same" in lines[1]
    assert "Not measured" in lines[3] and "/11" in lines[4] and "+224.8%" in lines[4]
    assert lines[-1].startswith("<details>") and lines[-1].count("<tr>") == 1 + 24
    assert not any("@all" in line or "<b>" in line for line in lines)
