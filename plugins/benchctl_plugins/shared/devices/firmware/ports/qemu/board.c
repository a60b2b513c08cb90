/* The port for QEMU: a 16550 UART, and a counter that advances with each instruction. */
#include "benchctl.h"

#ifdef __XTENSA__
#define UART(n) (*(volatile uint8_t *)(0x9D050020 + 4 * (n)))
#define CHIP "esp8266"
#define READ_COUNTER "rsr.ccount %0"
/* With `-icount shift=6`, an instruction takes 64 ns of a 40 MHz counter. */
#define TICKS_PER_INSTRUCTION "2.56"
#else
#define UART(n) (*(volatile uint8_t *)(0x10000000 + (n)))
#define CHIP "esp32c3"
#define READ_COUNTER "csrr %0, mcycle"
#define TICKS_PER_INSTRUCTION "1"
#endif

enum { DATA = 0, STATUS = 5, RECEIVED = 0x01, CAN_SEND = 0x20 };

static int uart_read(void)
{
    return UART(STATUS) & RECEIVED ? UART(DATA) : -1;
}

static void uart_write(const char *bytes, size_t size)
{
    while (size--) {
        while (!(UART(STATUS) & CAN_SEND)) {
        }
        UART(DATA) = (uint8_t)*bytes++;
    }
}

static uint32_t ticks(void)
{
    uint32_t now;
    __asm__ volatile(READ_COUNTER : "=r"(now) : : "memory");
    return now;
}

static void describe(void)
{
    bench_put_text("chip", CHIP);
    bench_put_text("ticks_per_instruction", TICKS_PER_INSTRUCTION);
}

/* Every CPU exception ends here, in the words of an ESP8266, which the host knows. */
void board_fault(uint32_t cause, uint32_t address)
{
    static char line[] = "\nException (00): epc=0x00000000\n";
    for (; cause >= 10; cause -= 10)
        line[12]++;
    line[13] += (char)cause;
    for (int i = 30; address; i--, address >>= 4)
        line[i] = "0123456789abcdef"[address & 15];
    uart_write(line, sizeof line - 1);
    for (;;) {
    }
}

/* QEMU's loader has already put .data in place and cleared .bss. */
void board_main(void)
{
    static const struct bench_port port = {
        .read = uart_read, .write = uart_write, .ticks = ticks, .describe = describe};
    bench_start(&port);
    for (;;)
        bench_poll();
}
