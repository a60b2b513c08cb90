// The port for the Arduino cores of the ESP8266 and the ESP32 family.
// It has never been run: the firmware manual says how far it was compiled.
#include "benchctl.h"

#ifdef ESP8266
#include <ESP8266WiFi.h>
#else
#include <WiFi.h>
#endif

#define BENCH_BAUD 921600

static bench_port port;

static void describe()
{
#ifdef ESP8266
    bench_put_text("chip", "esp8266");
#else
    bench_put_text("chip", ESP.getChipModel());
    bench_put_number("tick_rate", configTICK_RATE_HZ);
#endif
    bench_put_number("clock", ESP.getCpuFreqMHz() * 1000000u);
    bench_put_text("sdk", ESP.getSdkVersion());
    bench_put_text("build", ESP.getSketchMD5().c_str());
    if (WiFi.status() == WL_CONNECTED) {
        bench_put_signed("rssi", WiFi.RSSI());
        bench_put_number("wifi_channel", WiFi.channel());
    }
}

void setup()
{
    ESP.getSketchMD5();  // slow only the first time
    Serial.setRxBufferSize(1024);  // a whole command
    Serial.begin(BENCH_BAUD);
    port.read = []() -> int { return Serial.read(); };
    port.write = [](const char *bytes, size_t size) { Serial.write((const uint8_t *)bytes, size); };
    port.ticks = []() -> uint32_t { return ESP.getCycleCount(); };
    port.describe = describe;
    port.micros = []() -> uint32_t { return micros(); };
    port.idle = []() { yield(); };
    port.heap_free = []() -> uint32_t { return ESP.getFreeHeap(); };
#ifdef ESP8266
    // The hardware watchdog stays on, and allows a call about 6 s.
    port.busy = [](bool is_busy) { is_busy ? ESP.wdtDisable() : ESP.wdtEnable(0); };
#else
    port.heap_min = []() -> uint32_t { return ESP.getMinFreeHeap(); };
#endif
    bench_start(&port);
}

void loop()
{
    bench_poll();
}
