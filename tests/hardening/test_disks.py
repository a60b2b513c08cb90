"""Full and read-only disks, made in a mount namespace of the test's own."""

import errno
import json
import shutil
import subprocess
from pathlib import Path

import pytest

import benchctl as api
from tests.support import ROOT, benchctl, benchctl_json, need_program, unavailable
from tests.toy import toy_spec

FULL = "No space left on device"
TABLE = ROOT / "fuzz/seeds/wide.csv"


class Disk:
    """Commands see it at `path`, and the test at `view`."""

    def __init__(self, path, holder):
        self.path, self.view = path, Path(f"/proc/{holder.pid}/root{path}")
        self.prefix = ["nsenter", "-t", str(holder.pid), "-U", "-m", "--preserve-credentials"]

    def benchctl(self, *arguments, **options):
        return benchctl(*arguments, prefix=self.prefix, **options)

    def fill(self):
        with pytest.raises(OSError) as raised:
            (self.view / "filler").write_bytes(bytes(1 << 20))
        assert raised.value.errno == errno.ENOSPC

    def runs(self):
        return contents(self.view / "runs")


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


@pytest.fixture
def mount(tmp_path):
    """Mounts something over the store's folder."""
    need_program("unshare", "nsenter", "mount")
    holders, path = [], tmp_path / "store"

    def mounted(command):
        path.mkdir(exist_ok=True)
        holder = subprocess.Popen(
            ["unshare", "-rm", "sh", "-c", f"{command} && echo ready && exec cat", path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        holders.append(holder)
        if not holder.stdout.readline():
            unavailable("needs user and mount namespaces")
        return Disk(path, holder)

    yield mounted
    for holder in holders:
        holder.communicate()


@pytest.fixture
def small(mount):
    return mount('mount -t tmpfs -o size=256k none "$0"')


def test_a_disk_that_fills_during_a_run_keeps_its_repeats(tmp_path, small):
    fill = f"touch '{tmp_path}/filled'; cat /dev/zero > '{small.path}/filler'"
    act = f"trial.repeat < 2 or os.path.exists(trial.path('filled')) or os.system({fill!r})"
    spec = toy_spec(tmp_path, {"params": {"act": act}, "repeats": 4})
    done = small.benchctl("run", spec, "--json", expect=3)
    assert FULL in done.stderr and "Make room" in done.stderr
    assert json.loads(done.stdout)["results"][0]["repeats"] == [1, 1.001]

    (small.view / "filler").unlink()
    resumed = benchctl_json("run", "--resume", "latest", prefix=small.prefix)
    assert (resumed["status"], resumed["results"][0]["repeats"]) == ("complete", [1, 1.001] * 2)


def test_a_full_disk_is_named_and_nothing_on_it_changes(tmp_path, small):
    api.import_files([TABLE], store=api.Store(small.view))
    (small.view / "report.md").write_text("an earlier report")
    small.fill()
    before = small.runs()
    for arguments, code in (
        (["run", toy_spec(tmp_path)], 3),
        (["import", TABLE], 3),
        (["report", "--no-plots", "-o", small.path / "report.md"], 2),
        (["history", "--accept", "latest"], 3),
    ):
        said = small.benchctl(*arguments, expect=code).stderr
        assert FULL in said and len(said.splitlines()) == 2, said
    assert len(benchctl_json("history", prefix=small.prefix)["series"]) == 2
    assert small.runs() == before
    assert (small.view / "report.md").read_text() == "an earlier report"


def test_an_import_that_does_not_fit_leaves_no_half(tmp_path, small):
    table = tmp_path / "long.csv"
    table.write_text("a (ms),b (ms)\n" + "1.5,2.5\n" * 100)
    assert FULL in small.benchctl("import", table, expect=3).stderr
    assert small.runs() == {}


def test_a_read_only_store_can_be_read(tmp_path, mount):
    first, *_ = api.import_files([TABLE, TABLE])
    assert len(benchctl_json("list", "runs")) == 2
    shutil.rmtree(api.Store().open().folder)  # so that the index is out of date
    disk = mount('mount --bind "$0" "$0" && mount -o remount,bind,ro "$0"')
    assert benchctl_json("show", prefix=disk.prefix)["id"] == first.id
    assert [run["id"] for run in benchctl_json("list", "runs", prefix=disk.prefix)] == [first.id]
    assert len(benchctl_json("history", prefix=disk.prefix)["series"]) == 2
    assert "sealed" in disk.benchctl("report").stdout
    said = disk.benchctl("run", toy_spec(tmp_path), expect=3).stderr
    assert "Read-only file system" in said and "--store" in said
