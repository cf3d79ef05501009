/* The witnesses are dummy events that ask for switch records. */
#include "common/lineage.h"

#include "common/merge.h"
#include "common/procfs.h"

#include <skopa/util/proc.h>

#include <sys/ioctl.h>

#define RING_SIZE (128 << 10)

static struct perf_event_attr witness_attributes(void)
{
    struct perf_event_attr attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    rings_set_layout(&attributes);
    attributes.context_switch = 1;
    attributes.disabled = 0;
    attributes.enable_on_exec = 0;
    return attributes;
}

bool lineage_open(struct lineage *lineage, int32_t pid)
{
    *lineage = (struct lineage){.seen.value_size = sizeof(unsigned)};
    struct perf_event_attr attributes = witness_attributes();
    skopa_error ignored;
    return rings_open_idle(&lineage->rings[LINEAGE_BEFORE], &attributes, pid, RING_SIZE,
                           &ignored) &&
           rings_open_idle(&lineage->rings[LINEAGE_AFTER], &attributes, pid, RING_SIZE, &ignored);
}

struct reading {
    struct lineage *lineage;
    unsigned side;
};

static bool take(void *context, const struct ring_record *record)
{
    const struct reading *reading = context;
    int32_t tid;
    if (record->header.type != PERF_RECORD_SWITCH ||
        !ring_copy(record, sizeof(int32_t), sizeof tid, &tid))
        return true;
    unsigned *sides = skopa_map_put(&reading->lineage->seen, &tid, sizeof tid, NULL);
    if (sides)
        *sides |= 1U << reading->side;
    reading->lineage->has_gaps |= !sides;
    return true;
}

static void note_gap(void *context)
{
    const struct reading *reading = context;
    reading->lineage->has_gaps = true;
}

static void read_rings(struct lineage *lineage)
{
    for (unsigned side = 0; side < LINEAGE_SIDES; side++) {
        struct reading reading = {lineage, side};
        struct merge_reader reader = {&reading, take, note_gap};
        (void)merge_round(&lineage->rings[side], UINT64_MAX, &reader);
    }
}

bool lineage_mark(struct lineage *lineage, enum lineage_side side, int32_t tid)
{
    struct perf_event_attr attributes = witness_attributes();
    const struct rings *rings = &lineage->rings[side];
    for (size_t i = 0; i < rings->count; i++) {
        int descriptor = event_open(&attributes, tid, rings->items[i].cpu);
        if (descriptor < 0)
            return false;
        int *slot = SKOPA_ARRAY_PUSH(&lineage->descriptors);
        if (!slot) {
            (void)close(descriptor);
            errno = ENOMEM;
            return false;
        }
        *slot = descriptor;
        if (ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, rings->items[i].descriptor) != 0)
            return false;
    }
    if (side == LINEAGE_AFTER)
        read_rings(lineage);
    return true;
}

/* /proc comes first: the records of a task that it shows to have run are in the rings by then. */
enum heritage lineage_ask(struct lineage *lineage, int32_t pid, int32_t tid)
{
    skopa_proc_stat stat;
    bool lives = skopa_proc_read_stat(pid, tid, &stat) && !skopa_proc_has_ended(&stat);
    bool has_run =
        lives && (stat.user_time + stat.kernel_time > 0 || procfs_count_switches(pid, tid) > 0);
    read_rings(lineage);
    const unsigned *sides = skopa_map_get(&lineage->seen, &tid, sizeof tid);
    if (sides && *sides & 1U << LINEAGE_AFTER)
        return HERITAGE_ALL;
    if (!has_run)
        return lives ? HERITAGE_NOT_YET : HERITAGE_GONE;
    return sides || lineage->has_gaps ? HERITAGE_UNCLEAR : HERITAGE_NONE;
}

void lineage_close(struct lineage *lineage)
{
    for (size_t i = 0; i < lineage->descriptors.count; i++)
        (void)close(lineage->descriptors.items[i]);
    SKOPA_ARRAY_FREE(&lineage->descriptors);
    skopa_map_free(&lineage->seen);
    for (unsigned side = 0; side < LINEAGE_SIDES; side++)
        rings_close(&lineage->rings[side]);
    *lineage = (struct lineage){0};
}
