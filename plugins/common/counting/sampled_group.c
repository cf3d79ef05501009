/* Layouts: perf_event_open(2). The user's pc is taken from the registers, since a sample's own may
 * be the kernel's. */
#include "common/counting/sampled_group.h"

#include "common/event.h"
#include "common/registers.h"
#include "common/rings.h"

#include <sys/ioctl.h>
#include <unistd.h>

/* The period is fixed: in frequency mode the kernel starts each thread at a period of 1. */
static struct perf_event_attr describe(struct perf_event_attr attributes, bool leads,
                                       const struct sampled_place *place)
{
    attributes.size = sizeof attributes;
    attributes.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
                             PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.inherit = place->cpu >= 0;
    attributes.pinned = 0;
    attributes.disabled = leads;
    attributes.enable_on_exec = 0;
    rings_set_layout(&attributes);
    if (leads) {
        attributes.sample_period = place->period;
        attributes.sample_type |=
            PERF_SAMPLE_REGS_USER | (place->has_counts ? PERF_SAMPLE_READ : 0);
        attributes.sample_regs_user = REGISTERS_PLACE_MASK;
        if (place->ring < 0)
            rings_set_watermark(&attributes, place->ring_size);
    }
    return attributes;
}

static bool open_members(struct group *group, const struct perf_event_attr *members, size_t count,
                         const struct sampled_place *place)
{
    for (size_t i = 0; i < count; i++) {
        const struct perf_event_attr attributes = describe(members[i], i == 0, place);
        int descriptor = event_open_in_group(&attributes, place->task, place->cpu,
                                             i ? group->descriptors[0] : -1);
        if (descriptor < 0)
            return false;
        group->descriptors[group->count++] = descriptor;
    }
    return true;
}

bool sampled_group_open(struct sampled_group *sampled, const struct perf_event_attr *members,
                        size_t count, const struct sampled_place *place)
{
    *sampled = (struct sampled_group){0};
    const int *leader = sampled->group.descriptors;
    if (open_members(&sampled->group, members, count, place) &&
        ioctl(*leader, PERF_EVENT_IOC_ID, &sampled->id) == 0 &&
        (place->ring < 0 || ioctl(*leader, PERF_EVENT_IOC_SET_OUTPUT, place->ring) == 0))
        return true;
    int failure = errno;
    group_close(&sampled->group);
    errno = failure;
    return false;
}

void sampled_group_add_cycles(struct sampled_group *sampled, struct group_counts *sum)
{
    struct {
        uint64_t count, enabled, running;
        struct {
            uint64_t value, id;
        } members[SKOPA_MAX_GROUP];
    } now;

    struct group *group = &sampled->group;
    if (group->count == 0 || read(group->descriptors[0], &now, sizeof now) <= 0 ||
        (event_must_read_again(&group->read_at, group->seen.running, now.running) &&
         read(group->descriptors[0], &now, sizeof now) <= 0))
        return;
    sum->running += event_advance_total(&group->seen.running, now.running);
    sum->values[0] += event_advance_total(&group->seen.values[0], now.members[0].value);
}

static bool read_counts(const struct ring_record *record, size_t *offset,
                        struct group_sample *sample)
{
    struct {
        uint64_t count, enabled, running;
    } start;
    struct {
        uint64_t value, id;
    } members[SKOPA_MAX_GROUP];

    if (!ring_copy(record, *offset, sizeof start, &start) || start.count == 0 ||
        start.count > SKOPA_MAX_GROUP ||
        !ring_copy(record, *offset + sizeof start, start.count * sizeof *members, members))
        return false;
    *offset += sizeof start + start.count * sizeof *members;
    sample->id = members[0].id;
    sample->count = start.count;
    sample->counts.enabled = start.enabled;
    sample->counts.running = start.running;
    for (size_t i = 0; i < start.count; i++)
        sample->counts.values[i] = members[i].value;
    return true;
}

bool sampled_group_read(const struct ring_record *record, bool has_counts,
                        struct group_sample *sample)
{
    struct {
        int32_t pid, tid;
        uint64_t time;
    } start;
    struct {
        uint64_t abi, sp, pc;
    } registers;

    size_t offset = sizeof start;
    *sample = (struct group_sample){0};
    if (!ring_copy(record, 0, sizeof start, &start) || start.pid <= 0 || start.tid <= 0 ||
        (has_counts && !read_counts(record, &offset, sample)) ||
        !ring_copy(record, offset, sizeof registers, &registers))
        return false;
    sample->snapshot = (skopa_snapshot){
        .size = sizeof sample->snapshot,
        .flags = registers.abi == PERF_SAMPLE_REGS_ABI_32 ? SKOPA_SNAPSHOT_32_BIT : 0,
        .pid = start.pid,
        .tid = start.tid,
        .pc = registers.pc,
        .registers[REGISTERS_DWARF_SP] = registers.sp,
        .known_registers = REGISTERS_BIT(REGISTERS_DWARF_SP)};
    return true;
}
