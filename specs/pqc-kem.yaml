name: pqc-kem
description: What a post-quantum or hybrid key exchange costs against X25519, alone and under load.
# Runs on liboqs where it is installed (benchctl setup liboqs), and otherwise on cryptography.

benchmarks:
  - name: kem
    description: X-Wing and the HKDF hybrid each combine X25519 with ML-KEM-768.
    scenario: pqc.kem
    sweep: {operation: [handshake, keygen, encapsulate, decapsulate]}
    arms:
      x25519: {algorithm: x25519}
      ml-kem-768: {algorithm: ml-kem-768}
      ml-kem-1024: {algorithm: ml-kem-1024}    # liboqs also has ml-kem-512
      x-wing: {algorithm: x-wing}
      hkdf-hybrid: {algorithm: hkdf-hybrid}
    labels:
      x25519: X25519
      ml-kem-768: ML-KEM-768
      ml-kem-1024: ML-KEM-1024
      x-wing: X-Wing
      hkdf-hybrid: HKDF hybrid
    headline:
      - {arm: ml-kem-768, metric: time, case: {operation: handshake}}
      - {arm: hkdf-hybrid, metric: time, case: {operation: handshake}}
    repeats: 6
    quick: {params: {iterations: 100, warmup: 20}, repeats: 3}

  - name: primitives
    scenario: pqc.primitive
    sweep: {algorithm: [aes-256-gcm, hkdf-sha256, fingerprint]}
    repeats: 6
    quick: {params: {iterations: 100, warmup: 20}, repeats: 3}

  - name: concurrency
    scenario: pqc.concurrency
    params: {algorithm: hkdf-hybrid, pool_size: 2}    # on more cores: --set pool_size=8
    sweep: {users: [100, 500, 1000, 5000]}
    arms:
      threads: {pool: threads}
      processes: {pool: processes}
    labels: {threads: Thread pool, processes: Process pool}
    headline: [{arm: threads, metric: throughput}, {arm: processes, metric: throughput}]
    repeats: 5
    quick: {sweep: {users: [100, 500]}, repeats: 2}
