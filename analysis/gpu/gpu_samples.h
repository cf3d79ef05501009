/* What the records of `gpu_samples` and `gpu_sampling` add up to, in memory that grows with the
 * distinct instructions and never with the samples. */
#ifndef ANALYSIS_GPU_SAMPLES_H
#define ANALYSIS_GPU_SAMPLES_H

#include <skopa/catalog.h>
#include <skopa/gpu.h>
#include <skopa/util/map.h>

enum wave_state { WAVE_UNKNOWN, WAVE_ISSUED, WAVE_STALLED };

/* Where a wave was seen, and doing what. It has no padding. The code object is no part of it, since
 * each process of a job may load the same code under another name. */
struct gpu_sighting {
    uint64_t offset; /* this and the line may be missing */
    uint64_t line;
    skopa_string_id kernel;
    skopa_string_id instruction;
    skopa_string_id file;
    skopa_string_id source;
    skopa_string_id stall_reason; /* 0 unless it stalled */
    uint32_t state;               /* an enum wave_state */
};

struct gpu_sighting_total {
    uint64_t count;
    skopa_string_id code_object; /* of the first sample */
};

/* A way of sampling, on any number of GPUs. It has no padding. */
struct gpu_method {
    uint64_t interval; /* may be missing */
    skopa_string_id name;
    skopa_string_id unit;
};

struct gpu_samples {
    skopa_map sightings; /* a struct gpu_sighting_total by struct gpu_sighting */
    skopa_map methods;   /* a set of struct gpu_method */
    uint64_t count;
    uint64_t without_dispatch; /* of those that are in a known kernel */
};

struct gpu_samples gpu_samples_make(void);
void gpu_samples_free(struct gpu_samples *samples);

/* Each is false when out of memory. */
bool gpu_samples_add(struct gpu_samples *samples, const skopa_record *record);
bool gpu_samples_add_method(struct gpu_samples *samples, const skopa_record *record);

/* The first method of that name, or NULL. */
const struct gpu_method *gpu_samples_find_method(const struct gpu_samples *samples,
                                                 const skopa_catalog *catalog, const char *name);

/* Whether a GPU was sampled, even if no sample came of it. */
static inline bool gpu_samples_are_present(const struct gpu_samples *samples)
{
    return samples->count > 0 || skopa_map_count(&samples->methods) > 0;
}

#endif
