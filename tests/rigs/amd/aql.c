/* The packet processor of a compute queue.
 *
 * A kernel executes nothing, and lasts exactly 1 ns for each work-item, though its completion may
 * be signalled later. Kernels overlap unless the barrier bit keeps them apart, so whoever forgets
 * that bit sees packets complete out of order, as on a GPU. */
#include "driver.h"

#include <hsa/amd_hsa_kernel_code.h>
#include <hsa/amd_hsa_queue.h>

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { OVERLAP_LIMIT = 4, DEPENDENCY_COUNT = 5, PACKET_TYPE_MASK = 0xff };

enum { READ_INDEX_LAG = 10000000 };

enum vendor_format { FORMAT_PM4 = 1, FORMAT_BARRIER_VALUE = 2 };

struct pm4_packet {
    uint16_t header;
    uint16_t format;
    uint32_t jump_header;
    struct wide commands;
    uint32_t word_count : 20;
};

struct barrier_value_packet {
    uint16_t header;
    uint8_t format;
    hsa_signal_t signal;
    int64_t value;
    int64_t mask;
    uint32_t condition;
};

/* Every kind has its header and its completion signal where a dispatch has them. */
union packet {
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
    struct pm4_packet pm4;
    struct barrier_value_packet barrier_value;
};

struct running_kernel {
    hsa_kernel_dispatch_packet_t packet;
    uint64_t start;
    uint64_t end;
};

struct processor {
    struct queue *queue;
    const amd_queue_t *descriptor;
    struct running_kernel running[OVERLAP_LIMIT];
    size_t running_count;
    uint64_t rung;      /* 1 more than the highest index that the doorbell has been given */
    uint64_t announced; /* the write index at its last ring */
};

static void complete(const struct processor *processor, hsa_signal_t handle, uint64_t start,
                     uint64_t end)
{
    amd_signal_t *signal = pointer(handle.handle);
    if (!signal)
        return;
    if (processor->descriptor->queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) {
        signal->start_ts = gpu_ticks(processor->queue->gpu, start);
        signal->end_ts = gpu_ticks(processor->queue->gpu, end);
    }
    /* Its owner may destroy the signal as soon as the value falls. */
    bool interrupts = signal->event_mailbox_ptr != 0;
    uint32_t event = signal->event_id;
    __atomic_fetch_sub(&signal->value, 1, __ATOMIC_SEQ_CST);
    if (interrupts)
        event_set(event);
}

static struct running_kernel *first_to_end(struct processor *processor)
{
    struct running_kernel *first = NULL;
    for (size_t i = 0; i < processor->running_count; i++) {
        if (!first || processor->running[i].end < first->end)
            first = &processor->running[i];
    }
    return first;
}

static void retire_kernels(struct processor *processor)
{
    struct running_kernel *kernel;
    while ((kernel = first_to_end(processor)) && kernel->end <= clock_now()) {
        counters_add_kernel(processor->queue->gpu, &kernel->packet);
        log_kernel(processor->queue, &kernel->packet, kernel->start, kernel->end);
        complete(processor, kernel->packet.completion_signal, kernel->start, kernel->end);
        *kernel = processor->running[--processor->running_count];
    }
}

/* Lets time pass, and kernels end. False if the queue is being destroyed. */
static bool pass_time(struct processor *processor, uint64_t since)
{
    const struct running_kernel *kernel = first_to_end(processor);
    uint64_t look = queue_next_look(since);
    clock_wait_until(kernel && kernel->end < look ? kernel->end : look);
    retire_kernels(processor);
    return !LOAD(&processor->queue->is_stopping);
}

static void launch_kernel(struct processor *processor, const hsa_kernel_dispatch_packet_t *packet,
                          uint64_t slot)
{
    uint64_t start = clock_now();
    uint64_t items = (uint64_t)packet->grid_size_x * packet->grid_size_y * packet->grid_size_z;
    uint64_t end = start + (items > TICK_NANOSECONDS ? items : TICK_NANOSECONDS);
    if (sampling_is_on(processor->queue->gpu)) {
        const amd_kernel_code_t *code = pointer(packet->kernel_object);
        uint64_t entry = packet->kernel_object + (uint64_t)code->kernel_code_entry_byte_offset;
        sampling_run(processor->queue,
                     &(struct sampled_kernel){entry, slot, packet->grid_size_x, start, end});
    }
    processor->running[processor->running_count++] = (struct running_kernel){*packet, start, end};
}

static int64_t signal_value(hsa_signal_t handle)
{
    const amd_signal_t *signal = pointer(handle.handle);
    return LOAD(&signal->value);
}

