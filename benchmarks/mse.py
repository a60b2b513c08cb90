"""The `mse` scenarios beside bare loops that do only the unavoidable work.

Each round runs benchctl between the bare loops, so that both meet the same machine.
Usage: python benchmarks/mse.py [ROUNDS]
"""

import json
import multiprocessing
import os
import socket
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import gmpy2
from cryptography.hazmat.decrepit.ciphers.algorithms import ARC4
from cryptography.hazmat.decrepit.ciphers.modes import CFB
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.algorithms import AES

from benchctl_plugins.mse.measure.keys import PRIMES

BLOCK = 16 * 1024
TRANSFER = 256 * 2**20
SPEC = f"""
name: mse-floors
benchmarks:
  - name: handshake
    scenario: mse.handshake
    arms: {{plain: {{cipher: none}}, rc4: {{cipher: rc4}}}}
  - name: cipher
    scenario: mse.cipher
    params: {{size: {BLOCK} B}}
    sweep: {{operation: [encrypt, decrypt]}}
    arms:
      rc4: {{cipher: rc4}}
      aes-128: {{cipher: aes-128-cfb}}
      aes-256: {{cipher: aes-256-cfb}}
  - name: transfer
    scenario: mse.transfer
    params: {{size: {TRANSFER} B}}
    arms: {{plain: {{cipher: none}}}}
"""


def four_exponentiations():
    def once():
        a, b = (int.from_bytes(os.urandom(20)) for _ in range(2))
        started = perf_counter()
        public_a, public_b = gmpy2.powmod(2, a, PRIMES[768]), gmpy2.powmod(2, b, PRIMES[768])
        gmpy2.powmod(public_b, a, PRIMES[768])
        gmpy2.powmod(public_a, b, PRIMES[768])
        return perf_counter() - started

    return statistics.median(once() for _ in range(200))


def bare_cipher(name, operation):
    if name == "rc4":
        cipher = Cipher(ARC4(os.urandom(20)), None)
    else:
        cipher = Cipher(AES(os.urandom(int(name[4:]) // 8)), CFB(os.urandom(16)))
    update = (cipher.encryptor() if operation == "encrypt" else cipher.decryptor()).update
    data, calls = os.urandom(BLOCK), 0
    update(data)
    started = perf_counter()
    while (seconds := perf_counter() - started) < 0.01:
        for _ in range(100):
            update(data)
        calls += 100
    return calls * BLOCK / seconds


def send_blocks(address):
    block = os.urandom(BLOCK)
    with socket.create_connection(address) as sock:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.recv(1)
        for _ in range(TRANSFER // BLOCK):
            sock.sendall(block)


def bare_transfer():
    """No framing and no hash check."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        sender = multiprocessing.Process(target=send_blocks, args=[listener.getsockname()])
        sender.start()
        with listener.accept()[0] as sock:
            started, missing = perf_counter(), TRANSFER
            sock.sendall(b"!")
            while missing:
                missing -= len(sock.recv(BLOCK))
            seconds = perf_counter() - started
        sender.join()
    return TRANSFER / seconds


def run_benchctl(folder):
    spec = Path(folder, "spec.yaml")
    spec.write_text(SPEC)
    arguments = ["run", spec, "--repeats", "1", "--json", "--store", Path(folder, "store")]
    done = subprocess.run([sys.executable, "-m", "benchctl", *arguments], capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return {
        (row["benchmark"], row["arm"], *row["case"].values()): row["value"]
        for row in json.loads(done.stdout)["results"]
        if row["metric"] in ("time", "throughput")
    }


def one_round(folder):
    """By label and target: benchctl's figure and the bare one, in the label's unit."""
    ciphers = [(n, o) for n in ("rc4", "aes-128", "aes-256") for o in ("encrypt", "decrypt")]
    arithmetic = four_exponentiations()
    before = {case: bare_cipher(*case) for case in ciphers}
    ours = run_benchctl(folder)
    bare = {case: (before[case] + bare_cipher(*case)) / 2 for case in ciphers}
    socket_loop = bare_transfer()
    floor = arithmetic + ours["handshake", "plain"]
    return {
        ("768-bit handshake, µs", "<= 2"): (ours["handshake", "rc4"] * 1e6, floor * 1e6),
        **{
            (f"{' '.join(case)}, MB/s", "0.9-1.1"): (ours["cipher", *case] / 1e6, bare[case] / 1e6)
            for case in ciphers
        },
        ("plain transfer, MB/s", ">= 0.5"): (ours["transfer", "plain"] / 1e6, socket_loop / 1e6),
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        rounds = [one_round(folder) for _ in range(int(sys.argv[1]) if sys.argv[1:] else 15)]
    print(f"{'median of rounds':24}{'benchctl':>10}{'bare':>10}{'ratio':>8}{'range':>12}  target")
    for label, target in rounds[0]:
        pairs = [figures[label, target] for figures in rounds]
        ours, bare = map(statistics.median, zip(*pairs, strict=True))
        ratios = [first / second for first, second in pairs]
        spread = f"{min(ratios):.2f}-{max(ratios):.2f}"
        ratio = statistics.median(ratios)
        print(f"{label:24}{ours:10.0f}{bare:10.0f}{ratio:8.2f}{spread:>12}  {target}")


if __name__ == "__main__":
    main()
