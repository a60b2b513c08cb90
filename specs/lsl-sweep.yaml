name: lsl-sweep
description: How the cost of sealing an LSL stream changes with its rate and its channels.

benchmarks:
  - name: stream
    description: Secure seals each sample above liblsl. Padded sends as many bytes, unsealed.
    scenario: lsl.stream
    params: {duration: 1 s, sustain: 0.5 s}  # many short repeats tell more than a few long ones
    sweep:
      rate: [250 Hz, 500 Hz, 1000 Hz, 2000 Hz]
      channels: [4, 16, 64]
    arms:
      plain: {security: none}
      padded: {security: padded}
      sealed: {security: chacha20-poly1305}
    against: {sealed: padded}
    labels: {plain: Insecure, padded: Padded, sealed: Secure}
    headline:
      - {arm: sealed, metric: latency}
      - {arm: sealed, metric: latency, against: padded}
      - {arm: sealed, metric: delivery}
    turns: 50 ms
    repeats: 7
    budgets:
      - {metric: latency, max_overhead: 5%, allowance: 100 us}
      - {metric: delivery, min: 95%}
    quick:
      params: {duration: 0.4 s, sustain: 0.2 s}
      sweep: {rate: [250 Hz, 2000 Hz], channels: [64]}
      repeats: 3
