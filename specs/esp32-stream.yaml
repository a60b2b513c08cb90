name: esp32-stream
description: What sealing every sample costs an ESP32 that streams them.
targets: {device: "qemu://esp32c3"}          # on a board: --target serial:PORT

x-question: &question
  scenario: device.stream
  arms:
    plain: {security: none}
    sealed: {security: chacha20-poly1305}
  labels: {plain: Insecure, sealed: Encrypted, cpu: CPU use, push_time: push time}
  repeats: 5
  budgets:
    - {metric: cpu, warn: 25%, max: 50%}
    - {metric: push_p95, max: 100 us}
    # Only a board can pass this: in QEMU, loss is a lower bound.
    - {metric: loss, max: 0.1%, advisory: true}
  quick: {params: {duration: 0.2 s}, repeats: 2}

# The range of cycles per instruction is an assumption for QEMU. A board ignores it.
benchmarks:
  - name: rate
    <<: *question
    params: {channels: 8, duration: 4 s, baud: 2000000, cycles_per_instruction: [1, 3]}
    sweep: {rate: [250 Hz, 500 Hz, 1000 Hz]}
    headline:
      - {arm: sealed, metric: cpu, case: {rate: 1000 Hz}}
      - {arm: sealed, metric: push_time, case: {rate: 1000 Hz}}
      - {arm: sealed, metric: loss, case: {rate: 1000 Hz}}

  - name: channels
    <<: *question
    params: {rate: 250 Hz, duration: 4 s, baud: 2000000, cycles_per_instruction: [1, 3]}
    sweep: {channels: [4, 8, 16, 32, 64]}
    headline: [{arm: sealed, metric: cpu, case: {channels: 64}}]
