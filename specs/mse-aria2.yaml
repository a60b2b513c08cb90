name: mse-aria2
description: What RC4 costs a download from a client that benchctl starts. Needs aria2c.
# For your own client, change the command. Every way of finding other peers is off in this one.

benchmarks:
  - name: transfer
    scenario: mse.transfer
    params:
      size: 256 MiB
      client: >-
        aria2c --no-conf --dir={folder} --interface={address} --listen-port={port} --disable-ipv6
        --enable-dht=false --enable-dht6=false --bt-enable-lpd=false --enable-peer-exchange=false
        --bt-seed-unverified --seed-ratio=0.0 {torrent}
    arms:
      plain: {cipher: none}
      rc4: {cipher: rc4}
    labels: {plain: Plain, rc4: RC4, initiator_cpu_per_byte: client CPU per byte}
    headline: [{arm: rc4, metric: throughput}, {arm: rc4, metric: initiator_cpu_per_byte}]
    repeats: 5
    quick: {params: {size: 32 MiB}, repeats: 2}
