name: pqc-signatures
description: What post-quantum and composite signatures and certificates cost against Ed25519.
# Runs on liboqs where it is installed (benchctl setup liboqs), and otherwise on cryptography.

benchmarks:
  - name: signature
    description: Composite signs with both ML-DSA-65 and Ed25519.
    scenario: pqc.signature
    params: {message_size: 32 B}
    sweep: {operation: [sign, verify, keygen, cycle]}
    arms:
      ed25519: {algorithm: ed25519}
      ml-dsa-44: {algorithm: ml-dsa-44}
      ml-dsa-65: {algorithm: ml-dsa-65}
      ml-dsa-87: {algorithm: ml-dsa-87}
      composite: {algorithm: ml-dsa-65-ed25519}
    labels:
      ed25519: Ed25519
      ml-dsa-44: ML-DSA-44
      ml-dsa-65: ML-DSA-65
      ml-dsa-87: ML-DSA-87
      composite: Composite
      sign: signing
      verify: verifying
      cycle: a whole cycle
    headline:
      - {arm: ml-dsa-65, metric: time, case: {operation: sign}}
      - {arm: ml-dsa-65, metric: time, case: {operation: verify}}
      - {arm: composite, metric: time, case: {operation: cycle}}
    repeats: 6
    quick: {params: {iterations: 100, warmup: 20}, repeats: 3}

  - name: certificate
    scenario: pqc.certificate
    sweep: {operation: [build, verify]}
    arms:
      ed25519: {algorithm: ed25519}
      ml-dsa-65: {algorithm: ml-dsa-65}
      alt-signature: {algorithm: alt-signature}    # Ed25519, with ML-DSA-65 in its extensions
      composite: {algorithm: ml-dsa-65-ed25519}
    labels:
      ed25519: Ed25519
      ml-dsa-65: ML-DSA-65
      alt-signature: Alternative signature
      composite: Composite
      build: issuing
      verify: verifying
    headline: [{arm: composite, metric: time, case: {operation: build}}]
    repeats: 6
    quick: {params: {iterations: 100, warmup: 20}, repeats: 3}
