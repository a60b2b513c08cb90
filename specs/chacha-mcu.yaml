name: chacha-mcu
description: Should a radio link move from ChaCha12 to ChaCha20? The cost on its microcontrollers.
# On a board: --only esp32c3 --target serial:PORT

x-question: &question
  scenario: chacha.packets
  sweep:
    packet: [8 B, 14 B]
    packet_rate: [50 Hz, 150 Hz, 250 Hz, 1000 Hz]
  arms:
    chacha12: {rounds: 12}
    chacha20: {rounds: 20}
  labels: {chacha12: ChaCha12, chacha20: ChaCha20, cpu: CPU use}
  headline:
    - {arm: chacha20, metric: instructions, case: {packet: 8 B, packet_rate: 1000 Hz}}
    - {arm: chacha20, metric: cpu, case: {packet: 14 B, packet_rate: 1000 Hz}}
  repeats: 3
  budgets:
    - {metric: cpu, warn: 1%, max: 5%}
    - {metric: instructions, warn: 10%, max_overhead: 20%, advisory: true}
  quick: {sweep: {packet_rate: [1000 Hz]}, repeats: 2}

# QEMU counts instructions. The range of cycles is an assumption, for loads, taken branches and
# a warm flash cache; without it no budget on a time could pass. A board ignores it.
benchmarks:
  - name: esp8285
    <<: *question
    targets: {device: "qemu://esp8266"}
    params: {key_bits: 128, clock: 80 MHz, cycles_per_instruction: [1, 3]}

  - name: esp32c3
    <<: *question
    targets: {device: "qemu://esp32c3"}
    params: {key_bits: 128, clock: 160 MHz, cycles_per_instruction: [1, 3]}
