/* A way to read the same records again, which a report and an exporter each have their own. */
#ifndef ANALYSIS_REREADER_H
#define ANALYSIS_REREADER_H

#include <skopa/catalog.h>
#include <skopa/error.h>
#include <skopa/ext/rereading.h>

typedef bool batch_consumer(void *context, const skopa_batch *batch, skopa_error *error);

struct rereader {
    /* As in <skopa/ext/rereading.h>. */
    bool (*read)(const void *source, uint32_t sorted_shapes, batch_consumer *consume, void *context,
                 skopa_error *error);
    const void *source;
};

/* An exporter's `read`. The source is its skopa_export_host, which must have the extension. */
static inline bool rereader_read_through_host(const void *source, uint32_t sorted_shapes,
                                              batch_consumer *consume, void *context,
                                              skopa_error *error)
{
    const skopa_export_host *host = source;
    const skopa_rereading *rereading = host->extension(host, SKOPA_EXT_REREADING);
    return rereading->read(host, sorted_shapes, consume, context, error);
}

#endif
