/* The collector's side of the program's code objects. Each is opened at its first sample, and what
 * it turns out to lack is told in a notice. */
#ifndef PCSAMPLE_GPU_OBJECTS_H
#define PCSAMPLE_GPU_OBJECTS_H

#include "disassembler.h"

#include <skopa/ext/channels.h>
#include <skopa/ext/lines.h>
#include <skopa/util/map.h>

/* Any member may be NULL. */
struct code_object {
    char *name;
    struct disassembler *disassembler; /* shared with others */
    skopa_line_table *lines;
};

struct objects {
    const skopa_host *host;
    skopa_channel *channel;
    const skopa_lines *lines;
    skopa_map by_id;
    skopa_map disassemblers; /* by architecture */
    unsigned notice_count;
};

void objects_init(struct objects *objects, const skopa_host *host, skopa_channel *channel);
void objects_free(struct objects *objects);

/* `id` is a position's, from the process `pid`. NULL if it is no object's. */
const struct code_object *objects_find(struct objects *objects, uint32_t id, int32_t pid);

#endif
