"""Runs between two network namespaces, over a real sshd."""

import json
import re
import time

import numpy as np
import pytest

from benchctl import Store
from tests.core.revisions.projects import Project
from tests.plugins.remote.namespaces import eventually
from tests.plugins.remote.runs import running, write_spec
from tests.plugins.remote.two_hosts import CLOCK_OFFSET, HOME, PI_BY_CABLE, PI_BY_SLOW_LINK
from tests.support import ROOT, benchctl, benchctl_json, row

ETHERNET = ROOT / "specs" / "ethernet.yaml"
# The third run hangs, with a child, until it is killed. Later ones are quick again.
HANGS_ONCE = "echo >> ~/runs; if [ $(wc -l < ~/runs) = 3 ]; then sleep 600 & sleep 601; fi"


@pytest.fixture
def laptop(hosts, private_store):
    """Options that put the controller on the laptop."""
    return {"prefix": hosts.laptop.prefix, "env": hosts.environment()}


@pytest.fixture(scope="module")
def deployed(hosts):
    return benchctl("deploy", "ssh://pi", ETHERNET, env=hosts.online_environment())


def lowest_latency(result):
    """Noise only ever adds to latency, so the quick end of it holds on a loaded machine."""
    run = Store().open(result["id"])
    return min(np.percentile(t.series["latency"].values, 10) for t in run.trials_at((0, 0)))


def caveat_codes(result):
    return {caveat["code"] for caveat in result["caveats"]}


def test_an_offline_host_gets_its_wheels_from_the_controller(hosts, deployed, laptop):
    assert "ethernet: stream  ready" in deployed.stdout
    assert "of wheels to ssh://pi" in deployed.stderr
    assert hosts.pi.sh("ip route show default") == ""
    assert "No module" in hosts.pi.sh("/usr/bin/python3 -c 'import benchctl' 2>&1 || true")
    cache = hosts.pi.path(f"{HOME}/.cache/benchctl/host").stat()
    assert (cache.st_uid, cache.st_mode & 0o777) == (60123, 0o700)
    assert "Installing" not in benchctl("deploy", "ssh://pi", ETHERNET, **laptop).stderr


def test_doctor_tells_what_is_deployed(hosts, deployed, laptop):
    def lsl_is_ready():
        report = benchctl_json("doctor", "--target", "ssh://pi", **laptop)
        assert report["target"][0]["ok"]
        return {entry["name"]: entry["ok"] for entry in report["scenarios"]}["lsl.stream"]

    assert lsl_is_ready()
    hosts.pi.path(f"{HOME}/.more").write_text("export BENCHCTL_CACHE=~/empty")
    try:
        assert not lsl_is_ready()
    finally:
        hosts.pi.path(f"{HOME}/.more").write_text("")


def test_ethernet_runs_across_hosts_whose_clocks_differ(hosts, deployed, laptop):
    log = hosts.folder / "sshd.log"
    logins = log.read_text().count("Accepted publickey")
    result = benchctl_json("run", ETHERNET, "--quick", "--target", "inlet=ssh://pi", **laptop)

    assert log.read_text().count("Accepted publickey") == logins + 1
    outlet, inlet = result["environment"]["outlet"], result["environment"]["inlet"]
    assert (outlet["hostname"], inlet["hostname"]) == ("laptop", "pi")
    assert (inlet["link"], inlet["link_speed"]) == ("wired", 10e9 / 8)
    assert inlet["link_round_trip"] > 0
    assert not caveat_codes(result) & {"same-host", "wrong-link"}
    for arm in ("plain", "padded", "sealed"):
        assert row(result, arm=arm, metric="delivery")["value"] == 1
        assert row(result, arm=arm, metric="latency")["uncertainty"] > 0
    [clocks] = [table for table in result["tables"] if table["title"] == "Clock correction"]
    offset = clocks["rows"][0][clocks["columns"].index("offset")]["value"]
    assert offset == pytest.approx(CLOCK_OFFSET, abs=0.1)
    assert abs(lowest_latency(result)) < 0.001
    eventually(lambda: not hosts.leftovers())


