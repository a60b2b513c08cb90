/* The shared library that a host times. */
#include <stddef.h>

#include "bench_chacha.h"
#include "bench_export.h"

/* libsodium's crypto_stream_chacha20_xor_ic */
typedef int sodium_xor(uint8_t *out, const uint8_t *in, unsigned long long size,
                       const uint8_t *nonce, uint64_t block, const uint8_t *key);

EXPORT void host_keystream(uint32_t rounds, const uint8_t *key, uint32_t key_size,
                           const uint8_t *nonce, uint32_t nonce_size, uint8_t *zeros, uint32_t size)
{
    struct bench_chacha cipher;
    bench_chacha_init(&cipher, rounds, key, key_size, nonce, nonce_size);
    bench_chacha_xor(&cipher, zeros, size);
}

EXPORT size_t host_link_size(void)
{
    return sizeof(struct bench_link);
}

EXPORT void host_link_init(struct bench_link *link, uint32_t rounds, uint32_t key_size,
                           uint32_t keystream, uint8_t *packet, uint32_t size)
{
    bench_link_init(link, rounds, key_size, keystream, packet, size);
}

EXPORT uint32_t host_packets(struct bench_link *link, uint32_t count)
{
    return bench_link_packets(link, count);
}

EXPORT uint32_t host_worst_packets(struct bench_link *link, uint32_t count)
{
    return bench_link_worst_packets(link, count);
}

EXPORT void host_sodium_packets(sodium_xor *encrypt, uint8_t *packet, uint32_t size, uint32_t count)
{
    static const uint8_t zeros[32] = {0};
    uint64_t blocks = ((uint64_t)size + BENCH_CHACHA_BLOCK - 1) / BENCH_CHACHA_BLOCK;
    for (uint32_t i = 0; i < count; i++)
        encrypt(packet, packet, size, zeros, i * blocks, zeros);
}

/* libsodium's randombytes_buf_deterministic: it clears the packet, then encrypts it in place. */
typedef void sodium_stream(void *out, size_t size, const uint8_t *key);

EXPORT void host_sodium_streams(sodium_stream *fill, uint8_t *packet, uint32_t size, uint32_t count)
{
    static const uint8_t zeros[32] = {0};
    for (uint32_t i = 0; i < count; i++)
        fill(packet, size, zeros);
}
