"""Stands in for a board: times two hashes on this computer, and prints as a sketch would."""

import hashlib
import time

BLOCK = bytes(64 * 1024)

while True:
    for name in ("sha256", "blake2s"):
        start = time.perf_counter()
        hashlib.new(name, BLOCK).digest()
        seconds = time.perf_counter() - start
        print(f"{name}: {seconds * 1e6:.0f} us, {len(BLOCK) / 1024 / seconds:.1f} KiB/s")
    time.sleep(0.02)
