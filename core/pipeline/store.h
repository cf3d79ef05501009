/* The last stage of the pipeline: puts the items of all streams on one time line and one set of
 * ids, and hands them to the capture's encoder. */
#ifndef PIPELINE_STORE_H
#define PIPELINE_STORE_H

#include "pipeline/item.h"
#include "pipeline/registry.h"
#include "pipeline/resolver.h"

struct store {
    struct encoder *encoder;
    struct registry *registry;
    const struct resolver *resolver;
    skopa_schema_id loss_schema;
    uint64_t origin; /* the time on skopa's clock that becomes 0 */
    SKOPA_ARRAY(struct stream_ids) streams;
};

/* Running out of memory is passed to the encoder. */
void store_item(struct store *store, const struct item *item);

/* After the last item: counts the records that could not be stored. */
void store_finish(struct store *store);

void store_free(struct store *store);

#endif
