/* Host extension: an exporter reads the capture a second time, in another order. It is for one that
 * writes records as they come, also live, and at the end needs them sorted for a summary. */
#ifndef SKOPA_EXT_REREADING_H
#define SKOPA_EXT_REREADING_H

#include <skopa/exporter.h>

#define SKOPA_EXT_REREADING "skopa.rereading/1"

typedef struct skopa_rereading {
    uint32_t size;

    /* [the exporter's thread; `finish`] Gives `consume` the same records again, with the ids of the
     * host's catalog. `sorted_shapes` is as in skopa_exporter. */
    bool (*read)(const skopa_export_host *host, uint32_t sorted_shapes,
                 bool (*consume)(void *context, const skopa_batch *batch, skopa_error *error),
                 void *context, skopa_error *error);
} skopa_rereading;

#endif
