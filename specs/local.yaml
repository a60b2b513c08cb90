name: local
description: What sealing every sample costs an LSL stream within one machine.
targets: {outlet: local, inlet: local}

benchmarks:
  - name: stream
    scenario: lsl.stream
    params: {channels: 64, rate: 1000 Hz, duration: 30 s, link: local}
    arms:
      plain: {security: none}
      padded: {security: padded}             # the sealed arm's bytes, unsealed
      sealed: {security: chacha20-poly1305}
    against: {sealed: padded}                # the cost of the cryptography alone
    repeats: 5
    budgets:
      - {metric: latency, max_overhead: 5%, allowance: 100 us}
      - {metric: delivery, min: 95%}
    quick: {params: {duration: 1 s}, repeats: 3}
