/* Streams samples: each is pushed into a ring buffer when it is due, and later taken out,
 * sealed if asked, and sent. A sample that finds the ring full is dropped. */
#include "bench_internal.h"

#define MAX_SLOTS 64u

/* A slot is the sample's number, the ticks that its push took, its channels, and room for a tag. */
enum { NUMBER, PUSH_TICKS, VALUES };

static struct {
    uint32_t *head, *tail, *end;
    uint32_t channels, slot_words, slots, used;
} ring;

static uint32_t sample[BENCH_MAX_CHANNELS];
static uint8_t key[32];

static void make_ring(uint32_t channels)
{
    ring.channels = channels;
    ring.slot_words = VALUES + channels + BENCH_TAG_SIZE / 4;
    ring.head = ring.tail = ring.end = bench_scratch;
    ring.used = ring.slots = 0;
    while (ring.slots < MAX_SLOTS && (ring.slots + 1) * ring.slot_words <= BENCH_SCRATCH_SIZE / 4) {
        ring.slots++;
        ring.end += ring.slot_words;
    }
}

static uint32_t *slot_after(uint32_t *slot)
{
    slot += ring.slot_words;
    return slot == ring.end ? bench_scratch : slot;
}

static __attribute__((noinline)) uint32_t *push(uint32_t number)
{
    if (ring.used == ring.slots)
        return NULL;
    uint32_t *slot = ring.head;
    slot[NUMBER] = number;
    for (uint32_t i = 0, channels = ring.channels; i < channels; i++)
        slot[VALUES + i] = sample[i];
    ring.head = slot_after(slot);
    ring.used++;
    return slot;
}

static bool acquire(uint32_t number)
{
    /* Values that the host can predict, and so check. */
    for (uint32_t i = 0; i < ring.channels; i++)
        sample[i] = number * 0x9E3779B1u + i;
    uint32_t start = bench_port->ticks();
    uint32_t *slot = push(number);
    uint32_t ticks = bench_port->ticks() - start;
    if (slot)
        slot[PUSH_TICKS] = ticks;
    return slot != NULL;
}

static void send_oldest(bool sealed, bool only_sum)
{
    uint32_t *slot = ring.tail, size = 4 * ring.channels;
    uint8_t *data = (uint8_t *)(slot + VALUES);
    bench_begin("sample");
    bench_put_number("n", slot[NUMBER]);
    bench_put_number("push", slot[PUSH_TICKS]);
    if (sealed) {
        uint32_t nonce[3] = {0, slot[NUMBER], 0};
        uint32_t start = bench_port->ticks();
        bench_seal(key, (const uint8_t *)nonce, data, size);
        bench_put_number("seal", bench_port->ticks() - start);
        size += BENCH_TAG_SIZE;
    }
    if (only_sum)
        bench_put_number("sum", bench_crc32(data, size));
    else
        bench_put_base64("data", data, size);
    bench_end();
    ring.tail = slot_after(slot);
    ring.used--;
}

static uint32_t empty_ticks(void)
{
    uint32_t least = UINT32_MAX;
    for (int i = 0; i < 4; i++) {
        uint32_t start = bench_port->ticks();
        uint32_t ticks = bench_port->ticks() - start;
        least = ticks < least ? ticks : least;
    }
    return least;
}

/* What the latest stream came to, kept so that the host can ask again if the record is damaged. */
static uint32_t made, dropped;

const char *bench_totals_command(void)
{
    uint32_t empty = empty_ticks();
    bench_begin("totals");
    bench_put_number("made", made);
    bench_put_number("dropped", dropped);
    bench_put_number("empty", empty);
    if (bench_port->heap_free)
        bench_put_number("heap_free", bench_port->heap_free());
    if (bench_port->heap_min)
        bench_put_number("heap_min", bench_port->heap_min());
    bench_end();
    return NULL;
}

const char *bench_stream_command(void)
{
    uint32_t channels = bench_number("channels", 0), count = bench_number("count", 0);
    uint32_t period_us = bench_number("us", 0), period_ns = bench_number("ns", 0);
    bool sealed = *bench_text("key") != '\0', only_sums = bench_number("sums", 0);
    if (channels == 0 || channels > BENCH_MAX_CHANNELS)
        return "channels must be 1 to 256";
    if (sealed && bench_hex("key", key, sizeof key) != sizeof key)
        return "the key must have 32 bytes";
    make_ring(channels);
    if (ring.slots == 0)
        return "a sample does not fit its scratch memory";

    uint32_t (*micros)(void) = bench_port->micros;
    uint32_t due = micros ? micros() : 0, due_ns = 0;
    made = dropped = 0;
    while (made < count || ring.used) {
        /* Deadlines are absolute, so a late sample does not delay the next. */
        while (made < count && (micros ? (int32_t)(micros() - due) >= 0 : ring.used == 0)) {
            dropped += !acquire(made++);
            due += period_us;
            if ((due_ns += period_ns) >= 1000)
                due_ns -= 1000, due++;
        }
        if (ring.used)
            send_oldest(sealed, only_sums);
        if (bench_port->idle)
            bench_port->idle();
        /* A new command ends the stream: its reader may be gone. */
        if (bench_port->read() == '$') {
            bench_take('$');
            return NULL;
        }
    }
    return bench_totals_command();
}
