"""Each arm of a Python project must run its own revision, and nothing else may differ."""

import venv

import pytest

import benchctl as api
from tests.core.revisions.projects import codes, python_project, write_wheel
from tests.support import benchctl
from tests.toy import write_spec

BENCH = "import shop\ndef run(): return shop.price()"


def shop(price):
    return {
        "shop/__init__.py": "from .prices import price",
        "shop/prices.py": f"def price(): return {price}",
    }


def against(spec, **options):
    return api.run(spec, api.Options(against="HEAD", **options))


def returned(result):
    assert result.status == "complete", result.problems
    return [notes["result"]["text"] for notes in result.benchmarks[0].cases[0].notes.values()]


@pytest.fixture(params=["installed", "python_path"])
def top(request, project):
    project.commit(shop(1) | (python_project() if request.param == "installed" else {}))
    project.write(shop(2) | {"bench.py": BENCH})
    return {} if request.param == "installed" else {"project": {"python_path": ["."]}}


def test_each_arm_loads_its_own_revision_beside_an_editable_install(project, top, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    [site] = (tmp_path / "env").glob("lib/*/site-packages")
    (site / "shop.pth").write_text(str(project.root))
    (site / "helper.py").write_text("")
    project.write({"bench.py": f"import helper\n{BENCH}"})
    python, env = str(tmp_path / "env/bin/python"), {"PYTHONPATH": "."}
    result = against(project.call_spec("bench.py:run", top, python=python, env=env))
    assert returned(result) == ["1", "2"]
    assert result.benchmarks[0].cases[0].proven == ["shop"]
    [changed] = [caveat for caveat in result.caveats if caveat.code == "result-changed"]
    assert "returns 2, and base returns 1" in changed.message
    assert "load shop from its own revision" in benchctl("show").stdout


MEETING = """
import os, pathlib, time
here = pathlib.Path({folder!r}, os.environ["PYTHONHASHSEED"])
here.mkdir(exist_ok=True)
(here / "{name}").touch()
for _ in range(2000):
    if len(list(here.iterdir())) == 2:
        break
    time.sleep(0.01)
else:
    raise TimeoutError("the other revision was not being imported")
def price(): return 1
"""


def test_revisions_import_their_library_at_once(project, tmp_path):
    project.commit({"shop/__init__.py": MEETING.format(folder=str(tmp_path), name="old")})
    project.commit(python_project())
    project.write({"shop/__init__.py": MEETING.format(folder=str(tmp_path), name="new")})
    assert returned(against(project.call_spec("shop:price"))) == ["1", "1"]


@pytest.mark.parametrize("call", ["bench.py:run", "bench:run"])
def test_benchmark_code_is_loaded_by_one_arm_at_a_time(project, tmp_path, call):
    project.commit(shop(1) | python_project())
    lock = repr(str(tmp_path / "lock"))
    alone = f"import os, time\nos.mkdir({lock})\ntime.sleep(0.2)\nos.rmdir({lock})\n"
    project.write({"bench.py": alone + BENCH})
    assert returned(against(project.call_spec(call))) == ["1", "1"]


def test_a_command_in_the_working_tree_imports_its_revision(project, top):
    printed = {"price": {"regex": r"(\d+)", "unit": "count", "better": "lower"}}
    params = {"run": ["python", "-c", "import shop; print(shop.price())"], "metrics": printed}
    benchmark = {"scenario": "command", "params": params | {"iterations": 1}, "repeats": 1}
    result = against(write_spec(project.root, benchmark, **top))
    assert [row.value for row in result.rows(metric="price")] == [1, 2]
    assert "revision-unused" not in codes(result)


@pytest.mark.parametrize(
    ("call", "code"),
    [("shop/prices.py:price", "shared-code"), ("time:monotonic", "revision-unused")],
)
def test_code_that_is_the_same_for_both_cannot_pass(project, top, call, code):
    result = against(project.call_spec(call, top), threshold=100.0)
    assert code in codes(result) and result.verdict == "inconclusive"


def test_a_package_from_the_working_tree_is_refused(project):
    project.commit(shop(1) | {"bench.py": BENCH})
    project.write({"extra/__init__.py": "", "bench.py": f"import extra\n{BENCH}"})
    top = {"project": {"python_path": ["."]}}
    [problem] = against(project.call_spec("bench.py:run", top)).problems
    assert problem.arm == "base" and "extra was loaded from" in problem.message
    top["project"]["files"] = ["extra"]
    result = against(project.call_spec("bench.py:run", top))
    assert returned(result) == ["1", "1"] and "shared-benchmark" in codes(result)


def test_a_result_that_varies_by_itself_is_no_change(project):
    project.commit({"dice.py": "import os\ndef roll(): return os.urandom(8)"})
    result = against(project.call_spec("dice:roll", {"project": {"python_path": ["."]}}))
    assert len(set(returned(result))) == 2 and "result-changed" not in codes(result)


@pytest.mark.parametrize(
    ("before", "after", "versions"),
    [
        ("paper", "paper<2", ["1.5", "1.5"]),
        ("paper<2", "paper", ["1.5", "1.5"]),
        ("paper<1.5", "paper>=2", ["1.0", "2.0"]),
    ],
)
def test_both_get_the_same_packages_where_they_can(
    project, tmp_path, monkeypatch, before, after, versions
):
    for name, version in (
        ("paper", "1.0"),
        ("paper", "1.5"),
        ("paper", "2.0"),
        ("ink", "1"),
        ("ink", "2"),
    ):
        write_wheel(tmp_path / "wheels", name, version)
    monkeypatch.setenv("UV_FIND_LINKS", str(tmp_path / "wheels"))
    code = "import paper, ink\ndef price(): return f'{paper.__version__} {ink.__version__}'"
    project.commit({"shop/__init__.py": code} | python_project(before, "ink"))
    project.write(python_project(after, "ink<2"))
    result = against(project.call_spec("shop:price"))
    assert returned(result) == [f"'{version} 1'" for version in versions]
    named = [caveat.message for caveat in result.caveats if caveat.code == "other-dependencies"]
    assert ["paper 1.0 → 2.0." in message for message in named] == [True] * (len(set(versions)) - 1)


def test_bytecode_is_compiled_for_both(project, top, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    project.write(
        {"bench.py": "import os, shop\ndef run(): return os.path.exists(shop.__cached__)"}
    )
    assert returned(against(project.call_spec("bench.py:run", top))) == ["True", "True"]


def test_the_projects_version_comes_from_its_tags(project):
    code = "from importlib.metadata import version\ndef price(): return version('shop')"
    project.commit({"shop/__init__.py": code} | python_project())
    project.git("tag", "v3.1")
    assert returned(against(project.call_spec("shop:price"))) == ["'3.1'", "'3.1'"]
