/* Telling the schemas of the SDK from others that merely have their names. */
#ifndef ANALYSIS_PUBLISHED_H
#define ANALYSIS_PUBLISHED_H

#include <skopa/catalog.h>
#include <skopa/gpu.h>
#include <skopa/metrics.h>
#include <skopa/omissions.h>
#include <skopa/schemas.h>
#include <skopa/threads.h>
#include <skopa/util/array.h>

enum published {
    PUBLISHED_SAMPLES,
    PUBLISHED_CPU_TIME,
    PUBLISHED_COUNTER_EVENTS,
    PUBLISHED_COUNTER_READINGS,
    PUBLISHED_COUNTER_GROUPS,
    PUBLISHED_COUNTER_SLICES,
    PUBLISHED_COUNTER_SAMPLES,
    PUBLISHED_METRIC_FORMULAS,
    PUBLISHED_LOSSES,
    PUBLISHED_OMISSIONS,
    PUBLISHED_SELECTION,
    PUBLISHED_REGIONS,
    PUBLISHED_MARKS,
    PUBLISHED_MARK_COUNTERS,
    PUBLISHED_GPU_DEVICES,
    PUBLISHED_KERNELS,
    PUBLISHED_MEMORY_COPIES,
    PUBLISHED_GPU_LAUNCHES,
    PUBLISHED_GPU_CALLS,
    PUBLISHED_GPU_ALLOCATIONS,
    PUBLISHED_GPU_MEMORY,
    PUBLISHED_GPU_TELEMETRY,
    PUBLISHED_GPU_SAMPLING,
    PUBLISHED_GPU_SAMPLES,
    PUBLISHED_GPU_COUNTER_EVENTS,
    PUBLISHED_GPU_COUNTER_READINGS,
    PUBLISHED_THREAD_STATES,
    PUBLISHED_WAITS,
    PUBLISHED_PROCESS_MEMORY,
    PUBLISHED_PROCESS_IO,
    PUBLISHED_NONE /* and so the number of the others */
};

const skopa_schema *published_schema(enum published kind);

/* The published schema whose name, shape and fields `schema` has. It may have more fields. */
enum published published_identify(const skopa_schema *schema);

/* By schema id: its enum published plus 1, or 0 until it is known. All zero is empty. */
typedef SKOPA_ARRAY(uint8_t) published_kinds;

/* published_identify, once for each schema. False when out of memory. */
static inline bool published_recall(published_kinds *kinds, const skopa_catalog *catalog,
                                    skopa_schema_id schema, enum published *kind)
{
    uint8_t *known = SKOPA_ARRAY_REACH(kinds, schema);
    if (!known)
        return false;
    if (*known == 0)
        *known = (uint8_t)(published_identify(catalog->schema(catalog, schema)) + 1);
    *kind = (enum published)(*known - 1);
    return true;
}

#endif
