/* Turns the module's messages into address spaces and samples. The program wrote them, so nothing
 * in them is taken on trust. */
#ifndef TIMER_IMAGES_H
#define TIMER_IMAGES_H

#include <skopa/ext/channels.h>
#include <skopa/ext/stacks.h>
#include <skopa/util/map.h>

struct coverage {
    uint64_t covered; /* the thread's CPU time that needs no more samples */
    bool is_named;    /* as one that is not sampled */
};

/* A process from its fork or exec to its next exec or its end, while it has a ring. */
struct image {
    uint32_t number;
    int32_t pid;
    uint32_t ring_count;
    uint64_t start;
    uint64_t latest;
    /* The mappings with these numbers have been passed on. */
    uint64_t first_mapping;
    uint64_t end_mapping;
    skopa_map threads;  /* a coverage by tid */
    uint64_t covered;   /* by all of them */
    uint64_t shortfall; /* when its threads were last looked at */
};

struct images {
    const skopa_host *host;
    const skopa_stacks *stacks;
    skopa_channel *channel;
    skopa_schema_id schema;
    uint64_t start; /* of the program */
    SKOPA_ARRAY(struct image *) all;
    uint64_t sample_count;
    uint64_t weight;
    bool out_of_memory;
};

/* The channel's callbacks; their context is the images. */
void images_take(void *context, skopa_source *source, uint32_t tag, const void *body, size_t size);
void images_close(void *context, skopa_source *source, uint64_t time);

void images_free(struct images *images);

#endif
