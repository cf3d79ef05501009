/* Sorts any number of records in bounded memory: by time, then longest first, then as added.
 * What does not fit is sorted in runs, kept in a temporary file, and merged. */
#ifndef CAPTURE_SORTER_H
#define CAPTURE_SORTER_H

#include <skopa/error.h>
#include <skopa/record.h>

/* Exporters run side by side, and each may sort. */
#define SORTER_MEMORY ((size_t)16 << 20)

struct sorter;

/* The temporary file has no name, and lies in `folder`, which is borrowed. */
struct sorter *sorter_create(size_t memory, const char *folder);
void sorter_destroy(struct sorter *sorter);

/* What else to advise when that file cannot be made or written. It is borrowed, or NULL. */
void sorter_set_remedy(struct sorter *sorter, const char *remedy);

bool sorter_add(struct sorter *sorter, const skopa_record *record, uint64_t duration,
                skopa_error *error);

/* Gives the next records, valid until the next call: up to `*count`, which it sets, and 0 only
 * after the last. Nothing may be added after the first call. */
bool sorter_take(struct sorter *sorter, const skopa_record **records, uint32_t *count,
                 skopa_error *error);

/* The next record to be taken is the first again. */
void sorter_rewind(struct sorter *sorter);

#endif
