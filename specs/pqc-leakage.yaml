name: pqc-leakage
description: Whether the time of decapsulation, signing and tag checks depends on their secrets.
# Runs on liboqs where it is installed (benchctl setup liboqs), and otherwise on cryptography.

benchmarks:
  - name: leakage
    description: >-
      The two classes of input are valid and random ciphertexts for ML-KEM, one key and random keys for
      X25519 and Ed25519, and nearly right and random guesses for the rest.
    scenario: timing.leakage
    params: {samples: 10000}
    # To see what a leak looks like: --set subject=early-exit
    sweep:
      subject: [ml-kem-768, x25519, ed25519, aes-256-gcm, chacha20-poly1305, compare-digest]
    labels:
      ml-kem-768: ML-KEM-768
      x25519: X25519
      ed25519: Ed25519
      aes-256-gcm: AES-256-GCM
      chacha20-poly1305: ChaCha20-Poly1305
      t: leakage score |t|
      smallest_leak: smallest leak that would show
    headline: [{metric: t}, {metric: smallest_leak}]
    repeats: 5
    quick: {params: {samples: 2000}, repeats: 2}
