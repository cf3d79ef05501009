/* A description is the program's bytes, so it is copied, and its texts are ended. */
#include "gpus.h"

#include "machine.h"

bool gpus_open(struct gpus *gpus, const skopa_host *host, skopa_channel *channel,
               skopa_error *error)
{
    *gpus = (struct gpus){.host = host,
                          .channel = channel,
                          .schema = host->define_schema(host, skopa_schema_gpu_devices(), error),
                          .by_id.value_size = sizeof(skopa_gpu_place),
                          .by_address.value_size = sizeof(uint32_t)};
    return gpus->schema != 0;
}

void gpus_free(struct gpus *gpus)
{
    skopa_map_free(&gpus->by_id);
    skopa_map_free(&gpus->by_address);
}

static void write_gpu(const struct gpus *gpus, const struct gpu_description *gpu, uint32_t number)
{
    skopa_stream *stream = gpus->channel->stream;
    char text[16];
    (void)snprintf(text, sizeof text, "sm_%u%u", gpu->major, gpu->minor);
    skopa_string_id architecture = skopa_stream_text(stream, text);
    skopa_string_id name = skopa_stream_text(stream, gpu->name);
    skopa_string_id address = skopa_stream_text(stream, gpu->address);
    skopa_value *values = stream->add(stream, gpus->schema, skopa_gpu_track(stream, number),
                                      gpus->host->now(gpus->host));
    if (!values)
        return;
    values[SKOPA_DEVICE_NAME].u = name;
    values[SKOPA_DEVICE_NUMBER].u = number;
    values[SKOPA_DEVICE_AGENT].u = SKOPA_MISSING_UNSIGNED;
    values[SKOPA_DEVICE_ARCHITECTURE].u = architecture;
    values[SKOPA_DEVICE_ADDRESS].u = address;
    values[SKOPA_DEVICE_COMPUTE_UNITS].u = skopa_unless_zero(gpu->multiprocessors);
    values[SKOPA_DEVICE_MEMORY].u = skopa_unless_zero(gpu->memory);
}

static const uint32_t *find_number(struct gpus *gpus, uint32_t id)
{
    struct gpu_description gpu;
    size_t size = 0;
    const char *bytes = gpus->channel->text(gpus->channel, id, &size);
    if (!bytes || size != sizeof gpu)
        return NULL;
    memcpy(&gpu, bytes, size);
    gpu.name[sizeof gpu.name - 1] = gpu.address[sizeof gpu.address - 1] = '\0';
    bool is_new;
    uint32_t listed;
    uint32_t *number = skopa_map_put(&gpus->by_address, gpu.address, strlen(gpu.address), &is_new);
    if (!number || !is_new)
        return number;
    if (!machine_number_gpu(gpu.address, number, &listed))
        *number = listed + gpus->unlisted++;
    write_gpu(gpus, &gpu, *number);
    return number;
}

bool gpus_find(struct gpus *gpus, uint32_t id, skopa_gpu_place *place)
{
    *place = (skopa_gpu_place){SKOPA_MISSING_UNSIGNED, SKOPA_MISSING_UNSIGNED, 0};
    if (id == 0)
        return true;
    skopa_gpu_place *known = skopa_map_get(&gpus->by_id, &id, sizeof id);
    const uint32_t *number = known ? NULL : find_number(gpus, id);
    if (number && (known = skopa_map_put(&gpus->by_id, &id, sizeof id, NULL)))
        *known = (skopa_gpu_place){*number, SKOPA_MISSING_UNSIGNED,
                                   skopa_gpu_track(gpus->channel->stream, *number)};
    if (known)
        *place = *known;
    return known != NULL;
}
