name: own-cipher
description: What does a cipher of your own cost beside ChaCha20, on each platform?
# Over SSH: --only host --target ssh://HOST
# On a board: flash `benchctl firmware esp-idf FOLDER --source own/speck.c`,
# then --only esp32c3 --target serial:PORT --repeats 10
# To have either in the table across platforms, add a benchmark for it.

x-question: &question
  scenario: device.kernel
  params: {sources: [own/speck.c], args: {size: "{size}"}}
  sweep: {size: [8, 64]}
  arms:
    chacha20: {kernel: chacha-packet}
    speck: {kernel: speck, expect: 2356127048}     # 0x8c6fa548, from the published vector
  labels: {chacha20: ChaCha20, speck: Speck64/128}

benchmarks:
  - name: host
    <<: *question
    headline: [{arm: speck, metric: time}]
    repeats: 10
    quick: {repeats: 3}

  - name: esp8266
    <<: *question
    targets: {device: "qemu://esp8266"}
    headline: &counted [{arm: speck, metric: instructions}]
    repeats: 2

  - name: esp32c3
    <<: *question
    targets: {device: "qemu://esp32c3"}
    headline: *counted
    repeats: 2
