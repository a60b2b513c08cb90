"""What differs on Windows and macOS, with the system's part simulated."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from benchctl_worker import Failure, pacing, templates, usage
from benchctl_worker.agent import facts
from benchctl_worker.timing import clocks
from benchctl_worker.windows.cmd import command_line, through_cmd


@pytest.mark.parametrize(
    ("script", "value", "filled"),
    [
        ("tool {v}", "plain", "tool plain"),
        ("tool {v}", "a b", 'tool "a b"'),
        ('tool "{v}"', "a b", 'tool "a b"'),
        ("tool {v}", "a & b", 'tool "a & b"'),
        ("tool {v}", "C:\\a b\\", 'tool "C:\\a b\\\\"'),
        ("tool {v} > out", 'a "&b', 'tool ^"a \\^"^&b^" > out'),
        ('tool --x="%HOME% {v}".txt', "a b", 'tool "--x=%HOME% a b.txt"'),
        ("tool {v}", "%PATH% x", 'tool ^%"PATH"^%" x"'),
        ("one\ntwo {v}", "", 'one && two ""'),
    ],
)
def test_cmd_gets_one_line_in_which_a_value_is_quoted_once(script, value, filled):
    assert command_line(through_cmd(script, {"v": value})) == f'cmd /d /v:off /s /c "{filled}"'


def test_a_line_break_that_cmd_would_cut_at_is_refused():
    with pytest.raises(Failure, match="line break"):
        through_cmd("tool {v}", {"v": "a\nb"})


def test_a_backslash_on_windows_stays_single_in_any_quotes(monkeypatch):
    monkeypatch.setattr(templates, "os", SimpleNamespace(name="nt"))
    words = templates.split_words(r"""C:\a 'C:\b c' "\\host\d e\" """)
    assert words == [r"C:\a", r"C:\b c", "\\\\host\\d e\\"]


@pytest.mark.parametrize(
    ("step", "used", "uncertainty", "caveats"),
    [(0.0, 0.0, None, 0), (1 / 64, 0.0, 1 / 128, 1), (1 / 64, 1.0, 1 / 128, 0)],
)
def test_cpu_time_of_a_few_steps_has_a_caveat(monkeypatch, step, used, uncertainty, caveats):
    monkeypatch.setattr(clocks, "CPU_STEP", step)
    trial = Mock()
    assert usage.cpu_uncertainty(trial, used, per=2.0) == uncertainty
    assert trial.caveat.call_count == caveats


def test_a_mac_stays_one_machine_on_another_network(monkeypatch):
    said = {"/usr/sbin/scutil": "Studio", "/usr/sbin/ioreg": '{\n  "IOPlatformUUID" = "A-1"\n}'}
    monkeypatch.setattr(facts, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(facts, "_output", lambda program, *_: said[program])

    def on(network):
        monkeypatch.setattr(facts.socket, "gethostname", lambda: network)
        return facts.host_name(), facts.machine_id()

    at_home = on("studio.local")
    assert on("dhcp-17.example.org") == at_home and at_home[0] == "Studio"
    said["/usr/sbin/ioreg"] = '"IOPlatformUUID" = "B-2"'
    assert on("studio.local") != at_home


@pytest.mark.parametrize(("oversleep", "most_spin"), [(60e-6, 150e-6), (450e-6, 250e-6)])
def test_the_pacer_is_on_time_where_sleeps_are_late(monkeypatch, oversleep, most_spin):
    clock = SimpleNamespace(now=0.0, worked=0.0)

    def read():
        clock.now, clock.worked = clock.now + 1e-6, clock.worked + 1e-6
        return clock.now

    def sleep(seconds):
        clock.now += seconds + oversleep

    monkeypatch.setattr(pacing, "perf_counter", read)
    monkeypatch.setattr(pacing, "thread_time", lambda: clock.worked)
    monkeypatch.setattr(pacing, "sleep", sleep)
    pacer = pacing.Pacer(500)
    lateness = [clock.now - tick / 500 for tick in pacer.ticks(100)]
    assert max(lateness[5:]) < 10e-6 and pacer.spun / 100 < most_spin
