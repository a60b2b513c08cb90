/* Carries out commands, and times kernels. */
#include "bench_internal.h"

const struct bench_port *bench_port;
uint32_t bench_scratch[BENCH_SCRATCH_SIZE / 4];

struct bench_kernel *bench_chosen;

static struct bench_kernel *kernels;
static uint32_t kernel_result;

void bench_add_kernel(struct bench_kernel *kernel)
{
    kernel->next = kernels;
    kernels = kernel;
}

static const char *hello_command(void)
{
    bench_begin("hello");
    bench_put_number("protocol", BENCH_PROTOCOL);
#ifdef __VERSION__
    bench_put_text("compiler", __VERSION__);
#endif
    bench_port->describe();
    bench_end();
    return NULL;
}

/* Not inlined, so that the empty batch and the real one run the very same instructions. */
static __attribute__((noinline)) uint32_t time_batch(struct bench_kernel *kernel, uint32_t calls)
{
    uint32_t start = bench_port->ticks();
    kernel_result = kernel->run(calls);
    return bench_port->ticks() - start;
}

static void tell_busy(bool is_busy)
{
    if (bench_port->busy)
        bench_port->busy(is_busy);
}

static const char *run_kernel(struct bench_kernel *kernel)
{
    const char *refusal = kernel->setup ? kernel->setup() : NULL;
    if (refusal)
        return refusal;
    uint32_t calls = bench_number("calls", 1);
    bench_stop_noting(); /* which would add to the count of a `run` that reads arguments */
    if (bench_port->idle)
        bench_port->idle();

    /* The least of a few: an interrupt or a cold cache must not be subtracted from the work. */
    uint32_t empty = UINT32_MAX;
    for (int i = 0; i < 4; i++) {
        uint32_t ticks = time_batch(kernel, 0);
        empty = ticks < empty ? ticks : empty;
    }
    uint32_t ticks = time_batch(kernel, calls);
    bench_begin("run");
    bench_put_number("calls", calls);
    bench_put_number("ticks", ticks);
    bench_put_number("empty", empty);
    bench_put_number("result", kernel_result);
    bench_put_unread();
    bench_end();
    return NULL;
}

static const char *run_command(void)
{
    bench_chosen = kernels;
    while (bench_chosen && !bench_text_is("kernel", bench_chosen->name))
        bench_chosen = bench_chosen->next;
    if (!bench_chosen)
        return "no such kernel";
    tell_busy(true);
    const char *refusal = run_kernel(bench_chosen);
    tell_busy(false);
    return refusal;
}

static const char *kernels_command(void)
{
    bench_begin("kernels");
    bench_put_text("names", "");
    for (struct bench_kernel *kernel = kernels; kernel; kernel = kernel->next)
        bench_put_item(kernel->name);
    bench_end();
    return NULL;
}

static const char *carry_out(const char *command)
{
    if (bench_same(command, "hello"))
        return hello_command();
    if (bench_same(command, "run"))
        return run_command();
    if (bench_same(command, "kernels"))
        return kernels_command();
    if (bench_same(command, "keystream"))
        return bench_keystream_command();
    if (bench_same(command, "stream"))
        return bench_stream_command();
    if (bench_same(command, "totals"))
        return bench_totals_command();
    return "no such command";
}

void bench_start(const struct bench_port *port)
{
    bench_port = port;
    bench_chacha_kernels();
    bench_user_kernels();
    bench_begin("boot");
    bench_end();
}

void bench_poll(void)
{
    for (int byte; (byte = bench_port->read()) >= 0;) {
        const char *command = bench_take((char)byte);
        const char *refusal = command ? carry_out(command) : NULL;
        if (refusal) {
            bench_begin("error");
            bench_put_text("reason", refusal);
            bench_end();
        }
    }
    if (bench_port->idle)
        bench_port->idle();
}
