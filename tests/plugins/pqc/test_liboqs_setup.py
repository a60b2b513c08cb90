import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchctl_plugins.pqc import build
from benchctl_plugins.shared.pqc.measure import locate
from tests.support import benchctl, need_program

HEADERS = {
    "kem": [*(f"ML-KEM-{n}" for n in (512, 768, 1024)), "BIKE-L1"],
    "sig": [f"ML-DSA-{n}" for n in (44, 65, 87)],
}


def source_tree(folder, version="0.13.0", body=None):
    """A tree shaped like liboqs's, whose library only tells its version. CI builds the real one."""
    for kind, names in HEADERS.items():
        (folder / "src" / kind).mkdir(parents=True)
        lines = (
            f'#define OQS_{kind.upper()}_alg_{name.lower().replace("-", "_")} "{name}"\n'
            for name in names
        )
        (folder / "src" / kind / f"{kind}.h").write_text("".join(lines))
    (folder / "oqs.c").write_text(body or f'const char *OQS_version(void) {{return "{version}";}}')
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.15)\nproject(oqs C)\n"
        "add_library(oqs oqs.c)\ninstall(TARGETS oqs)\n"
    )
    return folder


@pytest.fixture
def cache(tmp_path, monkeypatch):
    for key in ("XDG_CACHE_HOME", "LOCALAPPDATA", "HOME"):
        monkeypatch.setenv(key, str(tmp_path / "home"))
    return locate.cache_prefix()


@pytest.mark.parametrize(
    ("system", "file"),
    [
        ("linux", "lib64/liboqs.so.8"),
        ("darwin", "lib/liboqs.dylib"),
        ("win32", "bin/oqs.dll"),
        ("win32", "bin/liboqs-8.dll"),
    ],
)
def test_an_installed_library_is_found_on_each_system(tmp_path, monkeypatch, system, file):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    for prefix in (tmp_path / "_oqs", locate.cache_prefix(system, {})):  # the later one wins
        (prefix / file).parent.mkdir(parents=True)
        (prefix / file).touch()
        assert next(locate.candidates(system, {})) == str(prefix / file)
    named = {"OQS_INSTALL_PATH": str(tmp_path / "_oqs")}
    assert list(locate.candidates(system, named)) == [str(tmp_path / "_oqs" / file)]


@pytest.mark.parametrize(("content", "said"), [(None, "no liboqs in"), ("junk", "does not load")])
def test_liboqs_python_is_never_imported_without_a_library(tmp_path, content, said):
    if content:
        for name in ("liboqs.so", "liboqs.dylib", "oqs.dll"):
            (tmp_path / name).write_text(content)
    script = (
        "import sys; from benchctl_plugins.shared.pqc.measure.backends import Backend\n"
        "backend = Backend(); backend.kem('x-wing')\n"
        "print(backend.fallback[0]); assert 'oqs' not in sys.modules"
    )
    environment = os.environ | {"OQS_INSTALL_PATH": str(tmp_path)}
    assert said in subprocess.check_output(
        [sys.executable, "-c", script], env=environment, text=True
    )


def test_loading_liboqs_prints_nothing(liboqs):
    script = "from benchctl_plugins.shared.pqc.measure import locate; locate.load()"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""


def test_algorithms_are_selected_by_their_liboqs_names(tmp_path):
    chosen = build.selection(source_tree(tmp_path), ["bike-L1", "ml-kem-768"])
    assert (len(chosen), chosen[0], chosen[-1]) == (7, "KEM_ml_kem_512", "KEM_bike_l1")
    assert build.selection(tmp_path, ["all"]) == []


def test_setup_installs_and_a_failed_build_keeps_what_was_there(tmp_path, cache):
    need_program("cmake", "cc")
    done = benchctl("setup", "liboqs", "--source", source_tree(tmp_path / "a b"))
    assert "liboqs 0.13.0" in done.stdout
    [library] = locate.libraries_under(cache)
    before = library.read_bytes()
    broken = source_tree(tmp_path / "broken", body="no C at all")
    assert "did not build" in benchctl("setup", "liboqs", "--source", broken, expect=3).stderr
    old = source_tree(tmp_path / "old", version="0.12.0")
    assert "0.13 or later" in benchctl("setup", "liboqs", "--source", old, expect=2).stderr
    assert library.read_bytes() == before
    assert list(cache.parent.iterdir()) == [cache]


def test_setup_refuses_what_it_cannot_build(tmp_path, cache):
    said = benchctl("setup", "liboqs", "--source", tmp_path, expect=2).stderr
    assert "CMakeLists.txt" in said
    source = source_tree(tmp_path / "source")
    assert (
        "bike-l1" in benchctl("setup", "liboqs", "--source", source, "--with", "x", expect=2).stderr
    )
    bare = os.environ | {"PATH": str(tmp_path)}
    assert "needs cmake" in benchctl("setup", "liboqs", expect=3, env=bare).stderr
