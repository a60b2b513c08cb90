"""Test hosts: network namespaces with no route out, which end with the test process."""

import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support import need_program, unavailable


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


class Namespace:
    """Its own network, host name and mounts. `prefix` runs a command in it."""

    def __init__(self, hostname):
        need_program("unshare", "nsenter", "setpriv", "ip")
        self._holder = subprocess.Popen(
            ["unshare", "--net", "--mount", "--uts", "sh", "-c", "echo; exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if not self._holder.stdout.readline():
            unavailable("needs the right to make namespaces (root)")
        self.pid = self._holder.pid
        self.prefix = ["nsenter", f"--target={self.pid}", "--net", "--uts"]
        self._identity = os.readlink(f"/proc/{self.pid}/ns/net")
        self._services = []
        self.sh(f"ip link set lo up; hostname {hostname}")

    def sh(self, script):
        done = subprocess.run(
            [*self.prefix, "--mount", "sh", "-ec", script], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def path(self, inside):
        return Path(f"/proc/{self.pid}/root{inside}")

    def serve(self, *argv, log, **options):
        with open(log, "ab") as output:
            command = [*self.prefix, "--mount", "setpriv", "--pdeathsig=KILL", *map(str, argv)]
            self._services.append(
                subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=output, stderr=output, **options
                )
            )

    def processes(self):
        """All that is alive in the namespace, as pid and command line."""
        found = {}
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if os.readlink(f"/proc/{process.pid}/ns/net") == self._identity:
                    found[process.pid] = " ".join(process.cmdline())
        return found

    def close(self):
        for pid in self.processes():
            with suppress(ProcessLookupError):
                os.kill(pid, 9)
        for process in (*self._services, self._holder):
            process.communicate()
