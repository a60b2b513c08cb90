"""benchctl's medians beside a bare timing loop, and liboqs-python beside the same call from C.

    python benchmarks/pqc_accuracy.py [--rounds N] [--backend NAME]

In each round every contender runs once, in a fresh process, on one core and in random order. A
ratio is the median of the rounds' ratios, with a bootstrap interval.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from scipy import stats

import benchctl
from benchctl_plugins.shared.pqc.measure import locate

OPERATIONS = {
    "ml-kem-768": ("pqc.kem", ["keygen", "encapsulate", "decapsulate"]),
    "ml-dsa-65": ("pqc.signature", ["keygen", "sign", "verify"]),
}

# What a user would write by hand: the set-up of each library, and the statement to time.
CRYPTOGRAPHY = """
from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PrivateKey
from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey
kem, signer = MLKEM768PrivateKey.generate(), MLDSA65PrivateKey.generate()
kem_key, signer_key = kem.public_key(), signer.public_key()
ciphertext = kem_key.encapsulate()[1]
"""
LIBOQS = """
from benchctl_plugins.shared.pqc.measure import locate
oqs = locate.load()[0]
kem, signer = oqs.KeyEncapsulation("ML-KEM-768"), oqs.Signature("ML-DSA-65")
kem_key, signer_key = kem.generate_keypair(), signer.generate_keypair()
ciphertext = kem.encap_secret(kem_key)[0]
"""
STATEMENTS = {
    "cryptography": [
        "MLKEM768PrivateKey.generate().public_key().public_bytes_raw()",
        "kem_key.encapsulate()",
        "kem.decapsulate(ciphertext)",
        "MLDSA65PrivateKey.generate().public_key().public_bytes_raw()",
        "signer.sign(message)",
        "signer_key.verify(signature, signed)",
    ],
    "liboqs": [
        "kem.generate_keypair()",
        "kem.encap_secret(kem_key)",
        "kem.decap_secret(ciphertext)",
        "signer.generate_keypair()",
        "signer.sign(message)",
        "signer.verify(signed, signature, signer_key)",
    ],
}
BARE_LOOP = """
import gc, os, time
{setup}
signed = os.urandom(32)
signature = signer.sign(signed)
def measure(clock=time.perf_counter_ns):
    times = []
    for message in [os.urandom(32) for _ in range(1100)]:
        start = clock()
        {statement}
        times.append(clock() - start)
    return sorted(times[100:])[500] / 1e9
gc.disable()
print(measure())
"""
C_LOOP = r"""
#include <oqs/oqs.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec / 1e9;
}
static int order(const void *a, const void *b) {
    return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}
int main(int argc, char **argv) {
    static uint8_t ek[8192], dk[8192], ct[8192], ss[64], pk[8192], sk[8192], sig[8192];
    static uint8_t messages[1100][32];
    static double times[1100];
    int which = atoi(argv[1]), failed = 0;
    size_t length;
    OQS_init();
    OQS_KEM *kem = OQS_KEM_new("ML-KEM-768");
    OQS_SIG *dsa = OQS_SIG_new("ML-DSA-65");
    for (int i = 0; i < 1100; i++) OQS_randombytes(messages[i], 32);
    failed |= OQS_KEM_keypair(kem, ek, dk);
    failed |= OQS_KEM_encaps(kem, ct, ss, ek);
    failed |= OQS_SIG_keypair(dsa, pk, sk);
    failed |= OQS_SIG_sign(dsa, sig, &length, messages[0], 32, sk);
    for (int i = 0; i < 1100; i++) {
        double start = now();
        switch (which) {
        case 0: failed |= OQS_KEM_keypair(kem, ek, dk); break;
        case 1: failed |= OQS_KEM_encaps(kem, ct, ss, ek); break;
        case 2: failed |= OQS_KEM_decaps(kem, ss, ct, dk); break;
        case 3: failed |= OQS_SIG_keypair(dsa, pk, sk); break;
        case 4: failed |= OQS_SIG_sign(dsa, sig, &length, messages[i], 32, sk); break;
        case 5: failed |= OQS_SIG_verify(dsa, messages[0], 32, sig, length, pk); break;
        }
        times[i] = now() - start;
    }
    qsort(times + 100, 1000, sizeof(double), order);
    printf("%.9f\n", times[600]);
    return failed != 0;
}
"""


def printed(*argv):
    return float(subprocess.check_output([str(part) for part in argv]))


def compile_c_loop(folder, library):
    prefix = Path(library).parent.parent
    if not shutil.which("cc") or not (prefix / "include/oqs/oqs.h").exists():
        print("No comparison with C: it needs cc, and liboqs's headers.")
        return None
    (folder / "loop.c").write_text(C_LOOP)
    flags = ["-O2", f"-I{prefix / 'include'}", library, f"-Wl,-rpath,{Path(library).parent}"]
    subprocess.run(["cc", folder / "loop.c", "-o", folder / "loop", *flags], check=True)
    return folder / "loop"


def with_benchctl(folder, registry, scenario, params):
    benchmark = {"name": "one", "scenario": scenario, "params": params, "repeats": 1}
    (folder / "spec.yaml").write_text(json.dumps({"name": "accuracy", "benchmarks": [benchmark]}))
    store = benchctl.Store(folder / "store")
    return (
        benchctl.run(folder / "spec.yaml", store=store, registry=registry).row(metric="time").value
    )


def ratio(times, name, other):
    ratios = [one / two for one, two in zip(times[name], times[other], strict=True)]
    low, high = stats.bootstrap(
        [ratios], statistics.median, method="percentile"
    ).confidence_interval
    return f"{statistics.median(ratios):.3f} ({low:.2f} to {high:.2f})"


def main(folder, rounds, only):
    if hasattr(os, "sched_setaffinity"):  # cores differ in speed from moment to moment
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    setups, c_loop = {"cryptography": CRYPTOGRAPHY}, None
    try:
        c_loop = compile_c_loop(folder, locate.load()[1])
        setups["liboqs"] = LIBOQS
    except locate.Unusable as problem:
        print(f"Without liboqs: {problem.message}.")
    registry = benchctl.Registry.installed()
    cases = [(a, s, name) for a, (s, names) in OPERATIONS.items() for name in names]
    print("| back end | operation | benchctl, µs | over a bare loop | C, µs | bare loop over C |")
    print("|---|---|---|---|---|---|")
    for backend, setup in setups.items():
        if only not in (None, backend):
            continue
        for index, (algorithm, scenario, operation) in enumerate(cases):
            params = {"backend": backend, "algorithm": algorithm, "operation": operation}
            script = BARE_LOOP.format(setup=setup, statement=STATEMENTS[backend][index])
            contenders = {
                "benchctl": partial(with_benchctl, folder, registry, scenario, params),
                "bare": partial(printed, sys.executable, "-c", script),
            }
            if backend == "liboqs" and c_loop:
                contenders["c"] = partial(printed, c_loop, index)
            times = {name: [] for name in contenders}
            for _ in range(rounds):
                for name in random.sample(list(contenders), len(contenders)):
                    times[name].append(contenders[name]())
            medians = {name: f"{1e6 * statistics.median(own):.1f}" for name, own in times.items()}
            cells = [backend, f"{algorithm} {operation}", medians["benchctl"]]
            cells.append(ratio(times, "benchctl", "bare"))
            cells += [medians["c"], ratio(times, "bare", "c")] if "c" in times else ["", ""]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--backend", choices=list(STATEMENTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), max(2, arguments.rounds), arguments.backend)
