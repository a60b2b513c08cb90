"""Small independent collectors that describe the machine. What cannot be read is None."""

from __future__ import annotations

import hashlib
import os
import platform
import socket
import subprocess
import sys
import time
from contextlib import suppress


def collect() -> dict[str, str | int | float | None]:
    return {
        "hostname": host_name(),
        "machine_id": machine_id(),
        "cpu": cpu_model(),
        "cores": os.cpu_count(),
        "architecture": platform.machine(),
        "memory": memory_size(),
        "os": operating_system(),
        "kernel": platform.release(),
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "governor": _read("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"),
        "load": load(),
    }


def load() -> float | None:
    """The one-minute load average."""
    if sys.platform == "win32":
        return None
    try:
        return round(os.getloadavg()[0], 2)
    except OSError:
        return None


def activity() -> dict[str, float | None]:
    """Counters whose growth between two readings says how busy the machine was, in seconds."""
    busy = stolen = None
    first = (_read("/proc/stat") or "").partition("\n")[0].split()
    if sys.platform == "linux" and len(first) > 8:
        ticks = [int(field) / os.sysconf("SC_CLK_TCK") for field in first[1:9]]
        busy, stolen = sum(ticks[:3]) + sum(ticks[5:7]), ticks[7]
    times = os.times()
    own = sum(times[:4]) + _descendants_cpu("self")
    return {
        "clock": time.monotonic(),
        "busy": busy,
        "stolen": stolen,
        "own": own,
        "load": load(),
        "reference": reference(),
    }


def _descendants_cpu(parent: str) -> float:
    """The CPU seconds of those that still run, as a suite's workers do between its trials."""
    if sys.platform != "linux":
        return 0.0
    seconds = 0.0
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{parent}/task"):
            for child in (_read(f"/proc/{parent}/task/{thread}/children") or "").split():
                ticks = (_read(f"/proc/{child}/stat") or "").rpartition(")")[2].split()[11:15]
                seconds += sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + _descendants_cpu(child)
    return seconds


def reference() -> float:
    """The seconds that a fixed workload takes, which show how fast the machine is just now."""
    times = []
    for _ in range(3):
        started = time.perf_counter()
        table = {number: number * number for number in range(400)}
        sorted(map(str, table.values()))
        times.append(time.perf_counter() - started)
    return min(times)


def host_name() -> str:
    """A Mac's usual one follows the network that it is on. That in its settings stays."""
    if sys.platform == "darwin":
        return _output("/usr/sbin/scutil", "--get", "LocalHostName") or socket.gethostname()
    return socket.gethostname()


def machine_id() -> str:
    """Tells machines apart without revealing the system's own identifier."""
    identity = _mac_uuid() or f"{_read('/etc/machine-id') or ''} {host_name()}"
    return hashlib.sha256(f"benchctl {identity}".encode()).hexdigest()[:12]


def cpu_model() -> str | None:
    if sys.platform == "darwin":
        return _output("sysctl", "-n", "machdep.cpu.brand_string")
    fields = _fields(_read("/proc/cpuinfo"), ":")
    # ARM kernels name the board instead of the processor.
    return fields.get("model name") or fields.get("Model") or platform.processor() or None


def operating_system() -> str:
    if sys.platform == "darwin":
        return f"macOS {platform.mac_ver()[0]}"
    name = _fields(_read("/etc/os-release"), "=").get("PRETTY_NAME", "").strip('"')
    return name or f"{platform.system()} {platform.release()}"


def memory_size() -> int | None:
    if sys.platform == "win32":
        return None
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    except (ValueError, OSError):
        return None


def _mac_uuid() -> str | None:
    if sys.platform != "darwin":
        return None
    listed = _output("/usr/sbin/ioreg", "-rd1", "-c", "IOPlatformExpertDevice")
    return _fields(listed, "=").get('"IOPlatformUUID"')


def _fields(text: str | None, separator: str) -> dict[str, str]:
    pairs = (line.partition(separator) for line in (text or "").splitlines())
    return {key.strip(): value.strip() for key, _, value in pairs}


def _read(path: str) -> str | None:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read().strip()
    except OSError:
        return None


def _output(*argv: str) -> str | None:
    try:
        return subprocess.check_output(argv, text=True, errors="replace", timeout=5).strip()
    except (OSError, subprocess.SubprocessError):
        return None
