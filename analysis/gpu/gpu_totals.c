/* Adding up the records of the schemas `gpu_devices`, `kernels` and `memory_copies`. */
#include "gpu/gpu_totals.h"

#include "counters/definitions.h"
#include "ranks/jobs.h"
#include "table/number.h"

struct gpu_totals gpu_totals_make(const skopa_catalog *catalog)
{
    return (struct gpu_totals){.catalog = catalog,
                               .window = facts_window(catalog),
                               .devices.value_size = sizeof(struct gpu_device),
                               .kernels.value_size = sizeof(struct work_total),
                               .copies.value_size = sizeof(struct work_total)};
}

void gpu_totals_free(struct gpu_totals *totals)
{
    skopa_map_free(&totals->devices);
    skopa_map_free(&totals->kernels);
    skopa_map_free(&totals->copies);
    SKOPA_ARRAY_FREE(&totals->ranks);
}

/* NULL when out of memory. */
static struct gpu_device *meet_device(struct gpu_totals *totals, const skopa_record *record,
                                      uint64_t number)
{
    uint32_t rank = jobs_rank_of(totals->catalog, record->track);
    const uint64_t key[] = {rank, number};
    bool added;
    struct gpu_chain *chain = SKOPA_ARRAY_REACH(&totals->ranks, rank);
    struct gpu_device *device =
        chain ? skopa_map_put(&totals->devices, key, sizeof key, &added) : NULL;
    if (!device || !added)
        return device;
    *device = (struct gpu_device){.id = skopa_map_count(&totals->devices),
                                  .rank = rank,
                                  .number = number,
                                  .agent = SKOPA_MISSING_UNSIGNED,
                                  .compute_units = SKOPA_MISSING_UNSIGNED};
    *(chain->last ? &chain->last->next : &chain->first) = device;
    return chain->last = device;
}

/* Work may name a device that no record describes. A missing number is no device. */
static bool use_device(struct gpu_totals *totals, const skopa_record *record, int field)
{
    uint64_t number = skopa_record_values(record)[field].u;
    if (number == SKOPA_MISSING_UNSIGNED)
        return true;
    struct gpu_device *device = meet_device(totals, record, number);
    if (device)
        device->has_work = true;
    return device != NULL;
}

bool gpu_totals_add_device(struct gpu_totals *totals, const skopa_record *record)
{
    const skopa_catalog *catalog = totals->catalog;
    const skopa_value *values = skopa_record_values(record);
    if (values[SKOPA_DEVICE_NUMBER].u == SKOPA_MISSING_UNSIGNED)
        return true;
    struct gpu_device *device = meet_device(totals, record, values[SKOPA_DEVICE_NUMBER].u);
    if (!device)
        return false;
    device->agent = values[SKOPA_DEVICE_AGENT].u;
    device->compute_units = values[SKOPA_DEVICE_COMPUTE_UNITS].u;
    device->architecture =
        catalog->string(catalog, (skopa_string_id)values[SKOPA_DEVICE_ARCHITECTURE].u);
    device->name = catalog->string(catalog, (skopa_string_id)values[SKOPA_DEVICE_NAME].u);
    device->address = definitions_text(catalog, values[SKOPA_DEVICE_ADDRESS]);
    return true;
}

/* NULL when out of memory. */
static struct work_total *add_work(struct gpu_totals *totals, skopa_map *map, uint64_t name,
                                   uint64_t time, uint64_t duration)
{
    struct work_total *total = skopa_map_put(map, &name, sizeof name, NULL);
    if (!total)
        return NULL;
    if (total->count++ == 0) {
        total->name = totals->catalog->string(totals->catalog, (skopa_string_id)name);
        total->least = duration;
    }
    total->total_ns =
        number_sum(total->total_ns, window_part(&totals->window, time, duration, duration));
    total->whole_ns = number_sum(total->whole_ns, duration);
    total->least = duration < total->least ? duration : total->least;
    total->most = duration > total->most ? duration : total->most;
    return total;
}

bool gpu_totals_add_kernel(struct gpu_totals *totals, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    return add_work(totals, &totals->kernels, values[SKOPA_KERNEL_NAME].u, record->time,
                    values[SKOPA_KERNEL_DURATION].u) &&
           use_device(totals, record, SKOPA_KERNEL_DEVICE);
}

bool gpu_totals_add_copy(struct gpu_totals *totals, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    uint64_t duration = values[SKOPA_COPY_DURATION].u;
    uint64_t size = values[SKOPA_COPY_SIZE].u;
    struct work_total *total =
        add_work(totals, &totals->copies, values[SKOPA_COPY_NAME].u, record->time, duration);
    if (!total)
        return false;
    /* The sum stops at the very value that means missing, and so stays there. */
    total->bytes =
        size == SKOPA_MISSING_UNSIGNED
            ? size
            : number_sum(total->bytes, window_part(&totals->window, record->time, duration, size));
    return use_device(totals, record, SKOPA_COPY_SOURCE_DEVICE) &&
           use_device(totals, record, SKOPA_COPY_TARGET_DEVICE);
}

const struct gpu_device *gpu_totals_device(const struct gpu_totals *totals, uint32_t rank,
                                           uint64_t device)
{
    const uint64_t key[] = {rank, device};
    return skopa_map_get(&totals->devices, key, sizeof key);
}

const struct gpu_device *gpu_totals_first(const struct gpu_totals *totals, uint32_t rank)
{
    return rank < totals->ranks.count ? totals->ranks.items[rank].first : NULL;
}

uint64_t gpu_totals_agent(const struct gpu_totals *totals, uint32_t rank, uint64_t device)
{
    const struct gpu_device *found = gpu_totals_device(totals, rank, device);
    return found ? found->agent : SKOPA_MISSING_UNSIGNED;
}
