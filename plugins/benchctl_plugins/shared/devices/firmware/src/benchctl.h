/* benchctl's firmware library: what a port supplies, and what a kernel may use.
 * Freestanding C99, with no heap and no floating point. */
#ifndef BENCHCTL_H
#define BENCHCTL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Ports ---- */

struct bench_port {
    int (*read)(void); /* the next byte, or -1 at once if there is none */
    void (*write)(const char *bytes, size_t size);
    uint32_t (*ticks)(void); /* the cycle counter; it may wrap */
    /* Adds `chip` and `clock` (Hz) to the hello record, and whatever else is known, such as
     * `build`, a hash of the image. */
    void (*describe)(void);

    /* The rest may be NULL. */
    uint32_t (*micros)(void); /* paces a stream */
    void (*idle)(void);       /* feeds the watchdog; never called while timing */
    uint32_t (*heap_free)(void);
    uint32_t (*heap_min)(void);
    /* Called with true before a kernel's batch and with false after it, to pause a watchdog. */
    void (*busy)(bool is_busy);
};

void bench_start(const struct bench_port *port);
/* Reads what has arrived, and carries out a command once it is whole. Call it in a loop. */
void bench_poll(void);

/* Add a field to the record being written. Spaces, `$` and `*` in a text become `_`. */
void bench_put_text(const char *name, const char *text);
void bench_put_number(const char *name, uint32_t number);
void bench_put_signed(const char *name, int32_t number);

/* ---- Kernels ---- */

struct bench_kernel {
    const char *name;
    /* Untimed, before each batch; may be NULL. Returns NULL, or the reason for refusing. */
    const char *(*setup)(void);
    /* Does the work `count` times (also 0). Return something that depends on all of it. */
    uint32_t (*run)(uint32_t count);
    struct bench_kernel *next; /* the library's */
};

void bench_add_kernel(struct bench_kernel *kernel);
/* Yours to define: bench_start calls it once. */
void bench_user_kernels(void);

/* The kernel's arguments. The host refuses a trial in which one was given but never read. */
const char *bench_text(const char *name); /* "" if absent */
bool bench_text_is(const char *name, const char *text);
uint32_t bench_number(const char *name, uint32_t otherwise); /* decimal digits only */
size_t bench_hex(const char *name, uint8_t *bytes, size_t capacity); /* 0 if it is not valid */

/* Working memory, lent to whichever kernel or stream is running. */
#ifndef BENCH_SCRATCH_SIZE
#define BENCH_SCRATCH_SIZE 16384u
#endif
extern uint32_t bench_scratch[BENCH_SCRATCH_SIZE / 4];

#ifdef __cplusplus
}
#endif
#endif
