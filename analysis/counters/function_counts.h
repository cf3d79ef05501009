/* What counter_samples add up to, for each function and group.
 *
 * A function is a stack's innermost frame, inlined or not, as for `self_ns` of `functions`. A delta
 * is charged to it only if the sample before was in it too. Samples of one turn are alike, so each
 * turn goes whole into one of a few buckets, and errors are judged by how the buckets differ. */
#ifndef ANALYSIS_FUNCTION_COUNTS_H
#define ANALYSIS_FUNCTION_COUNTS_H

#include <skopa/catalog.h>
#include <skopa/metrics.h>
#include <skopa/util/map.h>

/* A prime, so that turns that come at a stride still reach them all. */
#define FUNCTION_BUCKETS 31
/* Samples of any more are left out. */
#define FUNCTION_MAX_GROUPS 64

typedef double function_buckets[FUNCTION_BUCKETS];

struct function_key {
    skopa_string_id function; /* 0 for a sample with no stack */
    skopa_string_id module;
};

struct function_sums {
    function_buckets weights;
    uint64_t samples;   /* with a weight */
    uint64_t deltas;    /* that were charged */
    uint64_t crossings; /* deltas that ended here and began elsewhere */
    size_t member_count;
    function_buckets *counts; /* of the charged deltas, for each member */
};

struct function_group {
    uint64_t id;
    function_buckets weights; /* of all functions */
};

struct function_place {
    uint32_t function;
    uint64_t time;
};

struct function_counts {
    const skopa_catalog *catalog;
    uint64_t period;     /* the least weight; a larger one also stands for time unsampled */
    skopa_map functions; /* a set of function_key */
    skopa_map sums;      /* by a function's id and a group's index */
    SKOPA_ARRAY(struct function_group) groups;
    SKOPA_ARRAY(struct function_place) places; /* by track: its latest sample */
};

struct function_counts function_counts_make(const skopa_catalog *catalog);
void function_counts_free(struct function_counts *counts);

/* False when out of memory. */
bool function_counts_add(struct function_counts *counts, const skopa_record *record);

struct function_key function_key_of(const skopa_catalog *catalog, skopa_stack_id id);

/* By an id in `functions` and an index in `groups`; NULL if there was no such sample. */
const struct function_sums *function_counts_find(const struct function_counts *counts,
                                                 uint32_t function, size_t group);

#endif
