/* Which GPUs a run had, and what its kernels and copies add up to, from records in any order. */
#ifndef ANALYSIS_GPU_TOTALS_H
#define ANALYSIS_GPU_TOTALS_H

#include "facts.h"

#include <skopa/gpu.h>
#include <skopa/util/map.h>

/* The kernels of one name, or the copies in one direction. */
struct work_total {
    const char *name; /* or NULL */
    uint64_t count;
    uint64_t total_ns; /* within the window */
    uint64_t whole_ns; /* this and the next two are of whole durations */
    uint64_t least;
    uint64_t most;
    uint64_t bytes; /* within the window; missing if any copy's size is */
};

/* A GPU as one rank sees it. */
struct gpu_device {
    uint32_t id;                   /* in `devices` */
    uint32_t rank;                 /* its id */
    const struct gpu_device *next; /* of the same rank, or NULL */
    bool has_work;
    uint64_t number;
    uint64_t agent; /* this and the rest may be missing */
    uint64_t compute_units;
    const char *name;
    const char *architecture;
    const char *address;
};

struct gpu_chain {
    const struct gpu_device *first;
    struct gpu_device *last;
};

struct gpu_totals {
    const skopa_catalog *catalog;
    struct window window;
    skopa_map devices;                   /* a struct gpu_device by its rank and number */
    skopa_map kernels;                   /* a struct work_total by the id of the name */
    skopa_map copies;                    /* the same */
    SKOPA_ARRAY(struct gpu_chain) ranks; /* by id */
};

struct gpu_totals gpu_totals_make(const skopa_catalog *catalog);
void gpu_totals_free(struct gpu_totals *totals);

/* Each is false when out of memory. */
bool gpu_totals_add_device(struct gpu_totals *totals, const skopa_record *record);
bool gpu_totals_add_kernel(struct gpu_totals *totals, const skopa_record *record);
bool gpu_totals_add_copy(struct gpu_totals *totals, const skopa_record *record);

/* NULL unless a record so far has named it. */
const struct gpu_device *gpu_totals_device(const struct gpu_totals *totals, uint32_t rank,
                                           uint64_t device);

/* The first of a rank's devices, or NULL. */
const struct gpu_device *gpu_totals_first(const struct gpu_totals *totals, uint32_t rank);

/* The driver's number for a device; missing unless a record so far has told it. */
uint64_t gpu_totals_agent(const struct gpu_totals *totals, uint32_t rank, uint64_t device);

static inline bool gpu_totals_have_work(const struct gpu_totals *totals)
{
    return skopa_map_count(&totals->kernels) > 0 || skopa_map_count(&totals->copies) > 0;
}

/* Whether a collector of GPUs ran, even if the program used none. */
static inline bool gpu_totals_are_present(const struct gpu_totals *totals)
{
    return skopa_map_count(&totals->devices) > 0 || gpu_totals_have_work(totals);
}

#endif
