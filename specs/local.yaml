name: local
description: What sealing every sample costs an LSL stream within one machine.
targets: {outlet: local, inlet: local}

benchmarks:
  - name: stream
    description: Secure seals each sample above liblsl. Padded sends as many bytes, unsealed.
    scenario: lsl.stream
    params: {channels: 64, rate: 1000 Hz, duration: 1 s, sustain: 0.5 s, link: local}
    arms:
      plain: {security: none}
      padded: {security: padded}             # the sealed arm's bytes, unsealed
      sealed: {security: chacha20-poly1305}
    against: {sealed: padded}                # the cost of the cryptography alone
    labels: {plain: Insecure, padded: Padded, sealed: Secure}
    headline:
      - {arm: sealed, metric: latency}
      - {arm: sealed, metric: latency, against: padded}
      - {arm: sealed, metric: delivery}
    turns: 50 ms                             # the arms alternate, so that drift hits all alike
    repeats: 16
    budgets:
      - {metric: latency, max_overhead: 5%, allowance: 100 us}
      - {metric: delivery, min: 95%}
    quick: {params: {duration: 0.3 s, sustain: 0.15 s, warmup: 20 ms}, repeats: 6}
