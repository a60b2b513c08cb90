/* ChaCha with any even number of rounds, and the packet loops that benchctl times.
 * Freestanding C99: the same file runs on a host and in the firmware. */
#ifndef BENCH_CHACHA_H
#define BENCH_CHACHA_H

#include <stdint.h>

#define BENCH_CHACHA_BLOCK 64u

struct bench_chacha {
    uint32_t state[16];
    union {
        uint32_t words[16];
        uint8_t bytes[BENCH_CHACHA_BLOCK];
    } block;
    uint32_t left; /* bytes of `block` not used yet */
    uint32_t rounds;
};

enum bench_keystream { BENCH_CONTINUOUS, BENCH_NO_STRADDLE, BENCH_FRESH };

struct bench_link {
    struct bench_chacha cipher;
    uint8_t *packet;
    uint32_t size;
    uint32_t keystream;
    uint32_t worst_left; /* the `left` at which a packet costs most */
};

static inline uint32_t bench_load32(const uint8_t *p)
{
    return p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
}

/* A key has 16 or 32 bytes. A nonce has 8 (the original layout) or 12 (RFC 8439). */
void bench_chacha_init(struct bench_chacha *cipher, uint32_t rounds, const uint8_t *key,
                       uint32_t key_size, const uint8_t *nonce, uint32_t nonce_size);
void bench_chacha_block(struct bench_chacha *cipher);
void bench_chacha_xor(struct bench_chacha *cipher, uint8_t *data, uint32_t size);

/* Keys the link with zeros; the key's value does not change the work. */
void bench_link_init(struct bench_link *link, uint32_t rounds, uint32_t key_size,
                     uint32_t keystream, uint8_t *packet, uint32_t size);

/* Both encrypt `count` packets in place, and return the number of blocks that this took. */
uint32_t bench_link_packets(struct bench_link *link, uint32_t count);
uint32_t bench_link_worst_packets(struct bench_link *link, uint32_t count);

#endif
