name: pqc-own
description: Your own KEM or signer beside benchctl's, with every table. Copy it, and name your code.

benchmarks:
  - name: kem
    scenario: pqc.kem
    sweep: {operation: [handshake, keygen, encapsulate, decapsulate]}
    arms:
      x-wing: {algorithm: x-wing}
      hybrid: {implementation: examples/own_kem.py:Hybrid, parts: [x25519, ml-kem]}
      # These claim to be a standard, so they must work with benchctl's back end.
      x25519: {implementation: examples/own_kem.py:X25519, algorithm: x25519}
      ml-kem: {implementation: examples/own_kem.py:MlKem, algorithm: ml-kem-768}
    labels: {x-wing: X-Wing, hybrid: Your hybrid, x25519: Your X25519, ml-kem: Your ML-KEM-768}
    headline: [{arm: hybrid, metric: time, case: {operation: handshake}}]
    repeats: 6
    quick: {params: {iterations: 100, warmup: 20}, sweep: {operation: [handshake]}, repeats: 3}

  - name: signature
    scenario: pqc.signature
    params: {algorithm: ed25519}
    sweep: {operation: [sign, verify]}
    arms:
      built-in: {}
      own: {implementation: examples/own_signer.py:Signer}
    labels: {built-in: Built-in Ed25519, own: Your Ed25519}
    headline: [{arm: own, metric: time, case: {operation: sign}}]
    repeats: 6
    quick: {params: {iterations: 100, warmup: 20}, sweep: {operation: [sign]}, repeats: 3}

  - name: concurrency
    scenario: pqc.concurrency
    params: {implementation: examples/own_kem.py:Hybrid, pool_size: 2}
    sweep: {users: [100, 1000]}
    arms:
      threads: {pool: threads}
      processes: {pool: processes}
    labels: {threads: A thread pool, processes: A process pool}
    headline: [{arm: processes, metric: throughput}]
    repeats: 5
    quick: {sweep: {users: [100]}, repeats: 2}

  - name: leakage
    scenario: timing.leakage
    params: {implementation: examples/own_kem.py:MlKem, algorithm: ml-kem-768}
    labels: {t: leakage score |t| of your ML-KEM-768}
    headline: [{metric: t}]
    repeats: 3
    quick: {params: {samples: 1000}, repeats: 2}
