/* All that a record says of a site is worked out at its first sample. */
#include "samples.h"

#include <inttypes.h>

#define METHOD "CUPTI"
#define UNNAMED "[unknown]"

struct description {
    skopa_stack_id stack;
    skopa_string_id kernel;
    skopa_string_id file;
    skopa_string_id source;
};

bool samples_open(struct sample_writer *writer, const skopa_host *host, skopa_channel *channel,
                  struct gpus *gpus, uint64_t interval, skopa_error *error)
{
    *writer = (struct sample_writer){.host = host,
                                     .channel = channel,
                                     .gpus = gpus,
                                     .names = host->extension(host, SKOPA_EXT_NAMES),
                                     .interval = interval,
                                     .sites.value_size = sizeof(struct description)};
    return (writer->samples = host->define_schema(host, skopa_schema_gpu_samples(), error)) &&
           (writer->sampling = host->define_schema(host, skopa_schema_gpu_sampling(), error));
}

void samples_free(struct sample_writer *writer)
{
    skopa_map_free(&writer->sites);
    skopa_map_free(&writer->sampled_gpus);
    skopa_sources_free(&writer->sources);
}

/* A track's id belongs to its stream, and that of gpus_find is another. */
static bool find_gpu(struct sample_writer *writer, uint32_t id, skopa_gpu_place *gpu)
{
    if (!gpus_find(writer->gpus, id, gpu) || !gpu->track)
        return false;
    gpu->track = skopa_gpu_track(writer->channel->stream, (uint32_t)gpu->device);
    return true;
}

bool samples_write_method(struct sample_writer *writer, const struct sampling_message *sampling)
{
    skopa_stream *stream = writer->channel->stream;
    skopa_gpu_place gpu;
    bool is_new;
    if (!find_gpu(writer, sampling->gpu, &gpu) ||
        !skopa_map_intern(&writer->sampled_gpus, &gpu.device, sizeof gpu.device, &is_new))
        return false;
    skopa_string_id method = skopa_stream_text(stream, METHOD);
    skopa_string_id unit = skopa_stream_text(stream, "cycles");
    skopa_value *values =
        is_new ? stream->add(stream, writer->sampling, gpu.track, writer->host->now(writer->host))
               : NULL;
    if (values) {
        values[SKOPA_SAMPLING_METHOD].u = method;
        values[SKOPA_SAMPLING_DEVICE].u = gpu.device;
        values[SKOPA_SAMPLING_INTERVAL].u = writer->interval;
        values[SKOPA_SAMPLING_INTERVAL_UNIT].u = unit;
    }
    return true;
}

static void push(skopa_stream *stream, struct description *description, skopa_frame_info frame)
{
    frame.size = sizeof frame;
    description->stack = stream->stack(stream, description->stack, &frame);
}

static void describe(struct sample_writer *writer, const struct site *site,
                     struct description *description)
{
    skopa_channel *channel = writer->channel;
    skopa_stream *stream = channel->stream;
    char name[SKOPA_MAX_STRING + 1];
    const char *symbol = channel->text(channel, site->symbol, NULL);
    if (!symbol) {
        push(stream, description, (skopa_frame_info){.function = UNNAMED});
        return;
    }
    writer->names->spell(stream, symbol, name, sizeof name);
    description->kernel = skopa_stream_text(stream, name);
    push(stream, description, (skopa_frame_info){.function = name, .symbol = symbol});
    const char *file = channel->text(channel, site->file, NULL);
    if (file) {
        size_t length;
        const char *source = skopa_sources_line(&writer->sources, file, site->line, &length);
        const char *slash = strrchr(file, '/');
        description->source = source ? stream->string(stream, source, length) : 0;
        description->file = skopa_stream_text(stream, file);
        (void)snprintf(name, sizeof name, "%.255s:%" PRIu32, slash ? slash + 1 : file, site->line);
        push(stream, description,
             (skopa_frame_info){.function = name, .file = file, .line = site->line});
    }
    (void)snprintf(name, sizeof name, "0x%" PRIx64, site->offset);
    push(stream, description, (skopa_frame_info){.function = name, .address = site->offset});
}

bool samples_write(struct sample_writer *writer, int32_t pid, const struct sample_message *sample)
{
    skopa_gpu_place gpu;
    bool is_new;
    struct description *site =
        skopa_map_put(&writer->sites, &sample->site, sizeof sample->site, &is_new);
    if (site && is_new)
        describe(writer, &sample->site, site);
    if (!site || !find_gpu(writer, sample->gpu, &gpu))
        return false;
    skopa_stream *stream = writer->channel->stream;
    skopa_string_id reason = writer->channel->string(writer->channel, sample->stall_reason);
    skopa_value *values = stream->add(stream, writer->samples, gpu.track, sample->time);
    if (!values)
        return true;
    values[SKOPA_GPU_SAMPLE_STACK].u = site->stack;
    values[SKOPA_GPU_SAMPLE_COUNT].u = sample->count;
    values[SKOPA_GPU_SAMPLE_PID].u = (uint64_t)pid;
    values[SKOPA_GPU_SAMPLE_DEVICE].u = gpu.device;
    values[SKOPA_GPU_SAMPLE_DISPATCH].u = SKOPA_MISSING_UNSIGNED;
    values[SKOPA_GPU_SAMPLE_CORRELATION].u = SKOPA_MISSING_UNSIGNED;
    values[SKOPA_GPU_SAMPLE_KERNEL].u = site->kernel;
    values[SKOPA_GPU_SAMPLE_OFFSET].u = site->kernel ? sample->site.offset : SKOPA_MISSING_UNSIGNED;
    values[SKOPA_GPU_SAMPLE_FILE].u = site->file;
    values[SKOPA_GPU_SAMPLE_LINE].u = skopa_unless_zero(site->file ? sample->site.line : 0);
    values[SKOPA_GPU_SAMPLE_SOURCE].u = site->source;
    values[SKOPA_GPU_SAMPLE_ISSUED].u =
        site->kernel ? sample->stall_reason == 0 : SKOPA_MISSING_UNSIGNED;
    values[SKOPA_GPU_SAMPLE_STALL_REASON].u = reason;
    values[SKOPA_GPU_SAMPLE_WAVE_COUNT].u = SKOPA_MISSING_UNSIGNED;
    return true;
}
