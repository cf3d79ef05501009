/* Gathering a dispatch's readings, and working out its metrics. */
#include "gpu/gpu_readings.h"

#include "ranks/jobs.h"

#include <math.h>

/* An event's latest reading in a process. */
struct count {
    uint64_t dispatch;
    uint64_t time;
    double value;
};

struct kernel {
    skopa_value values[SKOPA_KERNEL_SGPRS + 1];
};

struct gpu_readings gpu_readings_make(const skopa_catalog *catalog)
{
    return (struct gpu_readings){.catalog = catalog,
                                 .pools.value_size = sizeof(uint64_t),
                                 .events.value_size = sizeof(struct gpu_event),
                                 .counts.value_size = sizeof(struct count),
                                 .kernels.value_size = sizeof(struct kernel)};
}

void gpu_readings_free(struct gpu_readings *readings)
{
    for (uint32_t id = 1; id <= skopa_map_count(&readings->events); id++)
        free(((struct gpu_event *)skopa_map_value(&readings->events, id))->formula);
    skopa_map_free(&readings->events);
    skopa_map_free(&readings->counts);
    skopa_map_free(&readings->kernels);
    skopa_map_free(&readings->pools);
    skopa_buffer_free(&readings->key);
}

static uint64_t rank_of(const struct gpu_readings *readings, const skopa_record *record)
{
    return jobs_rank_of(readings->catalog, record->track);
}

uint64_t gpu_readings_pool(const struct gpu_readings *readings, const skopa_record *record,
                           int device_field)
{
    const uint64_t key[] = {rank_of(readings, record), skopa_record_values(record)[device_field].u};
    if (key[0] == 0)
        return key[1];
    const uint64_t *pool = skopa_map_get(&readings->pools, key, sizeof key);
    return pool ? *pool : 0;
}

static bool keep_architecture(struct gpu_readings *readings, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    const uint64_t key[] = {rank_of(readings, record), values[SKOPA_DEVICE_NUMBER].u};
    uint64_t *pool = skopa_map_put(&readings->pools, key, sizeof key, NULL);
    if (pool)
        *pool = values[SKOPA_DEVICE_ARCHITECTURE].u;
    return pool != NULL;
}

/* NULL or false when out of memory, here and in the next three. */
static struct gpu_event *meet_event(struct gpu_readings *readings, uint64_t device,
                                    skopa_formula_name name)
{
    skopa_buffer *key = &readings->key;
    key->size = 0;
    skopa_buffer_append(key, &device, sizeof device);
    for (size_t i = 0; i < name.length; i++)
        skopa_buffer_add_char(key, (char)skopa_formula_fold(name.text[i]));
    bool added = false;
    struct gpu_event *event =
        key->failed ? NULL : skopa_map_put(&readings->events, key->data, key->size, &added);
    if (event && added)
        *event = (struct gpu_event){.id = skopa_map_count(&readings->events),
                                    .device = device,
                                    .definition = {.minimum = 0, .maximum = NAN}};
    return event;
}

static struct gpu_event *name_event(struct gpu_readings *readings, uint64_t device,
                                    skopa_value name_id)
{
    const char *name = definitions_text(readings->catalog, name_id);
    name = name ? name : "[unnamed]";
    struct gpu_event *event = meet_event(readings, device, formula_name_of(name));
    if (event && !event->definition.name)
        event->definition.name = name;
    return event;
}

/* Each process may declare the same event. The first formula stands, since sums rest on it. */
static bool declare(struct gpu_readings *readings, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    const skopa_catalog *catalog = readings->catalog;
    struct gpu_event *event =
        name_event(readings, gpu_readings_pool(readings, record, SKOPA_GPU_EVENT_DEVICE),
                   values[SKOPA_GPU_EVENT_NAME]);
    if (!event || event->formula)
        return event != NULL;
    struct metric_definition *definition = &event->definition;
    definition->unit = definitions_text(catalog, values[SKOPA_GPU_EVENT_UNIT]);
    definition->formula = definitions_text(catalog, values[SKOPA_GPU_EVENT_FORMULA]);
    definition->description = definitions_text(catalog, values[SKOPA_GPU_EVENT_DESCRIPTION]);
    definition->reason = definitions_text(catalog, values[SKOPA_GPU_EVENT_REASON]);
    skopa_formula formula;
    skopa_error ignored;
    if (definition->reason || !definition->formula ||
        !skopa_formula_parse(definition->formula, &formula, &ignored))
        return true;
    bool is_percentage = is_same_text(definition->unit, "%");
    definition->minimum = is_percentage ? 0 : NAN;
    definition->maximum = is_percentage ? 100 : NAN;
    for (size_t i = 0; i < formula.name_count; i++) {
        event->operands[i] = meet_event(readings, event->device, formula.names[i]);
        if (!event->operands[i])
            return false;
    }
    event->formula = malloc(sizeof formula);
    if (event->formula)
        *event->formula = formula;
    return event->formula != NULL;
}

