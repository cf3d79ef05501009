/* The last stage of the pipeline: puts the items of all streams on one time line and one set of
 * ids, and hands them to the capture's encoder. */
#ifndef PIPELINE_STORE_H
#define PIPELINE_STORE_H

#include "pipeline/filter.h"
#include "pipeline/registry.h"
#include "pipeline/resolver.h"

/* The notice about a plugin that made that mistake. */
#define STORE_STRAY_IDS                                                                            \
    "some of its records lack a name, track or stack: it used ids that it never got"

struct store {
    struct encoder *encoder;
    struct registry *registry;
    const struct resolver *resolver;
    skopa_schema_id loss_schema;
    uint64_t origin; /* the time on skopa's clock that becomes 0 */
    SKOPA_ARRAY(struct stream_ids) streams;
    struct filter filter;
    uint16_t filter_stream; /* which brings the transitions */
};

/* False, with nothing done, for a record that is later than the filter's watermark, unless it is
 * overdue. Running out of memory is passed to the encoder. */
bool store_item(struct store *store, const struct item *item, bool is_overdue);

/* The quick way for plain records of one stream and schema: stores those that begin within `size`
 * bytes, and spoils them. Returns the bytes that they take, or 0 if `first` is for store_item. */
size_t store_run(struct store *store, struct item *first, size_t size);

/* Whether the item moves the filter on, and so may overtake others. */
bool store_is_for_filter(const struct store *store, const struct item *item);

/* After the last item: counts the records that could not be stored. */
void store_finish(struct store *store);

void store_free(struct store *store);

#endif
