/* What the exporters share that add up the whole capture and then write one file. Such an exporter
 * supplies only its format; the functions below are its callbacks. */
#ifndef DIGEST_H
#define DIGEST_H

#include "calls/stack_totals.h"

#include <skopa/exporter.h>

/* A live output is written under its name plus this, and then takes the place of the last. */
#define DIGEST_UNFINISHED ".unfinished"

struct digest;

/* Writes all that was consumed so far. The caller closes the file. */
typedef bool digest_writer(const struct digest *digest, int file, skopa_error *error);

struct digest {
    const skopa_export_host *host;
    digest_writer *write;
    struct profile profile;
    struct stack_totals totals;
    bool is_final;
};

/* For an exporter that keeps more, with this as the first member of what it allocates. In a large
 * job it sets totals.joins_threads. */
struct digest digest_make(const skopa_export_host *host, digest_writer *write);

/* For an exporter of stacks alone: its profile has no regions. */
void *digest_create(const skopa_export_host *host, digest_writer *write, skopa_error *error);
bool digest_consume(void *self, const skopa_batch *batch, skopa_error *error);
bool digest_flush(void *self, skopa_error *error);
bool digest_finish(void *self, skopa_error *error);
void digest_destroy(void *self);

/* Initialises, at file scope, the skopa_exporter that writes the file `name`, a literal. */
#define DIGEST_EXPORTER(name, own_create, own_consume, own_destroy)                                \
    {                                                                                              \
        .size = sizeof(skopa_exporter), .output = (name), .create = (own_create),                  \
        .consume = (own_consume), .flush = digest_flush, .finish = digest_finish,                  \
        .destroy = (own_destroy),                                                                  \
        .side_files = (const char *const[]){(name DIGEST_UNFINISHED), NULL},                       \
    }

static inline const skopa_setting *digest_setting(const struct digest *digest, const char *name)
{
    return digest->host->setting(digest->host, name);
}

/* Appends a sentence and a newline for each way in which the data is less than the whole run. */
void digest_add_caveats(const struct digest *digest, skopa_buffer *out);

/* The name of a track's process, or of its thread, or NULL. */
const char *digest_task_name(const struct digest *digest, skopa_track_id track,
                             enum skopa_track_kind kind);

/* Tells the user, at the end, that the output has no stack of that activity, if so. */
void digest_warn_if_empty(const struct digest *digest, enum activity activity);

/* For an output that would else tell threads apart. */
void digest_tell_if_joined(const struct digest *digest);

#endif