static bool keep_kernel(struct gpu_readings *readings, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    const uint64_t key[] = {values[SKOPA_KERNEL_DEVICE].u, rank_of(readings, record),
                            values[SKOPA_KERNEL_PID].u};
    struct kernel *kernel = skopa_map_put(&readings->kernels, key, sizeof key, NULL);
    if (kernel)
        memcpy(kernel->values, values, sizeof kernel->values);
    return kernel != NULL;
}

static const skopa_value *find_kernel(const struct gpu_readings *readings,
                                      const skopa_record *reading)
{
    const skopa_value *values = skopa_record_values(reading);
    const uint64_t key[] = {values[SKOPA_GPU_READING_DEVICE].u, rank_of(readings, reading),
                            values[SKOPA_GPU_READING_PID].u};
    const struct kernel *kernel = skopa_map_get(&readings->kernels, key, sizeof key);
    return kernel && kernel->values[SKOPA_KERNEL_DISPATCH].u == values[SKOPA_GPU_READING_DISPATCH].u
               ? kernel->values
               : NULL;
}

/* Whether `counter`, just read, is of the metric's operands, and the dispatch has all the rest. */
static bool complete(const struct gpu_readings *readings, const struct gpu_event *metric,
                     const struct gpu_event *counter, const skopa_record *reading, double *operands)
{
    const skopa_value *values = skopa_record_values(reading);
    size_t count = metric->formula ? metric->formula->name_count : 0;
    bool is_used = false;
    for (size_t i = 0; i < count; i++)
        is_used |= metric->operands[i] == counter;
    for (size_t i = 0; is_used && i < count; i++) {
        const uint64_t key[] = {metric->operands[i]->id, rank_of(readings, reading),
                                values[SKOPA_GPU_READING_PID].u};
        const struct count *latest = skopa_map_get(&readings->counts, key, sizeof key);
        if (!latest || latest->time != reading->time ||
            latest->dispatch != values[SKOPA_GPU_READING_DISPATCH].u)
            return false;
        operands[i] = latest->value;
    }
    return is_used;
}

static bool add_reading(struct gpu_readings *readings, const skopa_record *reading,
                        gpu_value_consumer *consume, void *context, skopa_error *error)
{
    const skopa_value *values = skopa_record_values(reading);
    const struct gpu_event *counter =
        name_event(readings, gpu_readings_pool(readings, reading, SKOPA_GPU_READING_DEVICE),
                   values[SKOPA_GPU_READING_NAME]);
    if (!counter)
        return skopa_fail_memory(error);
    if (counter->definition.formula)
        return true;
    const uint64_t key[] = {counter->id, rank_of(readings, reading),
                            values[SKOPA_GPU_READING_PID].u};
    struct count *latest = skopa_map_put(&readings->counts, key, sizeof key, NULL);
    if (!latest)
        return skopa_fail_memory(error);
    *latest = (struct count){values[SKOPA_GPU_READING_DISPATCH].u, reading->time,
                             (double)values[SKOPA_GPU_READING_VALUE].u};
    double operands[SKOPA_FORMULA_MAX_NAMES] = {latest->value};
    struct gpu_value value = {counter,       reading, find_kernel(readings, reading),
                              latest->value, 1,       operands};
    bool good = consume(context, &value, error);
    for (uint32_t id = 1; good && id <= skopa_map_count(&readings->events); id++) {
        value.event = skopa_map_value(&readings->events, id);
        if (!complete(readings, value.event, counter, reading, operands))
            continue;
        value.value = skopa_formula_evaluate(value.event->formula, operands);
        value.operand_count = value.event->formula->name_count;
        good = consume(context, &value, error);
    }
    return good;
}

bool gpu_readings_add(struct gpu_readings *readings, enum published kind,
                      const skopa_record *record, gpu_value_consumer *consume, void *context,
                      skopa_error *error)
{
    if (kind == PUBLISHED_GPU_COUNTER_EVENTS)
        return declare(readings, record) || skopa_fail_memory(error);
    if (kind == PUBLISHED_GPU_DEVICES)
        return keep_architecture(readings, record) || skopa_fail_memory(error);
    if (kind == PUBLISHED_KERNELS)
        return keep_kernel(readings, record) || skopa_fail_memory(error);
    return kind != PUBLISHED_GPU_COUNTER_READINGS ||
           add_reading(readings, record, consume, context, error);
}
