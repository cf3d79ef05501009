/* What the ids in one process's messages stand for: its agents, kernels, queues and threads, with
 * their names and tracks. Each is worked out once. */
#ifndef AMD_GPU_PLACES_H
#define AMD_GPU_PLACES_H

#include "topology.h"

#include <skopa/ext/channels.h>
#include <skopa/ext/names.h>
#include <skopa/util/gpu_writer.h>
#include <skopa/util/map.h>

struct place_agent {
    skopa_gpu_place place;
    uint64_t memory_in_use;
};

struct place_kernel {
    skopa_string_id name;
    skopa_string_id symbol;
    uint64_t vgprs, accum_vgprs, sgprs; /* missing for a kernel that is not known */
};

struct place_thread {
    int32_t tid;
    skopa_track_id track;
};

struct places {
    skopa_channel *channel;
    skopa_gpu_writer *writer;
    const skopa_source *source;
    const struct topology *topology;
    const skopa_names *names; /* or NULL */
    skopa_map agents, kernels, threads, queues;
};

/* After the members before the maps are set. */
void places_begin(struct places *places);
void places_free(struct places *places);

/* NULL if the id stands for no agent, or when out of memory. */
struct place_agent *places_agent(struct places *places, uint32_t id);

/* NULL when out of memory. */
const struct place_kernel *places_kernel(struct places *places, uint32_t id);
const struct place_thread *places_thread(struct places *places, int32_t tid);

/* Its name, cut to fit, for a message. */
void places_spell_kernel(struct places *places, uint32_t kernel, char *name, size_t size);

skopa_track_id places_queue(struct places *places, const struct place_agent *agent, uint32_t id);

#endif
