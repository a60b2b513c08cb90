#include "bench_chacha.h"

#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))
#define STEP(a, b, d, n) (a += b, d ^= a, d = ROTATE(d, n))
#define QUARTER(a, b, c, d) \
    (STEP(a, b, d, 16), STEP(c, d, b, 12), STEP(a, b, d, 8), STEP(c, d, b, 7))

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define LITTLE(x) __builtin_bswap32(x)
#else
#define LITTLE(x) (x)
#endif
#define EMIT(i) (cipher->block.words[i] = LITTLE(x##i + in[i]))

void bench_chacha_init(struct bench_chacha *cipher, uint32_t rounds, const uint8_t *key,
                       uint32_t key_size, const uint8_t *nonce, uint32_t nonce_size)
{
    const char *constant = key_size == 32 ? "expand 32-byte k" : "expand 16-byte k";
    for (uint32_t i = 0; i < 4; i++) {
        cipher->state[i] = bench_load32((const uint8_t *)constant + 4 * i);
        cipher->state[4 + i] = bench_load32(key + 4 * i);
        cipher->state[8 + i] = bench_load32(key + key_size - 16 + 4 * i);
        cipher->state[12 + i] = 0;
    }
    for (uint32_t i = 0; i < nonce_size / 4; i++)
        cipher->state[16 - nonce_size / 4 + i] = bench_load32(nonce + 4 * i);
    cipher->rounds = rounds;
    cipher->left = 0;
}

void bench_chacha_block(struct bench_chacha *cipher)
{
    uint32_t *in = cipher->state;
    uint32_t x0 = in[0], x1 = in[1], x2 = in[2], x3 = in[3];
    uint32_t x4 = in[4], x5 = in[5], x6 = in[6], x7 = in[7];
    uint32_t x8 = in[8], x9 = in[9], x10 = in[10], x11 = in[11];
    uint32_t x12 = in[12], x13 = in[13], x14 = in[14], x15 = in[15];

    for (uint32_t pairs = cipher->rounds / 2; pairs; pairs--) {
        QUARTER(x0, x4, x8, x12);
        QUARTER(x1, x5, x9, x13);
        QUARTER(x2, x6, x10, x14);
        QUARTER(x3, x7, x11, x15);
        QUARTER(x0, x5, x10, x15);
        QUARTER(x1, x6, x11, x12);
        QUARTER(x2, x7, x8, x13);
        QUARTER(x3, x4, x9, x14);
    }
    EMIT(0), EMIT(1), EMIT(2), EMIT(3), EMIT(4), EMIT(5), EMIT(6), EMIT(7);
    EMIT(8), EMIT(9), EMIT(10), EMIT(11), EMIT(12), EMIT(13), EMIT(14), EMIT(15);
    if (++in[12] == 0)
        in[13]++;
}

/* Its fixed length lets a compiler use vector instructions. */
static void xor_block(uint8_t *restrict data, const uint8_t *restrict stream)
{
    for (uint32_t i = 0; i < BENCH_CHACHA_BLOCK; i++)
        data[i] ^= stream[i];
}

void bench_chacha_xor(struct bench_chacha *cipher, uint8_t *data, uint32_t size)
{
    uint32_t left = cipher->left;
    while (size) {
        if (left == 0) {
            bench_chacha_block(cipher);
            left = BENCH_CHACHA_BLOCK;
        }
        const uint8_t *stream = cipher->block.bytes + BENCH_CHACHA_BLOCK - left;
        uint32_t take = size < left ? size : left;
        if (take == BENCH_CHACHA_BLOCK)
            xor_block(data, stream);
        else
            for (uint32_t i = 0; i < take; i++)
                data[i] ^= stream[i];
        data += take;
        size -= take;
        left -= take;
    }
    cipher->left = left;
}

void bench_link_init(struct bench_link *link, uint32_t rounds, uint32_t key_size,
                     uint32_t keystream, uint8_t *packet, uint32_t size)
{
    static const uint8_t zeros[32] = {0};
    /* A continuous keystream stops only at multiples of `step`. The dearest packet starts as
     * many blocks as any does, and if it can, it also uses up the tail of an old one. */
    uint32_t tail = size % BENCH_CHACHA_BLOCK, step = tail & (0u - tail);
    bench_chacha_init(&link->cipher, rounds, zeros, key_size, zeros, 8);
    link->packet = packet;
    link->size = size;
    link->keystream = keystream;
    link->worst_left = keystream == BENCH_CONTINUOUS && tail > step ? step : 0;
}

/* Each packet is folded into the caller's buffer, so no optimiser can leave one out. */
static inline void encrypt_packet(struct bench_link *link)
{
    if (link->keystream == BENCH_FRESH ||
        (link->keystream == BENCH_NO_STRADDLE && link->cipher.left < link->size))
        link->cipher.left = 0;
    bench_chacha_xor(&link->cipher, link->packet, link->size);
}

uint32_t bench_link_packets(struct bench_link *link, uint32_t count)
{
    uint32_t first = link->cipher.state[12];
    while (count--)
        encrypt_packet(link);
    return link->cipher.state[12] - first;
}

uint32_t bench_link_worst_packets(struct bench_link *link, uint32_t count)
{
    uint32_t first = link->cipher.state[12];
    while (count--) {
        link->cipher.left = link->worst_left;
        encrypt_packet(link);
    }
    return link->cipher.state[12] - first;
}
