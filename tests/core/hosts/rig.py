"""Targets on this machine, and a worker that runs the Python code that it is sent."""

import shutil
import time
from queue import SimpleQueue

import psutil

from benchctl.api.target import Target
from benchctl.hosts import bootstrap

OBEDIENT_MAIN = """
from benchctl_worker.frames import claim_stdio, read_frame, write_frame

def main():
    reader, writer = claim_stdio()
    while frame := read_frame(reader):
        exec(frame[0]["code"], {
            "payload": frame[1],
            "writer": writer,
            "say": lambda value, payload=b"": write_frame(writer, {"value": value}, payload),
        })
"""


class Here(Target):
    is_local = True


class ThroughShell(Target):
    """Counts as remote. Its URL is shell code that runs before the agent, as a .bashrc does."""

    def command(self, argv):
        return ["sh", "-c", f'{self.url}\nexec "$@"', "sh", *argv]


def obedient_package(folder):
    package = folder / "benchctl_worker"
    shutil.copytree(bootstrap.WORKER_PACKAGE, package)
    (package / "main.py").write_text(OBEDIENT_MAIN)
    return package


def start(host, python, code, payload=b"", env=None):
    worker = host.spawn(SimpleQueue(), python, env or {})
    worker.send({"code": code}, payload)
    return worker


def receive(worker):
    return worker.inbox.get(timeout=30)[1]


def until_the_end(worker):
    headers = [receive(worker)]
    while headers[-1].get("type") not in ("exit", "lost"):
        headers.append(receive(worker))
    return headers


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
