/* ChaCha20-Poly1305, as RFC 8439 defines it. Written to be measured, and not audited. */
#include "bench_chacha.h"
#include "bench_internal.h"

/* Numbers modulo 2^130 - 5 are five limbs of 26 bits, least significant first. */
#define LIMB 0x3FFFFFFu

struct poly1305 {
    uint32_t sum[5];
    /* r's limbs 1 to 4 times five, then its limbs 0 to 4: what passes 2^130 returns times five. */
    uint32_t factors[9];
};

static void add_limbs(uint32_t limbs[5], const uint8_t bytes[16])
{
    limbs[0] += bench_load32(bytes) & LIMB;
    limbs[1] += bench_load32(bytes + 3) >> 2 & LIMB;
    limbs[2] += bench_load32(bytes + 6) >> 4 & LIMB;
    limbs[3] += bench_load32(bytes + 9) >> 6;
    limbs[4] += bench_load32(bytes + 12) >> 8;
}

static void store32(uint8_t *bytes, uint32_t word)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(word >> 8 * i);
}

static void absorb(struct poly1305 *mac, const uint8_t block[16])
{
    add_limbs(mac->sum, block);
    uint32_t a = mac->sum[0], b = mac->sum[1], c = mac->sum[2], d = mac->sum[3];
    uint32_t e = mac->sum[4] + (1u << 24);
    uint64_t carry = 0;
    for (int i = 0; i < 5; i++) {
        const uint32_t *r = mac->factors + i;
        carry += (uint64_t)a * r[4] + (uint64_t)b * r[3] + (uint64_t)c * r[2] +
                 (uint64_t)d * r[1] + (uint64_t)e * r[0];
        mac->sum[i] = (uint32_t)carry & LIMB;
        carry >>= 26;
    }
    carry += (carry << 2) + mac->sum[0];
    mac->sum[0] = (uint32_t)carry & LIMB;
    mac->sum[1] += (uint32_t)(carry >> 26);
}

static void finish(struct poly1305 *mac, const uint8_t pad[16], uint8_t tag[16])
{
    /* The sum is below twice the prime. If adding 5 carries it past 2^130, it is reduced by
     * adding that 5 and dropping the high bits, which the 128-bit tag drops anyway. */
    uint32_t carry = 5;
    for (int i = 0; i < 5; i++)
        carry = (carry + mac->sum[i]) >> 26;
    uint64_t total = carry * 5 + mac->sum[0];
    for (int i = 0; i < 4; i++) {
        total += (uint64_t)mac->sum[i + 1] * (1u << (26 - 6 * i)) + bench_load32(pad + 4 * i);
        store32(tag + 4 * i, (uint32_t)total);
        total >>= 32;
    }
}

void bench_seal(const uint8_t key[32], const uint8_t nonce[12], uint8_t *data, uint32_t size)
{
    struct bench_chacha cipher;
    struct poly1305 mac = {{0}, {0}};
    uint8_t secret[32] = {0}, last[16] = {0}, lengths[16] = {0};

    bench_chacha_init(&cipher, 20, key, 32, nonce, 12);
    bench_chacha_xor(&cipher, secret, sizeof secret);
    cipher.left = 0;
    bench_chacha_xor(&cipher, data, size);

    for (int i = 3; i < 16; i += 4)
        secret[i] &= 0x0F;
    for (int i = 4; i < 16; i += 4)
        secret[i] &= 0xFC;
    add_limbs(mac.factors + 4, secret);
    for (int i = 0; i < 4; i++)
        mac.factors[i] = 5 * mac.factors[5 + i];

    uint32_t at = 0;
    for (; size - at >= 16; at += 16)
        absorb(&mac, data + at);
    if (at < size) {
        for (uint32_t i = 0; at + i < size; i++)
            last[i] = data[at + i];
        absorb(&mac, last);
    }
    store32(lengths + 8, size);
    absorb(&mac, lengths);
    finish(&mac, secret + 16, data + size);
}
