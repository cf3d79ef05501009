/* Adding up the records of the schemas `gpu_samples` and `gpu_sampling`. */
#include "gpu/gpu_samples.h"

#include "table/number.h"

struct gpu_samples gpu_samples_make(void)
{
    return (struct gpu_samples){.sightings.value_size = sizeof(struct gpu_sighting_total)};
}

void gpu_samples_free(struct gpu_samples *samples)
{
    skopa_map_free(&samples->sightings);
    skopa_map_free(&samples->methods);
}

static struct gpu_sighting sighting_of(const skopa_value *values)
{
    uint64_t issued = values[SKOPA_GPU_SAMPLE_ISSUED].u;
    struct gpu_sighting sighting = {.offset = values[SKOPA_GPU_SAMPLE_OFFSET].u,
                                    .line = SKOPA_MISSING_UNSIGNED,
                                    .kernel = (skopa_string_id)values[SKOPA_GPU_SAMPLE_KERNEL].u,
                                    .instruction =
                                        (skopa_string_id)values[SKOPA_GPU_SAMPLE_INSTRUCTION].u,
                                    .state = issued == SKOPA_MISSING_UNSIGNED ? WAVE_UNKNOWN
                                             : issued                         ? WAVE_ISSUED
                                                                              : WAVE_STALLED};
    /* A compiler gives line 0 to code that belongs to none. */
    uint64_t line = values[SKOPA_GPU_SAMPLE_LINE].u;
    if (line != 0 && line != SKOPA_MISSING_UNSIGNED) {
        sighting.line = line;
        sighting.file = (skopa_string_id)values[SKOPA_GPU_SAMPLE_FILE].u;
        sighting.source = (skopa_string_id)values[SKOPA_GPU_SAMPLE_SOURCE].u;
    }
    if (sighting.state == WAVE_STALLED)
        sighting.stall_reason = (skopa_string_id)values[SKOPA_GPU_SAMPLE_STALL_REASON].u;
    return sighting;
}

bool gpu_samples_add(struct gpu_samples *samples, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    uint64_t count = values[SKOPA_GPU_SAMPLE_COUNT].u;
    if (count == 0)
        return true;
    struct gpu_sighting sighting = sighting_of(values);
    bool added;
    struct gpu_sighting_total *total =
        skopa_map_put(&samples->sightings, &sighting, sizeof sighting, &added);
    if (!total)
        return false;
    if (added)
        total->code_object = (skopa_string_id)values[SKOPA_GPU_SAMPLE_CODE_OBJECT].u;
    total->count = number_sum(total->count, count);
    samples->count = number_sum(samples->count, count);
    if (sighting.kernel && values[SKOPA_GPU_SAMPLE_DISPATCH].u == SKOPA_MISSING_UNSIGNED)
        samples->without_dispatch = number_sum(samples->without_dispatch, count);
    return true;
}

bool gpu_samples_add_method(struct gpu_samples *samples, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    struct gpu_method method = {values[SKOPA_SAMPLING_INTERVAL].u,
                                (skopa_string_id)values[SKOPA_SAMPLING_METHOD].u,
                                (skopa_string_id)values[SKOPA_SAMPLING_INTERVAL_UNIT].u};
    return skopa_map_intern(&samples->methods, &method, sizeof method, NULL) != 0;
}

const struct gpu_method *gpu_samples_find_method(const struct gpu_samples *samples,
                                                 const skopa_catalog *catalog, const char *name)
{
    for (uint32_t id = 1; id <= skopa_map_count(&samples->methods); id++) {
        const struct gpu_method *method = skopa_map_key(&samples->methods, id);
        const char *text = catalog->string(catalog, method->name);
        if (text && strcmp(text, name) == 0)
            return method;
    }
    return NULL;
}
