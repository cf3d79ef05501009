/* Telling shared file systems, and pacing the appends to them. */
#include "pipeline/cadence.h"

#include <skopa/plugin.h>

#include <sys/vfs.h>

#define LONGEST_WHEN_SHARED (30 * SKOPA_SECOND)
/* A kill costs at most this part of the run. */
#define ELAPSED_DIVISOR 10

static const uint32_t shared_types[] = {
    0x00006969, /* NFS */
    0x0bd00bd0, /* Lustre */
    0x47504653, /* GPFS */
    0x19830326, /* BeeGFS */
    0x00c36400, /* CephFS */
    0xaad7aaea, /* PanFS */
    0xff534d42, /* CIFS */
    0xfe534d42, /* SMB2 */
    0x65735546, /* FUSE, as for DAOS and object stores */
};

struct cadence cadence_for_file_system(uint32_t type)
{
    struct cadence cadence = CADENCE_PROMPT;
    for (size_t i = 0; i < SKOPA_COUNT_OF(shared_types); i++) {
        if (type == shared_types[i])
            cadence.longest = LONGEST_WHEN_SHARED;
    }
    return cadence;
}

struct cadence cadence_for_folder(const char *folder)
{
    struct statfs system;
    return cadence_for_file_system(statfs(folder, &system) == 0 ? (uint32_t)system.f_type : 0);
}

uint64_t cadence_interval(struct cadence cadence, uint64_t elapsed)
{
    uint64_t interval = elapsed / ELAPSED_DIVISOR;
    return interval < cadence.shortest  ? cadence.shortest
           : interval > cadence.longest ? cadence.longest
                                        : interval;
}
