/* How long records may wait to be written. A kill loses what waits; a file system that thousands of
 * ranks share suffers from small appends. */
#ifndef PIPELINE_CADENCE_H
#define PIPELINE_CADENCE_H

#include <skopa/util/clock.h>

/* The wait grows with the run, from the one to the other. */
struct cadence {
    uint64_t shortest;
    uint64_t longest;
};

/* With the time that a record waits in a collector, this stays within the promised second. */
#define CADENCE_PROMPT ((struct cadence){500 * SKOPA_MILLISECOND, 500 * SKOPA_MILLISECOND})

/* For a file system of that type, as statfs gives it. */
struct cadence cadence_for_file_system(uint32_t type);
struct cadence cadence_for_folder(const char *folder);

uint64_t cadence_interval(struct cadence cadence, uint64_t elapsed);

#endif
