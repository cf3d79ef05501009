/* A way to read the same records again, which a report and an exporter each have their own. */
#ifndef ANALYSIS_REREADER_H
#define ANALYSIS_REREADER_H

#include <skopa/catalog.h>
#include <skopa/error.h>
#include <skopa/ext/rereading.h>

typedef bool batch_consumer(void *context, const skopa_batch *batch, skopa_error *error);

struct rereader {
    /* As in <skopa/ext/rereading.h>. */
    bool (*read)(const void *source, const char *const *schemas, batch_consumer *consume,
                 void *context, skopa_error *error);
    const void *source;
};

/* The schemas that gpu_timeline.h and interiors.h read in the order of time. The second list holds
 * the first, so that one sorting serves both. */
extern const char *const rereader_gpu_work[];
extern const char *const rereader_interiors[];

struct profile;

/* For an exporter that will do those readings, after each batch that the profile has consumed. */
void rereader_expect(const skopa_export_host *host, const struct profile *profile);

/* An exporter's `read`. The source is its skopa_export_host, which must have the extension. */
static inline bool rereader_read_through_host(const void *source, const char *const *schemas,
                                              batch_consumer *consume, void *context,
                                              skopa_error *error)
{
    const skopa_export_host *host = source;
    const skopa_rereading *rereading = host->extension(host, SKOPA_EXT_REREADING);
    return rereading->read(host, schemas, consume, context, error);
}

#endif
