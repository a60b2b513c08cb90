import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchctl_plugins.shared.liblsl import config_text
from tests.plugins.devices.standins import Pty, one_line, serial_log, write_spec
from tests.support import benchctl, benchctl_json, row

JSON_LOG = 'I (900) bench: {"push": {"mean": 52.8, "p95": 67}, "heap": 113, "rssi": -37}'


@pytest.fixture
def run(tmp_path):
    session = os.urandom(6).hex()
    config = tmp_path / "lsl_api.cfg"
    config.write_text(config_text(["127.0.0.1"], session))

    def run(command, device, expect=0, **params):
        params = {
            "firmware": "lsl",
            "lsl_name": "Stand-in",
            "lsl_peer": "127.0.0.1",
            "lsl_session": session,
            "channels": 4,
            "rate": "200 Hz",
            "duration": "0.5 s",
            "warmup": "0.05 s",
            "timeout": "30 s",
            **params,
        }
        with Pty() as port, contextlib.ExitStack() as stack:
            program = [sys.executable, Path(__file__).with_name("lsl_device.py")]
            os.set_blocking(port.far, True)
            process = subprocess.Popen(
                [*program, json.dumps({"log": JSON_LOG, **device})],
                stdout=port.far,
                env=os.environ | {"LSLAPICFG": str(config)},
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            spec = write_spec(tmp_path, "device.stream", params)
            return command("run", spec, "--target", port.target, expect=expect)

    return run


def test_json_fields_become_metrics_and_loss_is_exact(run, tmp_path):
    result = run(
        benchctl_json,
        {"format": "int8", "wobble": 0.004},
        duration="1.5 s",  # long enough for the counter to wrap
        counter_channel=0,
        log_metrics={
            "push_time": {"field": "push.mean", "unit": "us"},
            "push_p95": {"field": "push.p95", "unit": "us"},
            "heap_free": {"field": "heap", "unit": "KiB"},
        },
        log_facts={"rssi": "rssi"},
    )
    assert row(result, metric="loss")["counts"] == {"hits": 45, "total": 300}
    assert row(result, metric="push_time")["value"] == pytest.approx(52.8e-6)
    assert row(result, metric="push_p95")["value"] == pytest.approx(67e-6)
    assert row(result, metric="heap_free")["value"] == 113 * 1024
    measured = {entry["metric"] for entry in result["results"]}
    assert measured == {"loss", "push_time", "push_p95", "heap_free", "throughput", "jitter"}
    assert result["environment"]["device"].items() >= {"rssi": -37, "wifi_channel": 10}.items()
    assert "loss-estimated" not in {caveat["code"] for caveat in result["caveats"]}
    assert '"heap": 113' in serial_log(tmp_path)


def test_a_regex_reads_the_log_and_even_timestamps_give_an_exact_loss(run):
    result = run(
        benchctl_json,
        {"log": "I (900) bench: retries 3, push 1.5 ms"},
        log_pattern=r"retries (?P<retries>\d+), push (?P<push>[\d.]+) ms",
        log_metrics={
            "push_time": {"field": "push", "unit": "ms"},
            "retries": {"field": "retries", "unit": "count"},
        },
    )
    assert row(result, metric="loss")["counts"] == {"hits": 15, "total": 100}
    assert row(result, metric="push_time")["value"] == pytest.approx(1.5e-3)
    assert row(result, metric="retries")["value"] == 3
    assert "loss-estimated" not in {caveat["code"] for caveat in result["caveats"]}


def test_loss_from_uneven_timestamps_is_called_an_estimate(run):
    result = run(benchctl_json, {"wobble": 0.002})
    assert "loss-estimated" in {caveat["code"] for caveat in result["caveats"]}


@pytest.mark.parametrize(
    ("device", "params", "said"),
    [
        ({"crash_after": 40}, {"duration": "20 s"}, "Core 1 panic'ed"),
        ({}, {"channels": 8}, "streams 4 channels at 200 Hz, not 8"),
        ({}, {"counter_channel": 1}, "does not count samples"),
        ({}, {"lsl_name": "Other", "timeout": "0.3 s"}, "No LSL stream named 'Other'"),
    ],
)
def test_a_stream_that_cannot_be_measured_says_why(run, device, params, said):
    assert said in one_line(run(benchctl, device, expect=3, **params).stderr)
