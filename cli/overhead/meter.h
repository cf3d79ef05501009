/* What skopa-meter and `skopa overhead` agree on.
 *
 *   skopa-meter PREFIX [NAME=VALUE | NAME]... -- COMMAND...
 *
 * It sets and removes those variables, runs the command, and writes one reading to a new file whose
 * path begins with PREFIX. A file of its own needs no lock between the hosts of a job. */
#ifndef OVERHEAD_METER_H
#define OVERHEAD_METER_H

#include <stdint.h>

#define METER_NAME "skopa-meter"

struct reading {
    uint64_t wall;
    uint64_t cpu;        /* of the command and all below it that has ended */
    uint64_t peak;       /* the resident bytes of the largest of those processes */
    uint64_t peak_above; /* the same, so far, of those between this meter and the next one up */
    int64_t wait_status;
};

#endif