def test_address_picks_another_link_whose_delay_is_read(hosts, deployed, laptop, tmp_path):
    hosts.add_slow_link(5)
    params = {"duration": "1 s", "rate": "200 Hz", "link": "wifi", "address": PI_BY_SLOW_LINK}
    spec = write_spec(tmp_path, "lsl.stream", params=params, repeats=2)
    # This time the remote clock is the outlet's.
    result = benchctl_json("run", spec, "--target", "outlet=ssh://pi", **laptop)

    latency = row(result, metric="latency")
    assert latency["uncertainty"] > 0.004
    assert latency["interval"][1] - latency["value"] > latency["uncertainty"]
    assert result["environment"]["inlet"]["link_round_trip"] > 0.008
    # A tighter bound needs an idle machine; benchmarks/remote.py measures it.
    assert lowest_latency(result) == pytest.approx(0.005, abs=0.003)
    assert "wrong-link" in caveat_codes(result)

    wrong = ("--target", "outlet=ssh://pi", "--set", "address=eth9")
    refusal = benchctl("run", spec, *wrong, expect=3, **laptop).stderr
    assert "'eth9' is not an address" in refusal
    assert PI_BY_CABLE in refusal


def test_a_function_and_its_files_travel_and_may_print(laptop, tmp_path):
    (tmp_path / "name.txt").write_text("pi")
    (tmp_path / "work.py").write_text(
        "import os, pathlib, socket\n"
        "os.write(1, b'printed by a library\\n')\n"
        "assert pathlib.Path(__file__).with_name('name.txt').read_text() == socket.gethostname()\n"
        "def work(): pass\n"
    )
    params = {"call": "work.py:work", "files": ["name.txt"]}
    spec = write_spec(tmp_path, "python.call", params=params, repeats=2)
    result = benchctl_json("run", spec, "--target", "ssh://pi", **laptop)
    assert len(row(result, metric="time")["repeats"]) == 2


def test_a_kernel_is_compiled_and_timed_on_the_host(laptop):
    arguments = "--only", "host", "--set", "size=8", "--repeats", 1, "--target", "ssh://pi"
    result = benchctl_json("run", "own-cipher", *arguments, **laptop)
    assert result["environment"]["device"]["hostname"] == "pi"
    assert row(result, arm="speck", metric="time")["value"] > 0


def test_a_log_is_read_on_the_host(laptop):
    arguments = "--quick", "--repeats", 1, "--target", "ssh://pi"
    result = benchctl_json("run", "own-log", *arguments, **laptop)
    assert row(result, arm="sha256", metric="time")["value"] > 0


def test_a_strangers_measuring_module_travels(laptop, tmp_path):
    (tmp_path / "plugin.py").write_text(
        "from benchctl import Metric, Scenario, hookimpl\n"
        "class Uid(Scenario):\n"
        "    name, module, metrics = 'uid', 'uid_measure', [Metric('uid', 'count')]\n"
        "@hookimpl\n"
        "def benchctl_scenarios(): yield Uid()\n"
    )
    (tmp_path / "uid_measure.py").write_text(
        "import os\nmain = lambda t: t.record('uid', os.getuid())"
    )
    spec = write_spec(tmp_path, "uid", repeats=1)
    spec.write_text(json.dumps({"plugins": ["plugin.py"], **json.loads(spec.read_text())}))
    result = benchctl_json("run", spec, "--target", "ssh://pi", **laptop)
    assert row(result, metric="uid")["value"] == 60123


def test_a_jump_host_is_used(hosts):
    env = hosts.environment("-o", "ProxyJump=gate")
    done = benchctl("doctor", "--target", "ssh://pi", prefix=hosts.laptop.prefix, env=env)
    assert "hostname: pi" in done.stdout
    assert f"from {PI_BY_CABLE}" in (hosts.folder / "sshd.log").read_text()


@pytest.fixture
def hanging_spec(hosts, tmp_path):
    hosts.pi.sh(f"rm -f {HOME}/runs")
    params = {"run": HANGS_ONCE, "shell": True, "iterations": 1, "warmup": 0, "timeout": "600 s"}
    return write_spec(tmp_path, "command", params=params, repeats=4)


def wait_for_the_hang(hosts):
    eventually(lambda: {"sleep 600", "sleep 601"} <= set(hosts.leftovers()))


