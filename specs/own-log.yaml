name: own-log
description: How do two hashes compare, by the timings that a firmware prints?
# On your board: --target serial:PORT

benchmarks:
  - name: hashes
    description: Unless a board is the target, a script on this computer stands in for one.
    scenario: device.log
    params:
      start: own/printing_board.py
      duration: 1 s
      log_metrics:
        time: {field: micros, unit: us}
        speed: {field: speed, unit: KiB/s}
    arms:
      sha256: {log_pattern: 'sha256: (?P<micros>\S+) us, (?P<speed>\S+) KiB/s'}
      blake2s: {log_pattern: 'blake2s: (?P<micros>\S+) us, (?P<speed>\S+) KiB/s'}
    labels: {sha256: SHA-256, blake2s: BLAKE2s}
    headline: [{arm: blake2s, metric: time}]
    repeats: 5
    quick: {params: {duration: 0.3 s}, repeats: 2}
