"""From the wheel to a stranger's plugin, in a clean environment outside the checkout."""

import json
import shlex
import tarfile
import zipfile

import pytest

from benchctl import VERSION
from tests.authoring.installs import Venv, python314, uv
from tests.authoring.manual import blocks
from tests.plugins.remote.two_hosts import TwoHosts
from tests.support import ROOT, need_program, row

MAIN_JOB = "benchctl run ethernet --quick --repeats 1 --set duration=300ms"
LOOK = """
import asyncio
from tests.tui.driver import using

async def look():
    async with using() as user:
        await user.press("3")
        await user.search("transfer")
        await user.press("enter")
        await user.sees("throughput", "small", "B/s")
        print(user.screen)

asyncio.run(look())
"""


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


@pytest.fixture(scope="module")
def newer(tmp_path_factory):
    return Venv(tmp_path_factory.mktemp("newer"), python314())


def does_the_main_job(venv):
    assert venv.sh("benchctl --version").stdout.split()[-1] == VERSION
    result = venv.json(MAIN_JOB)
    assert row(result, arm="sealed", metric="latency")["value"] > 0
    assert "sealed" in venv.sh("benchctl report").stdout
    assert "latency" in venv.sh("benchctl history --quick").stdout
    return result


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    packed = set(zipfile.ZipFile(wheel).namelist())
    for package in ROOT.glob("*/benchctl*/"):
        for path in package.rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                assert path.relative_to(package.parent).as_posix() in packed
    assert {f"benchctl/shipped_specs/{spec.name}" for spec in ROOT.glob("specs/*.yaml")} <= packed


def test_the_wheel_does_the_main_job_from_another_folder(venv):
    does_the_main_job(venv)
    assert str(venv.folder) in venv.sh("python -c 'import benchctl; print(benchctl)'").stdout


def test_the_sdist_on_python_3_14(newer, dist):
    newer.install(*dist.glob("*.tar.gz"))
    assert "3.14" in does_the_main_job(newer)["environment"]["inlet"]["python"]


def test_a_library_of_one_domain_may_be_missing(newer, wheel):
    newer.install(wheel)
    uv("pip", "uninstall", "--python", newer.python, "cryptography", "gmpy2", "pynacl")
    found = {entry["name"]: entry for entry in newer.json("benchctl doctor")["scenarios"]}
    for scenario, package in (("pqc.kem", "cryptography"), ("lsl.stream", "pynacl")):
        assert f"pip install '{package}>=" in json.dumps(found[scenario])
    assert found["python.call"]["ok"] and not found["mse.handshake"]["ok"]
    assert newer.json("benchctl time --python pass --quick")["status"] == "complete"


def test_pip_installs_from_git(venv, dist, tmp_path):
    need_program("git")
    with tarfile.open(*dist.glob("*.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    [source] = tmp_path.glob("benchctl-*")
    (source / "PKG-INFO").unlink()
    identity = "-c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false"
    venv.sh(f"git init -q; git add -A; git {identity} commit -qm Source", cwd=source)
    venv.sh(
        f"python -m pip install --no-deps --no-compile -t site git+{source.as_uri()}", cwd=tmp_path
    )
    listed = venv.json("PYTHONPATH=site python -m benchctl list specs", cwd=tmp_path)
    assert "site/benchctl/shipped_specs/ethernet.yaml" in json.dumps(listed)


def test_the_tutorial(venv, demo):
    runs = venv.json("benchctl list runs", cwd=demo)
    assert [(run["name"], run["status"]) for run in runs[:5]] == [
        ("demo-example", "complete"),
        ("transfer", "complete"),
        ("echo", "complete"),
        ("sorting", "complete"),
        ("saving", "complete"),
    ]
    saving = venv.json(f"benchctl show {runs[4]['id']}", cwd=demo)
    assert row(saving, arm="best", metric="saved")["derived"]
    assert (saving["verdict"], len(saving["tables"])) == ("pass", 1)
    assert "throughput" in (demo / "transfer.md").read_text()
    assert "best\tcompressed\t" in (demo / "values.tsv").read_text()
    caveats = venv.json(f"benchctl show {runs[5]['id']}", cwd=demo)["caveats"]
    assert "nice" in [caveat["code"] for caveat in caveats]


def test_the_plugin_runs_over_ssh(venv, demo, tmp_path):
    hosts = TwoHosts(tmp_path)
    try:
        options = {"cwd": demo, "env": hosts.environment(), "prefix": hosts.laptop.prefix}
        alone = venv.json("benchctl run example --quick --target ssh://pi", **options)
        both = venv.json("benchctl run transfer --quick --target receiver=ssh://pi", **options)
    finally:
        hosts.close()
    assert alone["environment"]["main"]["hostname"] == "pi"
    assert row(alone, arm="best", metric="compressed")["versus"]["relative"] < 0
    assert [both["environment"][role]["hostname"] for role in ("sender", "receiver")] == [
        "laptop",
        "pi",
    ]
    assert row(both, arm="small", metric="throughput")["value"] > 0


def test_the_terminal_ui_shows_its_result_without_any_extra(venv, demo):
    (venv.work / "look.py").write_text(LOOK)
    venv.sh(f"PYTHONPATH={shlex.quote(str(ROOT))} python ../look.py", cwd=demo)


def test_a_missing_extra_names_a_command_that_installs_it(venv, demo):
    def advice(done):
        return shlex.split(done.stderr.partition("python -m pip install ")[2].splitlines()[0])

    first = venv.json("benchctl list runs", cwd=demo)[0]["id"]
    report, site = f"benchctl report {first} -o report.html", "benchctl site --quick -o site"
    plots = advice(venv.sh(report, cwd=demo))
    page = (demo / "report.html").read_text()
    assert "compressed" in page and "<svg" not in page
    assert advice(venv.sh(f"{report} --plots plots", cwd=demo, expect=2)) == plots
    venv.install(*plots, *advice(venv.sh(site, cwd=demo, expect=2)))

    venv.sh(f"{report}; {site}", cwd=demo)
    assert "<svg" in (demo / "report.html").read_text()
    index = json.loads(next((demo / "site").rglob("index.json")).read_text())
    for metric in ("compressed", "throughput"):
        assert any(metric in name for name in index["benchmarks"])
