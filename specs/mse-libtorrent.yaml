name: mse-libtorrent
description: What Message Stream Encryption costs with a real client. Needs the package libtorrent.

benchmarks:
  - name: handshake
    description: libtorrent takes each role in turn, and benchctl the other.
    scenario: mse.handshake
    params: {peer: libtorrent, connections: 100}
    sweep: {peer_role: [receiver, initiator]}
    arms: &ciphers
      plain: {cipher: none}
      rc4: {cipher: rc4}
    labels: &labels {plain: Plain BitTorrent, rc4: Standard MSE}
    headline: [{arm: rc4, metric: time}]
    turns: 20 ms
    repeats: 5
    budgets:
      - {metric: time, stat: p99, max: 500 ms}
      - {metric: success, min: 100%}
    quick: {repeats: 2}

  - name: transfer-capped
    scenario: mse.transfer
    params: {peer: libtorrent, bandwidth: 100 Mbit/s, size: 16 MiB}
    arms: *ciphers
    labels: *labels
    headline: [{arm: rc4, metric: throughput}]
    repeats: 5
    budgets:
      - {metric: throughput, max_overhead: 10%}
    quick: {params: {size: 2 MiB}, repeats: 2}

  - name: transfer-uncapped
    scenario: mse.transfer
    params: {peer: libtorrent, size: 256 MiB}
    arms: *ciphers
    labels: *labels
    headline: [{arm: rc4, metric: throughput}]
    repeats: 5
    quick: {params: {size: 16 MiB}, repeats: 2}
