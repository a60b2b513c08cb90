import os
import sys
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement as Wanted

from benchctl.api.requirement import Requirement
from benchctl.errors import MeasureError
from benchctl.hosts import transfer, wheels
from benchctl.hosts.host import Host
from tests.core.hosts.rig import Here, ThroughShell, receive, start

NO_INDEX_THERE = "unset PIP_FIND_LINKS"


@pytest.fixture
def index(tmp_path, monkeypatch):
    """A folder that is pip's only source of packages. Returns a function that adds a wheel."""
    folder = tmp_path / "index"
    folder.mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))

    def add(name, version="1.0", requires=(), tag="py3-none-any"):
        info = f"{name}-{version}.dist-info"
        fields = "".join(f"Requires-Dist: {line}\n" for line in requires)
        with zipfile.ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
            wheel.writestr(f"{name}-{version}.data/purelib/{name}.py", f"version = {version!r}")
            wheel.writestr(
                f"{info}/METADATA",
                f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{fields}",
            )
            wheel.writestr(
                f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}"
            )
            wheel.writestr(f"{info}/RECORD", "")

    return add


@pytest.fixture
def deploy(tmp_path):
    """Prepares over a new connection, which stays open until the test ends."""
    module, folder = tmp_path / "measure.py", tmp_path / "project" / "specs"
    module.write_text("")
    folder.mkdir(parents=True)
    hosts = []

    def deploy(requirements=(), files=(), shell="true", module=module):
        deploy.progress = []
        hosts.append(Host(ThroughShell(shell), print, deploy.progress.append))
        deploy.host = hosts[-1]
        return deploy.host.deployment.place({"m": module}, requirements, folder, files)

    deploy.folder = folder
    yield deploy
    for host in hosts:
        host.close()


def version_of(module, deploy, placement):
    code = f"try: import {module}; say({module}.version)\nexcept ImportError: say(None)"
    return receive(start(deploy.host, placement.python, code))["value"]


def test_nothing_is_deployed_to_a_local_target(tmp_path):
    with Host(Here("local"), print) as host:
        placement = host.deployment.place(
            {"m": tmp_path / "m.py"}, [Requirement("x", "x")], tmp_path, ["y"]
        )
    assert (placement.python, placement.folder) == (sys.executable, str(tmp_path))
    assert Path(placement.cache).is_dir()


def test_named_files_arrive_in_their_places_and_no_others(deploy):
    contents = {
        "big.bin": os.urandom(2 * transfer.CHUNK),
        "tools/run it.sh": b"#!/bin/sh",
        "tools/empty": b"",
        "../data/µ.txt": b"above the spec",
    }
    for name, content in {**contents, "secret": b"x", "tools/.git/HEAD": b"x"}.items():
        (deploy.folder / name).parent.mkdir(exist_ok=True)
        (deploy.folder / name).write_bytes(content)
    (deploy.folder / "tools/run it.sh").chmod(0o755)
    (deploy.folder / "tools/loop").symlink_to(".")

    copy = Path(deploy(files=["big.bin", "tools", "../data/µ.txt", "/on/the/host"]).folder)

    assert {name: (copy / name).read_bytes() for name in contents} == contents
    assert os.access(copy / "tools/run it.sh", os.X_OK)
    assert sum(path.is_file() for path in copy.parent.rglob("*")) == len(contents)
    assert copy.is_relative_to(os.environ["BENCHCTL_CACHE"])
    assert Path(os.environ["BENCHCTL_CACHE"]).stat().st_mode & 0o077 == 0
    deploy.host.close()
    assert not copy.exists()


def test_content_is_sent_once_and_a_run_cannot_spoil_it_for_the_next(deploy):
    source, content = deploy.folder / "input", os.urandom(2_000_000)
    source.write_bytes(content)
    Path(deploy(files=["input"]).folder, "input").write_text("sorted in place")
    assert any("Sending 2 MB" in line for line in deploy.progress)

    assert Path(deploy(files=["input"]).folder, "input").read_bytes() == content
    assert not any("Sending" in line for line in deploy.progress)

    source.write_text("edited")
    assert Path(deploy(files=["input"]).folder, "input").read_text() == "edited"


def test_an_edited_module_gets_a_new_place(deploy, tmp_path):
    package = tmp_path / "measure"
    package.mkdir()
    (package / "cipher.c").write_text("old")
    first = deploy(module=package).modules["m"]
    assert deploy(module=package).modules["m"] == first
    (package / "cipher.c").write_text("new")
    assert Path(deploy(module=package).modules["m"], "cipher.c").read_text() == "new"


def test_a_missing_file_is_named(deploy):
    with pytest.raises(MeasureError, match=r"Cannot send .*absent\.bin"):
        deploy(files=["absent.bin"])


@pytest.mark.parametrize("shell", ["true", NO_INDEX_THERE], ids=["online", "offline"])
def test_requirements_are_installed_once(deploy, index, shell, monkeypatch):
    monkeypatch.setenv("BENCHCTL_REMOTE_PYTHON", sys.executable)  # it is sure to have pip
    index("top", requires=["below"])
    index("below", "2.0")
    index("carrier", requires=["huge"])
    wanted = [
        Requirement("top>=1", "top"),
        Requirement("carrier", "carrier", dependencies=False),
        Requirement("absent; platform_machine == 'vax'", "absent"),
    ]
    placement = deploy(wanted, shell=shell)
    assert any("Fetching wheels" in line for line in deploy.progress) == (shell == NO_INDEX_THERE)
    assert version_of("below", deploy, placement) == "2.0"
    assert version_of("carrier", deploy, placement) == "1.0"

    assert deploy(wanted[:1], shell=shell).python == placement.python
    assert not any("Installing" in line for line in deploy.progress)


def test_a_package_that_cannot_be_had_fails_unless_it_is_optional(deploy, index):
    with pytest.raises(MeasureError, match=r"(?s)Cannot install absent.*Ask for it"):
        deploy([Requirement("absent", "absent", remedy="Ask for it.")])
    assert not list(Path(os.environ["BENCHCTL_CACHE"]).glob("venvs/*/*"))

    optional = [Requirement("absent", "absent", optional=True)]
    placement = deploy(optional)
    assert version_of("absent", deploy, placement) is None
    assert deploy(optional).python == placement.python


def test_wheels_are_chosen_for_the_host_and_not_for_the_controller(index):
    index("top", requires=["native", "arm_only; platform_machine == 'armv7l'", "pin"])
    index("pin", requires=["native<2", "pc_only; platform_machine != 'armv7l'"])
    index("arm_only")
    for version in ("1.0", "2.0"):
        index("native", version, tag="cp39-cp39-manylinux2014_armv7l")
    for tag in ("cp39-cp39-manylinux_2_17_x86_64", "cp39-cp39-manylinux_2_36_armv7l"):
        index("native", "1.5", tag=tag)
    index("native", "1.5", tag="cp311-cp311-manylinux2014_armv7l")
    pi = wheels.Interpreter(
        python="python3",
        platform="linux-aarch64",
        glibc="2.31",
        macos=None,
        free_threaded=False,
        has_pip=False,
        markers={"platform_machine": "armv7l", "python_full_version": "3.9.2"},
    )
    assert sorted(wheel.name for wheel in wheels.fetch(pi, [Wanted("top")], [])) == [
        "arm_only-1.0-py3-none-any.whl",
        "native-1.0-cp39-cp39-manylinux2014_armv7l.whl",
        "pin-1.0-py3-none-any.whl",
        "top-1.0-py3-none-any.whl",
    ]
