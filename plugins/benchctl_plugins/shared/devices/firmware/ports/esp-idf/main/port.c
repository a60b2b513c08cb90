/* The port for ESP-IDF 5, on UART0. It has never been run: the firmware manual says how far it
 * was compiled. */
#include "benchctl.h"
#include "driver/uart.h"
#include "esp_app_desc.h"
#include "esp_cpu.h"
#include "esp_idf_version.h"
#include "esp_rom_sys.h"
#include "esp_system.h"
#include "esp_timer.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "sdkconfig.h"

#define BENCH_BAUD 921600

static int port_read(void)
{
    uint8_t byte;
    return uart_read_bytes(UART_NUM_0, &byte, 1, 0) == 1 ? byte : -1;
}

static void port_write(const char *bytes, size_t size)
{
    uart_write_bytes(UART_NUM_0, bytes, size);
}

static uint32_t port_ticks(void)
{
    return esp_cpu_get_cycle_count();
}

static uint32_t port_micros(void)
{
    return (uint32_t)esp_timer_get_time();
}

static void port_describe(void)
{
    char build[17];
    esp_app_get_elf_sha256(build, sizeof build);
    bench_put_text("build", build);
    bench_put_text("chip", CONFIG_IDF_TARGET);
    bench_put_number("clock", esp_rom_get_cpu_ticks_per_us() * 1000000);
    bench_put_number("tick_rate", configTICK_RATE_HZ);
    bench_put_text("sdk", esp_get_idf_version());
    /* If you start WiFi, add `rssi` and `wifi_channel` from esp_wifi_sta_get_ap_info. */
}

static void serve(void *unused)
{
    static const struct bench_port port = {
        .read = port_read,
        .write = port_write,
        .ticks = port_ticks,
        .describe = port_describe,
        .micros = port_micros,
        .heap_free = esp_get_free_heap_size,
        .heap_min = esp_get_minimum_free_heap_size,
    };
    (void)unused;
    bench_start(&port);
    for (;;) {
        bench_poll();
        vTaskDelay(1);
    }
}

void app_main(void)
{
    const uart_config_t line = {
        .baud_rate = BENCH_BAUD,
        .data_bits = UART_DATA_8_BITS,
        .parity = UART_PARITY_DISABLE,
        .stop_bits = UART_STOP_BITS_1,
        .source_clk = UART_SCLK_DEFAULT,
    };
    ESP_ERROR_CHECK(uart_driver_install(UART_NUM_0, 1024, 4096, 0, NULL, 0));
    ESP_ERROR_CHECK(uart_param_config(UART_NUM_0, &line));
    /* Pinned, because each core has a cycle counter of its own. */
    xTaskCreatePinnedToCore(serve, "benchctl", 8192, NULL, 5, NULL, 0);
}
