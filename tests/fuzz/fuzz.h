/* What a fuzz target gives and gets. A target aborts at a broken promise. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <skopa/error.h>

#include <stddef.h>

/* Each target defines it. It runs in the pen (pen.h). False for an input that is of no use. */
bool fuzz_one(const uint8_t *bytes, size_t size);

#define EXPECT(condition) ((condition) ? (void)0 : fuzz_abort(__FILE__, __LINE__, #condition, ""))
/* For a call that fills the skopa_error at `error` when it fails. */
#define EXPECT_OK(call, error)                                                                     \
    ((call) ? (void)0 : fuzz_abort(__FILE__, __LINE__, #call, (error)->what))

_Noreturn void fuzz_abort(const char *file, int line, const char *promise, const char *detail);

/* A refusal has a code, and a cause of one line. So small an input never takes all the memory. */
void fuzz_expect_cause(const skopa_error *error);

void fuzz_write_file(const char *path, const void *bytes, size_t size);

/* These copies, to free(), have no room to spare that would hide an overrun from a sanitizer. */
void *fuzz_copy(const void *bytes, size_t size);
char *fuzz_copy_text(const void *bytes, size_t size);

/* Of an input whose pieces are apart by `separator`: the size of the first. Moves past it. */
size_t fuzz_take_piece(const uint8_t **bytes, size_t *size, const char *separator);

#endif
