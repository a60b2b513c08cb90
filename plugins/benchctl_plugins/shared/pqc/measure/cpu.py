"""The CPU extensions that matter to cryptography, which OpenSSL and libsodium pick at run time."""

from __future__ import annotations

import ctypes
import subprocess
import sys

_X86 = "adx aes avx avx2 avx512f bmi2 pclmulqdq sha_ni vaes vpclmulqdq"
_WANTED = f"{_X86} asimd neon pmull sha2 sha3 sha512".split()
# The numbers that IsProcessorFeaturePresent takes.
_WINDOWS = {"neon": 19, "aes": 30, "avx": 39, "avx2": 40, "avx512f": 41}


def extensions() -> list[str]:
    try:
        present = _present()
    except (OSError, subprocess.SubprocessError):
        return []
    return [name for name in _WANTED if name in present]


def _present() -> set[str]:
    if sys.platform == "win32":
        has = ctypes.windll.kernel32.IsProcessorFeaturePresent
        return {name for name, number in _WINDOWS.items() if has(number)}
    if sys.platform == "darwin":
        lines = subprocess.check_output(["sysctl", "hw.optional"], text=True).lower().splitlines()
        keys = (line.partition(":")[0] for line in lines if line.endswith(": 1"))
        return {key.rpartition(".")[2].removeprefix("feat_").removesuffix("_0") for key in keys}
    with open("/proc/cpuinfo", encoding="utf-8", errors="replace") as file:
        flags = (line for line in file if line.startswith(("flags", "Features")))
        return set(next(flags, "").split())