def check_that_it_resumes(status, laptop):
    stored = benchctl_json("show", "latest", expect=(0, 3))
    kept = row(stored, metric="time")["repeats"]
    assert (stored["status"], len(kept)) == (status, 2)
    resumed = benchctl_json("run", "--resume", "latest", **laptop)
    repeats = row(resumed, metric="time")["repeats"]
    assert (resumed["status"], len(repeats), repeats[:2]) == ("complete", 4, kept)


def test_a_cut_cable_stops_the_run_and_loses_nothing(hosts, hanging_spec, laptop):
    with running(hanging_spec, "--target", "ssh://pi", **laptop) as controller:
        wait_for_the_hang(hosts)
        hosts.cut_cable()
        try:
            cut = time.monotonic()
            errors = controller.communicate(timeout=120)[1]
            print(f"The run stopped {time.monotonic() - cut:.0f} s after the cut.")
            eventually(lambda: not hosts.leftovers())
        finally:
            hosts.mend_cable()
    assert controller.returncode == 3
    assert "Lost the connection to ssh://pi" in errors
    check_that_it_resumes("failed", laptop)


def test_a_killed_controller_leaves_no_process_and_loses_nothing(hosts, hanging_spec, laptop):
    with running(hanging_spec, "--target", "ssh://pi", **laptop) as controller:
        wait_for_the_hang(hosts)
        controller.kill()
        eventually(lambda: not hosts.leftovers())
    check_that_it_resumes("interrupted", laptop)


@pytest.mark.parametrize(
    ("url", "option", "message"),
    [
        ("ssh://pi", "UserKnownHostsFile=/dev/null", "host key of ssh://pi is unknown"),
        ("ssh://pi", "UserKnownHostsFile={folder}/stale_hosts", "host key of ssh://pi has changed"),
        ("ssh://nobody@pi", "IdentitiesOnly=yes", "refused the login"),
        ("ssh://pi:23", "IdentitiesOnly=yes", "Cannot connect .* Connection refused"),
    ],
)
def test_each_failed_login_has_its_message(hosts, url, option, message):
    other_key = (hosts.folder / "other_key.pub").read_text()
    (hosts.folder / "stale_hosts").write_text(f"{PI_BY_CABLE} {other_key}")
    env = hosts.environment("-o", option.format(folder=hosts.folder))
    done = benchctl("deploy", url, prefix=hosts.laptop.prefix, env=env, expect=3)
    assert re.search(message, done.stderr)


@pytest.mark.parametrize(
    ("bashrc", "room", "message"),
    [
        ("PATH=/nowhere", "4k", "ssh://pi has no Python"),
        ("export BENCHCTL_CACHE=/run/small/cache", "4k", "disk of ssh://pi is full"),
        ("export BENCHCTL_CACHE=/run/small/cache", "2m", "disk of ssh://pi is full"),
    ],
    ids=["no python", "no room for the agent", "no room for the files"],
)
def test_an_unfit_host_has_its_message(hosts, laptop, tmp_path, bashrc, room, message):
    (tmp_path / "big").write_bytes(bytes(3_000_000))
    spec = write_spec(tmp_path, "command", params={"run": "true", "files": ["big"]})
    hosts.pi.sh(f"mkdir -p /run/small; mount -t tmpfs -o size={room} tmpfs /run/small")
    hosts.pi.path(f"{HOME}/.more").write_text(bashrc)
    try:
        assert message in benchctl("run", spec, "--target", "ssh://pi", expect=3, **laptop).stderr
    finally:
        hosts.pi.sh(f": > {HOME}/.more; umount --lazy /run/small")


def test_revisions_are_built_on_the_host(laptop, tmp_path):
    project = Project(tmp_path / "project")
    project.commit({"shop.py": "from built import HOME\ndef price(): return 1, HOME"})
    project.write({"shop.py": "from built import HOME\ndef price(): return 2, HOME"})
    top = {"project": {"build": "echo \"HOME = '$HOME'\" > built.py", "python_path": ["."]}}
    spec = project.call_spec("shop:price", top)
    result = benchctl_json("run", spec, "--against", "HEAD", "--target", "ssh://pi", **laptop)
    notes = result["benchmarks"][0]["cases"][0]["notes"]
    assert [own["result"]["text"] for own in notes.values()] == [f"({n}, '{HOME}')" for n in (1, 2)]
