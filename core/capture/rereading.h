/* Gives a reader's records again, as <skopa/ext/rereading.h> says. What was sorted is kept, and
 * serves each later reading that it covers. */
#ifndef CAPTURE_REREADING_H
#define CAPTURE_REREADING_H

#include "capture/reader.h"

struct sorted_copy;

/* Set all but `copy`. They are borrowed. */
struct rereading {
    const struct reader *first;
    const char *sort_folder;
    const char *sort_remedy; /* for when that folder cannot be used; or NULL */
    struct sorted_copy *copy;
};

/* While `first` is still reading: begins to sort on another thread, where that can be done. */
void rereading_expect(struct rereading *rereading, const char *const *schemas);

/* Once `first` has returned READ_END. `schemas` is NULL for all the records, as written. */
bool rereading_read(struct rereading *rereading, const char *const *schemas,
                    bool (*consume)(void *context, const skopa_batch *batch, skopa_error *error),
                    void *context, skopa_error *error);

/* Before `first` is closed. It may then be used again. */
void rereading_free(struct rereading *rereading);

#endif
