name: chacha
description: Should a radio link move from ChaCha12 to ChaCha20? The cost on this machine.

benchmarks:
  - name: rounds
    scenario: chacha.packets
    params: {key_bits: 128}
    sweep:
      packet: [8 B, 14 B]
      packet_rate: [50 Hz, 150 Hz, 250 Hz, 1000 Hz]
    arms:
      chacha12: {rounds: 12}
      chacha20: {rounds: 20}
    labels: {chacha12: ChaCha12, chacha20: ChaCha20, cpu: CPU use}
    headline:
      - {arm: chacha20, metric: time, case: {packet: 8 B, packet_rate: 1000 Hz}}
      - {arm: chacha20, metric: cpu, case: {packet: 14 B, packet_rate: 1000 Hz}}
    repeats: 10
    budgets:
      - {metric: cpu, warn: 1%, max: 5%}                              # this decides
      - {metric: time, warn: 10%, max_overhead: 20%, advisory: true}  # a relative rule disagrees
    quick: {sweep: {packet_rate: [50 Hz, 1000 Hz]}, repeats: 3}

  - name: keystream
    description: How the keystream is used can matter more than the rounds.
    scenario: chacha.packets
    params: {key_bits: 128, packet: 14 B, packet_rate: 1000 Hz}
    sweep: {rounds: [8, 12, 20]}
    arms:
      continuous: {keystream: continuous}
      no-straddle: {keystream: no-straddle}
      fresh: {keystream: fresh}
    repeats: 10
    quick: {sweep: {rounds: [20]}, repeats: 3}

  - name: bulk
    description: The portable C beside a vectorised library.
    scenario: chacha.packets
    params: {packet: 16 KiB}
    arms:
      portable: {implementation: portable}
      libsodium: {implementation: libsodium}
    repeats: 10
    quick: {repeats: 3}
