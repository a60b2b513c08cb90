/* A cipher of your own, as a kernel: Speck64/128 in counter mode, on packets of `size` bytes. */
#include "benchctl.h"

#define ROUNDS 27
#define RIGHT(x, n) ((x) >> (n) | (x) << (32 - (n)))
#define ROUND(x, y, key) (x = (RIGHT(x, 8) + y) ^ (key), y = RIGHT(y, 29) ^ x)

static uint32_t round_keys[ROUNDS], counter, size;

/* Not timed. The key and the first counter block are those of the cipher's published vector. */
static const char *setup(void)
{
    uint32_t key = 0x03020100, rest[3] = {0x0b0a0908, 0x13121110, 0x1b1a1918};
    for (uint32_t i = 0, next = 0; i < ROUNDS; i++, next = next == 2 ? 0 : next + 1) {
        round_keys[i] = key;
        ROUND(rest[next], key, i);
    }
    counter = 0x7475432d;
    size = bench_number("size", 8);
    if (size == 0 || size % 8 || size > BENCH_SCRATCH_SIZE)
        return "size must be a multiple of 8, up to 16384";
    for (uint32_t i = 0; i < size / 4; i++)
        bench_scratch[i] = 0;
    return NULL;
}

/* Timed: encrypts `count` packets in place. */
static uint32_t run(uint32_t count)
{
    while (count--)
        for (uint32_t *block = bench_scratch; block < bench_scratch + size / 4; block += 2) {
            uint32_t x = 0x3b726574, y = counter++;
            for (int i = 0; i < ROUNDS; i++)
                ROUND(x, y, round_keys[i]);
            block[0] ^= x;
            block[1] ^= y;
        }
    return bench_scratch[0];
}

void bench_user_kernels(void)
{
    static struct bench_kernel speck = {"speck", setup, run, NULL};
    bench_add_kernel(&speck);
}
