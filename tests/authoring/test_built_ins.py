"""Every built-in scenario passes the contract suite."""

import json
import os
import shlex

import pytest

from benchctl import Registry
from benchctl.testing import Contract
from tests.plugins.devices.standins import need_emulator
from tests.support import ROOT, need_program

QEMU = {"targets": {"device": "qemu://esp32c3"}}
FEW = {"params": {"iterations": 20}}
OUTLET = {"start": shlex.quote(str(ROOT / "specs/own/outlet.py")), "session": os.urandom(4).hex()}
LOGGED = {"log_metrics": {"time": {"field": "n", "unit": "us"}}}
BENCHMARKS = {
    "chacha.packets": {},
    "command": {"params": {"run": "sleep 0.05"}},
    "device.kernel": {"params": {"kernel": "fletcher", "args": {"size": 16}}, **QEMU},
    "device.log": {"params": {"start": "echo 41", "log_pattern": r"(?P<n>\d+)", **LOGGED}},
    "device.stream": {"params": {"duration": "0.1 s"}, **QEMU},
    "lsl.listen": {"params": {"stream": "Example", "duration": "0.3 s", **OUTLET}},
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
    "suite.asv": {"params": {"path": "speed", "gc": False}},
    "suite.go": {"params": {"gc": False}},
    "suite.google-benchmark": {"params": {"path": "stand-in", "gc": False}},
    "suite.pytest": {"params": {"gc": False, "env": {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}}},
    "timing.leakage": {"params": {"samples": 2000}},
}
SUITES = {
    "speed/__init__.py": "def time_it(): sorted(range(99))",
    "test_it.py": "def test_it(benchmark): benchmark(sorted, range(99))",
    "go.mod": "module it",
    "it_test.go": 'package it\nimport "testing"\n'
    "func BenchmarkIt(b *testing.B) { for i := 0; i < b.N; i++ {} }",
    # The real library is in the plugin's own tests.
    "stand-in": """#!/bin/sh
for word; do case $word in --benchmark_out=*) echo > "${word#*=}" \\
'{"benchmarks": [{"real_time": 5, "cpu_time": 5, "time_unit": "ms"}]}'; sleep 0.01;; esac; done
echo it""",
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
        if name == "suite.go":
            need_program("go")
        for file, text in SUITES.items() if name.startswith("suite.") else ():
            (cls.spec.parent / file).parent.mkdir(exist_ok=True)
            (cls.spec.parent / file).write_text(text)
            (cls.spec.parent / file).chmod(0o755)
        cls.optional_metrics = ELSEWHERE.get(name, ())
