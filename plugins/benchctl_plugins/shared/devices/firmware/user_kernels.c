/* Add your own kernels here, and time them with the scenario device.kernel. */
#include "benchctl.h"

static uint32_t size;

static const char *setup_fletcher(void)
{
    size = bench_number("size", 64);
    if (size > BENCH_SCRATCH_SIZE)
        return "size is too large";
    for (uint32_t i = 0; i < size; i++)
        ((uint8_t *)bench_scratch)[i] = (uint8_t)i;
    return NULL;
}

static uint32_t run_fletcher(uint32_t count)
{
    const uint8_t *bytes = (const uint8_t *)bench_scratch;
    uint32_t low = 0, high = 0;
    while (count--)
        for (uint32_t i = 0; i < size; i++)
            high += low += bytes[i];
    return high << 16 | (low & 0xFFFF);
}

void bench_user_kernels(void)
{
    static struct bench_kernel fletcher = {"fletcher", setup_fletcher, run_fletcher, NULL};
    bench_add_kernel(&fletcher);
}
