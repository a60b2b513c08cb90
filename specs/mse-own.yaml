name: mse-own
description: Your own cipher beside OpenSSL's. Copy it, and name your code.

benchmarks:
  - name: cipher
    scenario: mse.cipher
    params: {cipher: rc4}    # which the implementation must match
    sweep: {size: [1 KiB, 16 KiB]}
    arms:
      openssl: {}
      own: {implementation: examples/own_rc4.py:Rc4}
    labels: {openssl: OpenSSL, own: Your RC4}
    headline: [{arm: own, metric: throughput, case: {size: 16 KiB}}]
    repeats: 8
    quick: {sweep: {size: [16 KiB]}, repeats: 3}
