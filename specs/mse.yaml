name: mse
description: What BitTorrent's Message Stream Encryption costs in time, throughput and memory.

benchmarks:
  - name: handshake
    scenario: mse.handshake                  # for two hosts: --target receiver=ssh://HOST
    arms:
      plain: {cipher: none}
      dh-768: {dh_bits: 768}
      dh-768-reused: {dh_bits: 768, reuse_key_pair: true}
      dh-1024: {dh_bits: 1024}               # non-standard
    against: {dh-768-reused: dh-768, dh-1024: dh-768}
    labels:
      plain: Plain BitTorrent
      dh-768: Standard MSE
      dh-768-reused: MSE, key pair reused
      dh-1024: MSE, 1024-bit DH
    headline: [{arm: dh-768, metric: time}]
    turns: 10 ms
    repeats: 10
    budgets:
      - {metric: time, stat: p99, max: 500 ms}
      - {metric: success, min: 100%}
    quick: {params: {connections: 50}, repeats: 3}

  - name: dh
    scenario: mse.dh
    arms:
      dh-768: {dh_bits: 768}
      dh-1024: {dh_bits: 1024}
    repeats: 10
    quick: {repeats: 3}

  - name: cipher
    scenario: mse.cipher
    sweep: {operation: [encrypt, decrypt], size: [1 KiB, 16 KiB, 1 MiB]}
    arms:
      rc4: {cipher: rc4}
      aes-128: {cipher: aes-128-cfb}         # non-standard
      aes-256: {cipher: aes-256-cfb}
    labels: {rc4: RC4, aes-128: AES-128, aes-256: AES-256}
    repeats: 8
    quick: {sweep: {operation: [encrypt, decrypt], size: [16 KiB]}, repeats: 3}

  - name: cipher-reuse
    scenario: mse.cipher
    sweep: {cipher: [rc4, aes-128-cfb], size: [1 KiB, 16 KiB]}
    arms:
      reused: {reuse_cipher: true}
      afresh: {reuse_cipher: false}
    repeats: 6
    quick: {sweep: {cipher: [rc4], size: [16 KiB]}, repeats: 3}

  - name: stream
    scenario: mse.stream
    sweep: {size: [1 KiB, 16 KiB, 64 KiB]}
    arms: &ciphers
      plain: {cipher: none}
      rc4: {cipher: rc4}
      aes-128: {cipher: aes-128-cfb}
      aes-256: {cipher: aes-256-cfb}
    labels: &labels
      plain: Plain BitTorrent
      rc4: Standard MSE
      aes-128: MSE with AES-128
      aes-256: MSE with AES-256
    repeats: 8
    quick: {sweep: {size: [16 KiB]}, repeats: 3}

  - name: transfer-capped
    scenario: mse.transfer
    params: {bandwidth: 100 Mbit/s, size: 4 MiB}
    arms: *ciphers
    labels: *labels
    headline: [{arm: rc4, metric: throughput}]
    turns: 100 ms
    repeats: 5
    budgets:
      - {metric: throughput, max_overhead: 10%}
    quick: {params: {size: 1 MiB}, repeats: 3}

  - name: transfer-uncapped
    scenario: mse.transfer
    params: {size: 128 MiB}
    arms: *ciphers
    labels: *labels
    headline: [{arm: rc4, metric: throughput}]
    turns: 25 ms
    repeats: 8
    quick: {params: {size: 16 MiB}, repeats: 3}

  - name: cipher-memory
    scenario: mse.memory
    params: {item: cipher}
    arms:
      rc4: {cipher: rc4}
      aes-128: {cipher: aes-128-cfb}
    repeats: 5
    quick: {repeats: 2}

  - name: handshake-memory
    scenario: mse.memory
    params: {item: handshake}
    repeats: 5
    quick: {repeats: 2}

  - name: connection-memory
    scenario: mse.memory
    params: {item: connection}
    arms:
      plain: {cipher: none}
      rc4: {cipher: rc4}
    labels: {plain: Plain BitTorrent, rc4: Standard MSE}
    headline: [{arm: rc4, metric: memory}]
    repeats: 5
    budgets:                                 # 100 MB for 100 connections, at each end
      - {metric: memory, max: 1 MB}
      - {metric: receiver_memory, max: 1 MB}
    quick: {repeats: 2}
