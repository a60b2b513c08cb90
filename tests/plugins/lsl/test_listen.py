"""`lsl.listen`, on outlets that know nothing of benchctl."""

import os
import re
import shutil
from pathlib import Path

import pytest

import benchctl as api
from benchctl.hosts.venvs import Venvs
from benchctl.hosts.wheels import Interpreter
from benchctl_plugins.shared.lsl_requirements import LIBLSL
from tests.plugins.devices.standins import write_spec
from tests.plugins.lsl.tracing import addresses_in, traced
from tests.support import benchctl_json, row


@pytest.fixture
def listen(tmp_path):
    def listen(stamped, **params):
        shutil.copy(Path(__file__).with_name("outlet.py"), tmp_path)
        usual = {"stream": "Amp", "session": os.urandom(6).hex(), "timeout": "60 s"}
        params = {**usual, "start": f"outlet.py {stamped}", "duration": "0.5 s", **params}
        return api.run(write_spec(tmp_path, "lsl.listen", params))

    return listen


def codes(result):
    return {caveat.code for caveat in result.caveats}


def assert_three_in_fifty(result):
    loss = result.row(metric="loss").counts
    assert loss.hits == pytest.approx(loss.total * 3 / 50, abs=2)
    assert result.row(metric="gaps").value == pytest.approx(loss.total * 2 / 50, abs=1.5)


def test_skipped_samples_and_a_fast_clock_are_both_reported(listen):
    result = listen("when-due", duration="2 s")
    assert_three_in_fifty(result)
    assert result.row(metric="rate").value == pytest.approx(200.2, abs=0.1)
    assert result.row(metric="rate_error").value == pytest.approx(0.001, abs=0.0005)
    assert result.row(metric="rate_error").uncertainty == pytest.approx(0.0001 / 2)
    assert result.row(metric="age").samples.min > 0
    assert "age-from-stamp" in codes(result) and "loss-estimated" not in codes(result)
    assert re.fullmatch(r"\+\d+ ppm", result.tables[0].rows[0][3])


def test_stamps_of_another_clock_give_no_age_and_a_counter_still_gives_the_loss(listen):
    result = listen("by-calendar", counter_channel=0)
    assert_three_in_fifty(result)
    assert "no-age" in codes(result) and not result.rows(metric="age")


def test_markers_have_a_rate_and_an_age_but_no_loss(listen):
    assert {row.metric for row in listen("markers").results} == {"rate", "age"}


def test_a_sender_that_ends_is_quoted(listen):
    assert "IndexError" in listen("").problems[0].message


def test_the_shipped_example_sends_nothing_beyond_this_machine(tmp_path):
    prefix = traced(tmp_path / "trace")
    arguments = "--repeats", 1, "--set", "duration=1 s", "--set", "timeout=60 s"
    result = benchctl_json("run", "own-stream", *arguments, prefix=prefix, expect=(0, 1, 4))
    assert addresses_in(tmp_path / "trace") == {"127.0.0.1"}
    assert row(result, metric="loss")["counts"]["hits"] >= 1


@pytest.mark.parametrize(
    ("machine", "glibc", "needed"),
    [("x86_64", "2.28", True), ("x86_64", "2.36", False), ("aarch64", "2.36", True)],
)
def test_a_host_gets_a_spare_liblsl_only_if_pylsl_has_none_for_it(machine, glibc, needed):
    markers = {"sys_platform": "linux", "platform_machine": machine}
    facts = {"python": "python3", "macos": None, "free_threaded": False, "has_pip": True}
    venvs = Venvs(None)
    venvs.interpreter = Interpreter(platform="linux", glibc=glibc, markers=markers, **facts)
    assert (venvs._need(LIBLSL[1]) is not None) == needed
