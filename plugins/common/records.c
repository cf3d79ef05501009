/* The perf records that samplers ask for, and how to read them. */
#include "common/records.h"

#include "common/registers.h"

/* A loader that is run by name passes over its own arguments, and so starts the program higher. */
#define LOADER_ARGUMENTS_SIZE 512

struct sample_start {
    int32_t pid;
    int32_t tid;
    uint64_t time;
    uint64_t abi;
    uint64_t registers[REGISTERS_COUNT];
    uint64_t stack_room; /* then, unless it is 0, that many bytes and how many of them are filled */
};

struct mapping_start {
    int32_t pid;
    int32_t tid;
    uint64_t start;
    uint64_t length;
    uint64_t file_offset;
    union {
        struct {
            uint64_t device;
            uint64_t inode;
            uint64_t generation;
        } file;
        struct {
            uint8_t size;
            uint8_t reserved[3];
            uint8_t bytes[SKOPA_MAX_BUILD_ID];
        } build_id;
    } identity;
    uint32_t protection;
    uint32_t flags;
};

void records_request(struct perf_event_attr *attributes, uint32_t stack_size)
{
    attributes->sample_type = RING_SAMPLE_TYPE | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes->sample_regs_user = REGISTERS_MASK;
    attributes->sample_stack_user = stack_size;
    records_request_tasks(attributes);
}

void records_request_tasks(struct perf_event_attr *attributes)
{
    attributes->task = 1;
    attributes->comm = 1;
    attributes->comm_exec = 1;
    attributes->mmap = 1;
    attributes->mmap2 = 1;
#ifdef PERF_RECORD_MISC_MMAP_BUILD_ID
    attributes->build_id = 1;
#endif
}

/* The tag is the number of words after the stack. Unlike an id, these change no other record. */
void records_request_tag(struct perf_event_attr *attributes, unsigned tag)
{
    attributes->sample_type |=
        (tag > 0 ? PERF_SAMPLE_WEIGHT : 0U) | (tag > 1 ? PERF_SAMPLE_TRANSACTION : 0U);
}

unsigned records_read_tag(const struct ring_record *sample)
{
    uint64_t room;
    if (!ring_copy(sample, offsetof(struct sample_start, stack_room), sizeof room, &room))
        return 0;
    uint64_t end = sizeof sample->header + sizeof(struct sample_start) + room;
    uint64_t tag = (sample->header.size - end) / sizeof room - (room > 0);
    return tag <= RECORDS_MAX_TAG ? (unsigned)tag : 0;
}

uint64_t records_sample_size(uint32_t stack_size)
{
    uint64_t size = sizeof(struct perf_event_header) + sizeof(struct sample_start) + stack_size +
                    sizeof(uint64_t);
    return size < UINT16_MAX ? size : UINT16_MAX;
}

bool records_read_sample(const struct ring_record *record, skopa_snapshot *snapshot)
{
    struct sample_start start;
    if (!ring_copy(record, 0, sizeof start, &start) || start.pid <= 0 || start.tid <= 0 ||
        start.abi == PERF_SAMPLE_REGS_ABI_NONE)
        return false;
    *snapshot = (skopa_snapshot){
        .size = sizeof *snapshot,
        .flags = start.abi == PERF_SAMPLE_REGS_ABI_32 ? SKOPA_SNAPSHOT_32_BIT : 0,
        .pid = start.pid,
        .tid = start.tid,
    };
    registers_unpack(start.registers, snapshot);
    /* A counter of user mode may interrupt a moment late, when the kernel has been entered. */
    if ((record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
        snapshot->known_registers &= ~REGISTERS_DWARF_LOST_IN_KERNEL;
    uint64_t filled = 0;
    if (start.stack_room > 0 &&
        !ring_copy(record, sizeof start + start.stack_room, sizeof filled, &filled))
        return false;
    if (filled == start.stack_room)
        snapshot->flags |= SKOPA_SNAPSHOT_PARTIAL;
    return filled <= start.stack_room &&
           ring_span(record, sizeof start, filled, snapshot->stack, snapshot->stack_size);
}

void records_trim_stack(skopa_snapshot *snapshot, uint64_t stack_start)
{
    uint64_t stack_pointer = snapshot->registers[REGISTERS_DWARF_SP];
    size_t *sizes = snapshot->stack_size;
    uint64_t needed = stack_start - stack_pointer + LOADER_ARGUMENTS_SIZE;
    if (stack_start < stack_pointer || needed > SKOPA_MAX_SNAPSHOT)
        return;
    if (needed > sizes[0] + sizes[1]) {
        if (needed - LOADER_ARGUMENTS_SIZE > sizes[0] + sizes[1])
            snapshot->flags |= SKOPA_SNAPSHOT_PARTIAL;
        return;
    }
    sizes[0] = needed < sizes[0] ? needed : sizes[0];
    sizes[1] = needed - sizes[0];
    snapshot->flags &= ~(uint32_t)SKOPA_SNAPSHOT_PARTIAL;
}

bool records_read_task(const struct ring_record *record, struct task_record *task)
{
    return ring_copy(record, 0, sizeof *task, task) && task->pid > 0 && task->tid > 0;
}

/* The text that runs from `offset` to the trailer, cut to fit. */
static bool read_text(const struct ring_record *record, size_t offset, char *text, size_t room)
{
    size_t around = sizeof record->header + offset + RING_TRAILER_SIZE;
    if (record->header.size < around)
        return false;
    size_t size = record->header.size - around < room ? record->header.size - around : room - 1;
    text[size] = '\0';
    return ring_copy(record, offset, size, text);
}

bool records_read_name(const struct ring_record *record, struct name_record *name)
{
    size_t name_at = offsetof(struct name_record, name);
    return ring_copy(record, 0, name_at, name) && name->pid > 0 && name->tid > 0 &&
           read_text(record, name_at, name->name, sizeof name->name);
}

static bool has_build_id(const struct ring_record *record)
{
#ifdef PERF_RECORD_MISC_MMAP_BUILD_ID
    return record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID;
#else
    (void)record;
    return false;
#endif
}

bool records_read_mapping(const struct ring_record *record, struct mapping_record *mapping)
{
    struct mapping_start start;
    if (!ring_copy(record, 0, sizeof start, &start) || start.pid <= 0 || start.tid <= 0 ||
        !read_text(record, sizeof start, mapping->path, sizeof mapping->path))
        return false;
    mapping->tid = start.tid;
    mapping->mapping = (skopa_mapping){.size = sizeof(skopa_mapping),
                                       .pid = start.pid,
                                       .start = start.start,
                                       .length = start.length,
                                       .file_offset = start.file_offset,
                                       .path = mapping->path};
    if (!has_build_id(record)) {
        mapping->mapping.inode = start.identity.file.inode;
    } else if (start.identity.build_id.size <= SKOPA_MAX_BUILD_ID) {
        mapping->mapping.build_id_size = start.identity.build_id.size;
        memcpy(mapping->mapping.build_id, start.identity.build_id.bytes, SKOPA_MAX_BUILD_ID);
    }
    return true;
}

bool records_read_loss(const struct ring_record *record, uint64_t *count)
{
    return ring_copy(record, sizeof(uint64_t), sizeof *count, count);
}

bool records_is_exec(const struct ring_record *record)
{
    return record->header.type == PERF_RECORD_COMM &&
           (record->header.misc & PERF_RECORD_MISC_COMM_EXEC);
}
