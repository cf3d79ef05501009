/* Means and covariances are kept by Welford's method, which loses no digits to large counts. */
#include "gpu/gpu_counts.h"

#include "table/number.h"

struct gpu_counts gpu_counts_make(const skopa_catalog *catalog)
{
    return (struct gpu_counts){.readings = gpu_readings_make(catalog),
                               .kernels.value_size = sizeof(struct counted_kernel),
                               .counts.value_size = sizeof(struct gpu_count)};
}

void gpu_counts_free(struct gpu_counts *counts)
{
    for (uint32_t id = 1; id <= skopa_map_count(&counts->counts); id++)
        free(((struct gpu_count *)skopa_map_value(&counts->counts, id))->means);
    skopa_map_free(&counts->counts);
    skopa_map_free(&counts->kernels);
    gpu_readings_free(&counts->readings);
}

/* NULL when out of memory. */
static struct counted_kernel *meet_kernel(struct gpu_counts *counts, uint64_t device,
                                          skopa_value name)
{
    const uint64_t key[] = {device, name.u};
    bool added = false;
    struct counted_kernel *kernel = skopa_map_put(&counts->kernels, key, sizeof key, &added);
    if (kernel && added)
        *kernel = (struct counted_kernel){.id = skopa_map_count(&counts->kernels),
                                          .name = definitions_text(counts->readings.catalog, name),
                                          .device = device};
    return kernel;
}

static void add_operands(struct gpu_count *count, const double *operands)
{
    double deviations[SKOPA_FORMULA_MAX_NAMES];
    count->dispatches++;
    for (size_t i = 0; i < count->width; i++) {
        deviations[i] = operands[i] - count->means[i];
        count->means[i] += deviations[i] / (double)count->dispatches;
    }
    for (size_t i = 0; i < count->width; i++) {
        for (size_t j = 0; j < count->width; j++)
            count->products[i * count->width + j] +=
                deviations[i] * (operands[j] - count->means[j]);
    }
}

/* A name that was read as a counter and then declared a metric has sums apart for each. */
struct count_key {
    uint32_t kernel;
    uint32_t event;
    uint32_t is_metric;
};

static struct count_key key_of(const struct counted_kernel *kernel, const struct gpu_event *event)
{
    return (struct count_key){kernel->id, event->id, event->formula != NULL};
}

static bool add_value(void *context, const struct gpu_value *value, skopa_error *error)
{
    struct gpu_counts *counts = context;
    const skopa_value *values = skopa_record_values(value->reading);
    struct counted_kernel *kernel =
        meet_kernel(counts, value->event->device, values[SKOPA_GPU_READING_KERNEL]);
    if (!kernel)
        return skopa_fail_memory(error);
    const struct count_key key = key_of(kernel, value->event);
    struct gpu_count *count = skopa_map_put(&counts->counts, &key, sizeof key, NULL);
    if (count && !count->means) {
        count->width = value->operand_count;
        count->means = calloc(count->width + 1, count->width * sizeof(double));
    }
    if (!count || !count->means)
        return skopa_fail_memory(error);
    count->products = count->means + count->width;
    count->whole_ns = number_sum(count->whole_ns, values[SKOPA_GPU_READING_DURATION].u);
    if (!key.is_metric)
        count->total = number_sum(count->total, values[SKOPA_GPU_READING_VALUE].u);
    add_operands(count, value->operands);
    kernel->has_readings = true;
    return true;
}

bool gpu_counts_add(struct gpu_counts *counts, enum published kind, const skopa_record *record)
{
    skopa_error error;
    if (kind != PUBLISHED_KERNELS)
        return gpu_readings_add(&counts->readings, kind, record, add_value, counts, &error);
    const skopa_value *values = skopa_record_values(record);
    struct counted_kernel *kernel =
        meet_kernel(counts, gpu_readings_pool(&counts->readings, record, SKOPA_KERNEL_DEVICE),
                    values[SKOPA_KERNEL_NAME]);
    if (!kernel)
        return false;
    kernel->dispatches++;
    kernel->whole_ns = number_sum(kernel->whole_ns, values[SKOPA_KERNEL_DURATION].u);
    return true;
}

const struct gpu_count *gpu_counts_find(const struct gpu_counts *counts,
                                        const struct counted_kernel *kernel,
                                        const struct gpu_event *event)
{
    const struct count_key key = key_of(kernel, event);
    return skopa_map_get(&counts->counts, &key, sizeof key);
}
