/* The port for a computer: a shared library that takes commands from memory. The caller has the
 * clock, and times host_run. */
#include "bench_export.h"
#include "bench_internal.h"

static const char *command;
static char answer[2048];
static size_t answer_size;

static int read_command(void)
{
    return *command ? (uint8_t)*command++ : -1;
}

static void write_answer(const char *bytes, size_t size)
{
    while (size-- && answer_size < sizeof answer - 1)
        answer[answer_size++] = *bytes++;
}

static uint32_t no_ticks(void)
{
    return 0;
}

static void describe(void)
{
}

EXPORT void host_start(void)
{
    static const struct bench_port port = {
        .read = read_command, .write = write_answer, .ticks = no_ticks, .describe = describe};
    bench_start(&port);
}

EXPORT const char *host_answer(const char *line)
{
    command = line;
    answer_size = 0;
    bench_poll();
    answer[answer_size] = '\0';
    return answer;
}

/* Goes on with the kernel that the latest `run` command set up. */
EXPORT uint32_t host_run(uint32_t count)
{
    return bench_chosen->run(count);
}
