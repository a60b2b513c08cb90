/* The line protocol, both ways: $ID KIND NAME=VALUE ...*CRC32 */
#include "bench_internal.h"

#define TRAILER 9 /* "*" and eight hex digits */

static char input[320];
static size_t input_size;
static bool in_line;
static const char *command_id = "0", *fields, *fields_end;

/* By the place of a field's value in `input`. */
static bool was_read[sizeof input];
/* Names with a comma after each. */
static char lacked[96];
static size_t lacked_size;
static bool is_noting;

/* Room for a sample of the most channels in base64, with its other fields. */
static char output[(BENCH_MAX_CHANNELS * 4 + BENCH_TAG_SIZE) * 4 / 3 + 160];
static size_t output_size;

uint32_t bench_crc32(const void *start, size_t size)
{
    const uint8_t *bytes = start;
    static uint32_t table[16];
    if (!table[1])
        for (uint32_t i = 1; i < 16; i++) {
            table[i] = i;
            for (int bit = 0; bit < 4; bit++)
                table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xEDB88320u : 0);
        }
    uint32_t crc = 0xFFFFFFFFu;
    while (size--) {
        crc ^= *bytes++;
        crc = crc >> 4 ^ table[crc & 15];
        crc = crc >> 4 ^ table[crc & 15];
    }
    return ~crc;
}

static int hex_digit(char c)
{
    return c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static const char *next_word(const char *word)
{
    while (*word++) {
    }
    return word;
}

bool bench_same(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

static const char *parse_line(void)
{
    if (input_size <= TRAILER || input[input_size - TRAILER] != '*')
        return NULL;
    size_t body = input_size - TRAILER;
    uint32_t crc = bench_crc32(input, body);
    for (size_t i = input_size - 1; i > body; i--, crc >>= 4)
        if (hex_digit(input[i]) != (int)(crc & 15))
            return NULL;

    for (size_t i = 0; i <= body; i++) {
        was_read[i] = false;
        if (i == body || input[i] == ' ')
            input[i] = '\0';
    }
    lacked_size = 0;
    is_noting = true;
    const char *name = next_word(input);
    fields_end = input + body;
    if (name >= fields_end)
        return NULL;
    command_id = input;
    fields = next_word(name);
    return name;
}

const char *bench_take(char byte)
{
    if (byte == '$') {
        in_line = true;
        input_size = 0;
    } else if (in_line && (byte == '\n' || byte == '\r')) {
        in_line = false;
        return parse_line();
    } else if (in_line && input_size < sizeof input) {
        input[input_size++] = byte;
    } else {
        in_line = false;
    }
    return NULL;
}

/* The value of a field, or NULL. */
static const char *find(const char *name)
{
    for (const char *field = fields; field < fields_end; field = next_word(field)) {
        size_t i = 0;
        while (name[i] && name[i] == field[i])
            i++;
        if (!name[i] && field[i] == '=')
            return field + i + 1;
    }
    return NULL;
}

static void note_lack(const char *name)
{
    if (!is_noting || (size_t)(next_word(name) - name) > sizeof lacked - lacked_size)
        return;
    while (*name)
        lacked[lacked_size++] = *name++;
    lacked[lacked_size++] = ',';
}

void bench_stop_noting(void)
{
    is_noting = false;
}

const char *bench_text(const char *name)
{
    const char *value = find(name);
    if (!value) {
        note_lack(name);
        return "";
    }
    was_read[value - input] = true;
    return value;
}

bool bench_text_is(const char *name, const char *text)
{
    return bench_same(bench_text(name), text);
}

static bool parse_number(const char *digit, uint32_t *number)
{
    uint64_t sum = 0;
    do {
        if (*digit < '0' || *digit > '9')
            return false;
        sum = sum * 10 + (uint32_t)(*digit - '0');
        if (sum > UINT32_MAX)
            return false;
    } while (*++digit);
    *number = (uint32_t)sum;
    return true;
}

uint32_t bench_number(const char *name, uint32_t otherwise)
{
    const char *value = find(name);
    uint32_t number = otherwise;
    if (value && parse_number(value, &number))
        was_read[value - input] = true;
    else
        note_lack(name);
    return number;
}

size_t bench_hex(const char *name, uint8_t *bytes, size_t capacity)
{
    const char *value = find(name), *pair = value;
    size_t size = 0;
    for (; pair && *pair && size < capacity; pair += 2) {
        int high = hex_digit(pair[0]), low = hex_digit(pair[1]);
        if (high < 0 || low < 0)
            break;
        bytes[size++] = (uint8_t)(high << 4 | low);
    }
    if (!pair || *pair) {
        note_lack(name);
        return 0;
    }
    was_read[value - input] = true;
    return size;
}

static void put(char c)
{
    if (output_size < sizeof output - TRAILER - 1)
        output[output_size++] = c;
}

static void put_word(const char *text)
{
    for (; *text; text++)
        put(*text <= ' ' || *text > '~' || *text == '$' || *text == '*' ? '_' : *text);
}

/* By subtraction: the ESP8266 cannot divide. */
static void put_decimal(uint32_t number)
{
    static const uint32_t powers[] = {1000000000, 100000000, 10000000, 1000000, 100000,
                                      10000,      1000,      100,      10,      1};
    size_t i = 0;
    while (i < 9 && powers[i] > number)
        i++;
    for (; i < 10; i++) {
        char digit = '0';
        for (; number >= powers[i]; number -= powers[i])
            digit++;
        put(digit);
    }
}

void bench_begin(const char *kind)
{
    output_size = 0;
    put('$');
    put_word(command_id);
    put(' ');
    put_word(kind);
}

void bench_put_text(const char *name, const char *text)
{
    put(' ');
    put_word(name);
    put('=');
    put_word(text);
}

void bench_put_number(const char *name, uint32_t number)
{
    bench_put_text(name, "");
    put_decimal(number);
}

void bench_put_signed(const char *name, int32_t number)
{
    bench_put_text(name, number < 0 ? "-" : "");
    put_decimal(number < 0 ? 0u - (uint32_t)number : (uint32_t)number);
}

static void start_item(void)
{
    if (output[output_size - 1] != '=')
        put(',');
}

void bench_put_item(const char *text)
{
    start_item();
    put_word(text);
}

void bench_put_unread(void)
{
    bench_put_text("unread", "");
    for (const char *field = fields; field < fields_end; field = next_word(field)) {
        const char *sign = field;
        while (*sign && *sign != '=')
            sign++;
        if (*sign && !was_read[sign + 1 - input]) {
            start_item();
            while (field < sign)
                put(*field++);
        }
    }
    lacked[lacked_size ? lacked_size - 1 : 0] = '\0';
    bench_put_text("lacked", lacked);
}

void bench_put_base64(const char *name, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    bench_put_text(name, "");
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            put(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
}

void bench_end(void)
{
    uint32_t crc = bench_crc32(output + 1, output_size - 1);
    output[output_size++] = '*';
    for (int shift = 28; shift >= 0; shift -= 4)
        output[output_size++] = "0123456789abcdef"[crc >> shift & 15];
    output[output_size++] = '\n';
    bench_port->write(output, output_size);
}
