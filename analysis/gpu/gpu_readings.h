/* Turns the readings of GPU counters into each dispatch's values as they come: a counter's at once,
 * and a metric's when the last of its counters has been read in that dispatch. It keeps only the
 * latest dispatch of each process on each GPU. */
#ifndef ANALYSIS_GPU_READINGS_H
#define ANALYSIS_GPU_READINGS_H

#include "counters/definitions.h"
#include "published.h"

#include <skopa/util/buffer.h>

/* A counter or a metric of one GPU, or in a job of all GPUs of one architecture. */
struct gpu_event {
    uint32_t id;     /* from 1 */
    uint64_t device; /* as gpu_readings_pool gives it */
    /* A counter has no formula. One that only a formula has named has no name either. */
    struct metric_definition definition;
    skopa_formula *formula; /* NULL unless it is a metric that can be worked out */
    const struct gpu_event *operands[SKOPA_FORMULA_MAX_NAMES]; /* by the index of its names */
};

struct gpu_value {
    const struct gpu_event *event;
    const skopa_record *reading; /* any one of the dispatch's */
    const skopa_value *kernel;   /* the dispatch's fields in `kernels`; NULL if they are lost */
    double value;                /* NaN where a formula divides by zero */
    size_t operand_count;        /* a counter is its own operand */
    const double *operands;
};

/* False stops the reading. */
typedef bool gpu_value_consumer(void *context, const struct gpu_value *value, skopa_error *error);

struct gpu_readings {
    const skopa_catalog *catalog;
    skopa_map events;  /* by device and name, in any letter case */
    skopa_map counts;  /* by event, rank and pid */
    skopa_map kernels; /* by device, rank and pid */
    skopa_map pools;   /* in a job: the architecture's string id, by rank and device */
    skopa_buffer key;
};

struct gpu_readings gpu_readings_make(const skopa_catalog *catalog);
void gpu_readings_free(struct gpu_readings *readings);

/* Takes a record of any kind, and gives `consume` the values that it completes. */
bool gpu_readings_add(struct gpu_readings *readings, enum published kind,
                      const skopa_record *record, gpu_value_consumer *consume, void *context,
                      skopa_error *error);

/* What the events of a record's GPU are kept under: its number; in a job, the string id of its
 * architecture, or 0 if `gpu_devices` has not told it. */
uint64_t gpu_readings_pool(const struct gpu_readings *readings, const skopa_record *record,
                           int device_field);

/* Whether any GPU counter was asked for. */
static inline bool gpu_readings_are_expected(const struct gpu_readings *readings)
{
    return skopa_map_count(&readings->events) > 0;
}

#endif