/* A dependency is met once it has been seen at 0, so it is struck from the packet. */
static bool await_dependencies(struct processor *processor, hsa_barrier_and_packet_t *packet,
                               bool needs_all)
{
    for (uint64_t since = clock_now();;) {
        bool is_any_met = false;
        bool is_any_left = false;
        for (size_t i = 0; i < DEPENDENCY_COUNT; i++) {
            hsa_signal_t *dependency = &packet->dep_signal[i];
            if (dependency->handle && signal_value(*dependency) == 0) {
                dependency->handle = 0;
                is_any_met = true;
            }
            is_any_left |= dependency->handle != 0;
        }
        if (needs_all ? !is_any_left : is_any_met)
            return true;
        if (!pass_time(processor, since))
            return false;
    }
}

static bool is_value_met(const struct barrier_value_packet *packet)
{
    int64_t value = signal_value(packet->signal) & packet->mask;
    switch (packet->condition) {
    case HSA_SIGNAL_CONDITION_EQ:
        return value == packet->value;
    case HSA_SIGNAL_CONDITION_NE:
        return value != packet->value;
    case HSA_SIGNAL_CONDITION_LT:
        return value < packet->value;
    case HSA_SIGNAL_CONDITION_GTE:
        return value >= packet->value;
    default:
        log_unknown("barrier condition", packet->condition);
    }
}

static bool run_vendor_packet(struct processor *processor, const union packet *packet)
{
    const struct barrier_value_packet *barrier = &packet->barrier_value;
    if (barrier->format == FORMAT_PM4) {
        pm4_run(processor->queue, pointer(wide_value(packet->pm4.commands)),
                packet->pm4.word_count);
        return !LOAD(&processor->queue->is_stopping);
    }
    if (barrier->format != FORMAT_BARRIER_VALUE)
        log_unknown("vendor packet", barrier->format);
    for (uint64_t since = clock_now(); barrier->signal.handle && !is_value_met(barrier);) {
        if (!pass_time(processor, since))
            return false;
    }
    return true;
}

static void run_packet(struct processor *processor, union packet *packet, uint64_t slot)
{
    uint64_t start = clock_now();
    unsigned type = packet->dispatch.header & PACKET_TYPE_MASK;
    bool is_done;
    switch (type) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH:
        is_done = blit_run(processor->queue, &packet->dispatch);
        if (!is_done)
            launch_kernel(processor, &packet->dispatch, slot);
        break;
    case HSA_PACKET_TYPE_BARRIER_AND:
    case HSA_PACKET_TYPE_BARRIER_OR:
        is_done =
            await_dependencies(processor, &packet->barrier, type == HSA_PACKET_TYPE_BARRIER_AND);
        break;
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
        is_done = run_vendor_packet(processor, packet);
        break;
    default:
        log_unknown("AQL packet", type);
    }
    if (is_done)
        complete(processor, packet->dispatch.completion_signal, start, clock_now());
}

/* The doorbell is a plain store, so one ring can overwrite another before it is seen. Each ring
 * therefore announces all that has been reserved by then. */
static void listen(struct processor *processor)
{
    uint64_t last =
        __atomic_exchange_n(processor->queue->doorbell, DOORBELL_SILENT, __ATOMIC_ACQUIRE);
    if (last == DOORBELL_SILENT)
        return;
    processor->announced = LOAD(processor->queue->write_index);
    if (last >= processor->rung)
        processor->rung = last + 1;
}

static bool may_launch(struct processor *processor, uint64_t index, const union packet *packet)
{
    listen(processor);
    if (index >= processor->announced)
        return false;
    /* ROCr 5.2 reserves a slot for the barrier behind a full queue, clears it, and then writes it.
     * Zeros are a vendor's packet with no format, and an error once the slot's own bell has rung.
     */
    uint32_t header = LOAD((const uint32_t *)(const void *)packet);
    if (header == 0 && index >= processor->rung)
        return false;
    size_t limit = header & 1 << HSA_PACKET_HEADER_BARRIER ? 1 : OVERLAP_LIMIT;
    return (header & PACKET_TYPE_MASK) != HSA_PACKET_TYPE_INVALID &&
           processor->running_count < limit;
}

void aql_process(struct queue *queue)
{
    uintptr_t descriptor = (uintptr_t)queue->read_index - offsetof(amd_queue_t, read_dispatch_id);
    struct processor processor = {.queue = queue, .descriptor = pointer(descriptor)};
    union packet *ring = (void *)queue->ring;
    bool is_index_late = getenv("AMD_RIG_LATE_READ_INDEX") != NULL;
    for (uint64_t index = LOAD(queue->read_index); !LOAD(&queue->is_stopping); index++) {
        uint64_t slot = index % (queue->ring_size / sizeof *ring);
        for (uint64_t since = clock_now(); !may_launch(&processor, index, &ring[slot]);) {
            if (is_index_late && clock_now() - since > READ_INDEX_LAG)
                STORE(queue->read_index, index);
            if (!pass_time(&processor, since))
                return;
        }
        union packet packet = ring[slot];
        STORE(&ring[slot].dispatch.header, HSA_PACKET_TYPE_INVALID);
        if (!is_index_late)
            STORE(queue->read_index, index + 1);
        run_packet(&processor, &packet, slot);
        retire_kernels(&processor);
    }
}
