/* The built-in ChaCha kernels, and the command that lets the host check their cipher. */
#include "bench_chacha.h"
#include "bench_internal.h"

static struct bench_link radio;

static const char *setup_link(void)
{
    uint32_t size = bench_number("size", BENCH_CHACHA_BLOCK);
    uint32_t key_size = bench_number("key_size", 32), rounds = bench_number("rounds", 20);
    if (size > BENCH_SCRATCH_SIZE)
        return "the packet does not fit its scratch memory";
    if ((key_size != 16 && key_size != 32) || rounds % 2)
        return "key size must be 16 or 32, and rounds even";
    uint32_t keystream = bench_number("keystream", BENCH_CONTINUOUS);
    if (keystream > BENCH_FRESH)
        return "keystream is 0 (continuous), 1 (no-straddle) or 2 (fresh)";
    bench_link_init(&radio, rounds, key_size, keystream, (uint8_t *)bench_scratch, size);
    return NULL;
}

static uint32_t run_packets(uint32_t count)
{
    return bench_link_packets(&radio, count);
}

static uint32_t run_worst_packets(uint32_t count)
{
    return bench_link_worst_packets(&radio, count);
}

static uint32_t run_blocks(uint32_t count)
{
    while (count--)
        bench_chacha_block(&radio.cipher);
    return radio.cipher.block.words[0];
}

void bench_chacha_kernels(void)
{
    static struct bench_kernel packets = {"chacha-packet", setup_link, run_packets, NULL};
    static struct bench_kernel worst = {"chacha-worst", setup_link, run_worst_packets, NULL};
    static struct bench_kernel blocks = {"chacha-block", setup_link, run_blocks, NULL};
    bench_add_kernel(&packets);
    bench_add_kernel(&worst);
    bench_add_kernel(&blocks);
}

const char *bench_keystream_command(void)
{
    uint8_t key[32], nonce[12], stream[2 * BENCH_CHACHA_BLOCK] = {0};
    size_t key_size = bench_hex("key", key, sizeof key);
    size_t nonce_size = bench_hex("nonce", nonce, sizeof nonce);
    if ((key_size != 16 && key_size != 32) || (nonce_size != 8 && nonce_size != 12))
        return "a key has 16 or 32 bytes, and a nonce 8 or 12";
    bench_chacha_init(&radio.cipher, bench_number("rounds", 20), key, key_size, nonce, nonce_size);
    bench_chacha_xor(&radio.cipher, stream, sizeof stream);
    bench_begin("keystream");
    bench_put_base64("data", stream, sizeof stream);
    bench_end();
    return NULL;
}
