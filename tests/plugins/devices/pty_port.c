/* A port for the host, so that the real firmware can stand in for a board on a pty.
 * Its "cycles" are nanoseconds. With SLOW_US set, each record takes that long to write. */
#include <poll.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "benchctl.h"

static uint64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static int port_read(void)
{
    struct pollfd input = {0, POLLIN, 0};
    uint8_t byte;
    if (poll(&input, 1, 0) <= 0)
        return -1;
    if (read(0, &byte, 1) != 1)
        exit(0);
    return byte;
}

static void port_write(const char *bytes, size_t size)
{
    if (getenv("SLOW_US"))
        usleep(atoi(getenv("SLOW_US")));
    for (ssize_t done; size; bytes += done, size -= done)
        if ((done = write(1, bytes, size)) < 0)
            exit(0);
}

/* Both counters start close to their wrap. */
static uint64_t start;
static uint32_t ticks(void) { return (uint32_t)(nanoseconds() - start - 500000000u); }
static uint32_t micros(void) { return (uint32_t)((nanoseconds() - start) / 1000 - 1000000); }
static uint32_t heap_free(void) { return 113000; }
static uint32_t heap_min(void) { return 85000; }
static void idle(void) { usleep(100); }

static void describe(void)
{
    bench_put_text("chip", "stand-in");
    bench_put_number("clock", 1000000000);
    bench_put_number("tick_rate", 1000);
    bench_put_signed("rssi", -37);
    bench_put_number("wifi_channel", 10);
}

int main(void)
{
    static const struct bench_port port = {port_read, port_write, ticks,     describe,
                                           micros,    idle,       heap_free, heap_min};
    start = nanoseconds();
    bench_start(&port);
    for (;;)
        bench_poll();
}
