/* Adding up the records of the schemas `gpu_devices`, `kernels` and `memory_copies`. */
#include "gpu_totals.h"

#include "number.h"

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
}

/* Work may name a device that no record describes. A missing number is no device. */
static bool meet_device(struct gpu_totals *totals, uint64_t number)
{
    if (number == SKOPA_MISSING_UNSIGNED)
        return true;
    bool added;
    struct gpu_device *device = skopa_map_put(&totals->devices, &number, sizeof number, &added);
    if (added)
        *device =
            (struct gpu_device){number, SKOPA_MISSING_UNSIGNED, SKOPA_MISSING_UNSIGNED, NULL, NULL};
    return device != NULL;
}

bool gpu_totals_add_device(struct gpu_totals *totals, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    uint64_t number = values[SKOPA_DEVICE_NUMBER].u;
    if (!meet_device(totals, number))
        return false;
    struct gpu_device *device = skopa_map_get(&totals->devices, &number, sizeof number);
    if (device) {
        device->agent = values[SKOPA_DEVICE_AGENT].u;
        device->compute_units = values[SKOPA_DEVICE_COMPUTE_UNITS].u;
        device->architecture = totals->catalog->string(
            totals->catalog, (skopa_string_id)values[SKOPA_DEVICE_ARCHITECTURE].u);
        device->name =
            totals->catalog->string(totals->catalog, (skopa_string_id)values[SKOPA_DEVICE_NAME].u);
    }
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
           meet_device(totals, values[SKOPA_KERNEL_DEVICE].u);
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
    return meet_device(totals, values[SKOPA_COPY_SOURCE_DEVICE].u) &&
           meet_device(totals, values[SKOPA_COPY_TARGET_DEVICE].u);
}

const struct gpu_device *gpu_totals_device(const struct gpu_totals *totals, uint64_t device)
{
    return skopa_map_get(&totals->devices, &device, sizeof device);
}

uint64_t gpu_totals_agent(const struct gpu_totals *totals, uint64_t device)
{
    const struct gpu_device *found = gpu_totals_device(totals, device);
    return found ? found->agent : SKOPA_MISSING_UNSIGNED;
}
