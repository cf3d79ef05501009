/* Sets of ranks, and the way people write them: "0,8-15", with a stride "0-1023:64", or "all". */
#ifndef JOB_RANK_SET_H
#define JOB_RANK_SET_H

#include <skopa/error.h>
#include <skopa/util/array.h>
#include <skopa/util/buffer.h>

/* Ranks are less than this. */
#define RANK_LIMIT (UINT32_C(1) << 24)

struct rank_range {
    uint32_t first;
    uint32_t last; /* RANK_LIMIT - 1 where the text names no end: "8-" */
    uint32_t stride;
};

/* All zero is empty. */
typedef SKOPA_ARRAY(struct rank_range) rank_set;

/* Adds what the text names, which is at least one rank. Free the set even when this fails. */
bool rank_set_parse(rank_set *set, const char *text, skopa_error *error);

/* The whole text as one rank. */
bool rank_parse(const char *text, uint32_t *rank);

/* Ranks that are added in rising order join into ranges. False when out of memory. */
bool rank_set_add(rank_set *set, uint32_t rank);

bool rank_set_has(const rank_set *set, uint32_t rank);
uint32_t rank_set_lowest(const rank_set *set);

/* Appends the first so many ranges, and ",..." if there are more. */
void rank_set_add_text(skopa_buffer *out, const rank_set *set, size_t most_ranges);

/* Appends "rank 3" or "ranks 3,5-7", in brief. */
void rank_set_add_phrase(skopa_buffer *out, const rank_set *set);

#endif
