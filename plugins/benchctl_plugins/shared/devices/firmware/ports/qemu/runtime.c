/* What compiled C calls without being asked. On a real chip the ROM or the SDK has these. */
#include <stddef.h>
#include <stdint.h>

/* Weak, so that a kernel may bring its own; and never turned into a call to itself. */
#define HELPER __attribute__((weak, used, optimize("no-tree-loop-distribute-patterns")))

typedef uint32_t __attribute__((may_alias)) word;

HELPER void *memcpy(void *to, const void *from, size_t size)
{
    uint8_t *out = to;
    const uint8_t *in = from;
    if (((uintptr_t)to | (uintptr_t)from) % 4 == 0)
        for (; size >= 4; size -= 4, out += 4, in += 4)
            *(word *)out = *(const word *)in;
    while (size--)
        *out++ = *in++;
    return to;
}

HELPER void *memset(void *to, int value, size_t size)
{
    uint8_t *out = to;
    if ((uintptr_t)to % 4 == 0)
        for (; size >= 4; size -= 4, out += 4)
            *(word *)out = (uint8_t)value * 0x01010101u;
    while (size--)
        *out++ = (uint8_t)value;
    return to;
}

HELPER void *memmove(void *to, const void *from, size_t size)
{
    if ((uintptr_t)to <= (uintptr_t)from)
        return memcpy(to, from, size);
    while (size--)
        ((uint8_t *)to)[size] = ((const uint8_t *)from)[size];
    return to;
}

HELPER int memcmp(const void *left, const void *right, size_t size)
{
    for (const uint8_t *a = left, *b = right; size--; a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}

#ifdef __XTENSA__
/* The lx106 keeps only the low half of a product and cannot divide, and its libgcc leaves both
 * to the chip's ROM. */

HELPER uint64_t __umulsidi3(uint32_t a, uint32_t b)
{
    uint32_t a0 = a & 0xFFFF, a1 = a >> 16, b0 = b & 0xFFFF, b1 = b >> 16;
    uint32_t middle = a1 * b0 + (a0 * b0 >> 16);
    uint32_t high = a1 * b1 + (middle >> 16) + ((a0 * b1 + (middle & 0xFFFF)) >> 16);
    return (uint64_t)high << 32 | a * b;
}

HELPER uint64_t __muldi3(uint64_t a, uint64_t b)
{
    uint32_t cross = (uint32_t)(a >> 32) * (uint32_t)b + (uint32_t)a * (uint32_t)(b >> 32);
    return __umulsidi3((uint32_t)a, (uint32_t)b) + ((uint64_t)cross << 32);
}

HELPER uint32_t __udivsi3(uint32_t dividend, uint32_t divisor)
{
    if (divisor == 0)
        __asm__ volatile("ill");
    uint32_t quotient = 0, bit = 1;
    for (; divisor < dividend && !(divisor >> 31); divisor <<= 1)
        bit <<= 1;
    for (; bit; bit >>= 1, divisor >>= 1)
        if (dividend >= divisor) {
            dividend -= divisor;
            quotient |= bit;
        }
    return quotient;
}

HELPER uint32_t __umodsi3(uint32_t dividend, uint32_t divisor)
{
    return dividend - divisor * __udivsi3(dividend, divisor);
}

HELPER int32_t __divsi3(int32_t a, int32_t b)
{
    uint32_t quotient =
        __udivsi3(a < 0 ? 0u - (uint32_t)a : (uint32_t)a, b < 0 ? 0u - (uint32_t)b : (uint32_t)b);
    return (int32_t)((a < 0) != (b < 0) ? 0u - quotient : quotient);
}

HELPER int32_t __modsi3(int32_t a, int32_t b)
{
    return a - b * __divsi3(a, b);
}
#endif
