/* A way to read the same records again, which a report and an exporter each have their own. */
#ifndef ANALYSIS_REREADER_H
#define ANALYSIS_REREADER_H

#include <skopa/catalog.h>
#include <skopa/error.h>

typedef bool batch_consumer(void *context, const skopa_batch *batch, skopa_error *error);

struct rereader {
    /* As in <skopa/ext/rereading.h>. */
    bool (*read)(const void *source, uint32_t sorted_shapes, batch_consumer *consume, void *context,
                 skopa_error *error);
    const void *source;
};

#endif
