"""Every built-in scenario passes the contract suite."""

import json

import pytest

from benchctl import Registry
from benchctl.testing import Contract
from tests.plugins.devices.standins import need_emulator
from tests.support import need_program

QEMU = {"targets": {"device": "qemu://esp32c3"}}
FEW = {"params": {"iterations": 20}}
BENCHMARKS = {
    "chacha.packets": {},
    "command": {"params": {"run": "sleep 0.05"}},
    "device.kernel": {"params": {"kernel": "fletcher", "args": {"size": 16}}, **QEMU},
    "device.stream": {"params": {"duration": "0.1 s"}, **QEMU},
    "lsl.stream": {"params": {"duration": "0.3 s"}},
    "mse.cipher": {},
    "mse.dh": {},
    "mse.handshake": {"params": {"connections": 10}},
    "mse.memory": {},
    "mse.stream": {},
    "mse.transfer": {"params": {"size": "1 MiB"}},
    "pqc.certificate": FEW,
    "pqc.concurrency": {"params": {"users": 20, "pool": "processes", "pool_size": 2}},
    "pqc.kem": FEW,
    "pqc.primitive": FEW,
    "pqc.signature": FEW,
    "python.call": {"params": {"call": "os:getpid"}},
    "python.statement": {"params": {"statement": "sorted(x)", "setup": "x = [1]", "memory": True}},
    "timing.leakage": {"params": {"samples": 2000}},
}
#: What only a board or only QEMU gives, and what takes a hybrid beside its two parts.
ELSEWHERE = {
    "chacha.packets": {"instructions", "cycles"},
    "device.kernel": {"cycles"},
    "device.stream": {"cycles", "heap_free", "heap_min", "jitter", "throughput"},
    "pqc.kem": {"combiner"},
    "pqc.signature": {"combiner"},
}


def test_none_is_left_out():
    built_in = Registry(plugin for plugin in Registry.installed().plugins if plugin.is_built_in)
    assert set(built_in.scenarios) == set(BENCHMARKS)


class TestBuiltIn(Contract):
    @pytest.fixture(scope="class", autouse=True, params=BENCHMARKS)
    @classmethod
    def scenario(cls, request, tmp_path_factory):
        name = request.param
        if name.startswith("device."):
            need_emulator("esp32c3")
        if name == "chacha.packets":
            need_program("cc")
        benchmark = {"scenario": name, "repeats": 1, **BENCHMARKS[name]}
        cls.spec = tmp_path_factory.mktemp("spec") / "spec.yaml"
        cls.spec.write_text(json.dumps({"benchmarks": [benchmark]}))
        cls.optional_metrics = ELSEWHERE.get(name, ())
