/* What the library's files share. Ports and kernels need only benchctl.h. */
#ifndef BENCH_INTERNAL_H
#define BENCH_INTERNAL_H

#include "benchctl.h"

#define BENCH_PROTOCOL 1
#define BENCH_MAX_CHANNELS 256u
#define BENCH_TAG_SIZE 16u

extern const struct bench_port *bench_port;

/* That of the latest `run` command. */
extern struct bench_kernel *bench_chosen;

bool bench_same(const char *a, const char *b);
uint32_t bench_crc32(const void *bytes, size_t size);

/* Takes one byte of input. Returns the command's name once a line with a good checksum ends. */
const char *bench_take(char byte);

/* A record answers the latest command, and is written in one piece by bench_end. */
void bench_begin(const char *kind);
void bench_put_base64(const char *name, const uint8_t *bytes, size_t size);
/* Adds to the list in the latest field. */
void bench_put_item(const char *text);
/* Adds `unread`, the command's fields that nothing has read, and `lacked`, the names that were
 * asked for in vain until bench_stop_noting. */
void bench_put_unread(void);
void bench_end(void);

void bench_stop_noting(void);

/* ChaCha20-Poly1305 (RFC 8439) with no associated data. The tag is put after the data. */
void bench_seal(const uint8_t key[32], const uint8_t nonce[12], uint8_t *data, uint32_t size);

void bench_chacha_kernels(void);

/* Commands return NULL, or the reason for refusing. */
const char *bench_keystream_command(void);
const char *bench_stream_command(void);
const char *bench_totals_command(void);

#endif
