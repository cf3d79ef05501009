/* A message is whatever the program wrote. One that makes no sense is counted as lost. */
#include "gpu.h"

#include "explain.h"
#include "probe.h"
#include "writer.h"

#include "common/fact.h"

#include <skopa/util/gpu_writer.h>
#include <skopa/util/map.h>

#include <inttypes.h>

static const char *const loss_reasons[UNUSED_CAUSE_COUNT] = {
    [UNUSED_INVALID] = "the GPU marked them as invalid",
    [UNUSED_OVERFLOW] = "the GPU's buffer was full; raise collectors.pcsample.gpu_interval",
    [UNUSED_OTHER_QUEUE] = "they fell in a queue that is not traced, such as the runtime's own",
    [UNUSED_NO_DISPATCH] = "no dispatch of their queue was running at their time"};

struct device {
    uint32_t number;
    skopa_track_id track;
    bool is_described; /* in gpu_sampling */
};

struct gpu_sampler {
    const skopa_host *host;
    skopa_channel *channel;
    struct writer *writer;
    skopa_schema_id sampling_schema;
    struct topology topology;
    skopa_map devices; /* by struct pci_address */
    skopa_map told;    /* the notices */
    uint64_t left_out_count;
};

static void tell(const struct gpu_sampler *sampler, const skopa_error *notice)
{
    sampler->host->notice_about(sampler->host, SKOPA_SUBJECT_GPU_SAMPLES, notice);
}

static struct device *find_device(struct gpu_sampler *sampler, const struct pci_address *address)
{
    bool is_new = false;
    struct device *device = skopa_map_put(&sampler->devices, address, sizeof *address, &is_new);
    if (!device || !is_new)
        return device;
    const struct gpu *gpu = topology_find(&sampler->topology, address->domain, address->location);
    /* One that skopa's own view of sysfs lacks gets a number past all those in it. */
    uint32_t number =
        gpu ? gpu->number : (uint32_t)sampler->topology.count + skopa_map_count(&sampler->devices);
    *device = (struct device){number, skopa_gpu_track(sampler->channel->stream, number), false};
    return device;
}

static void write_sampling(struct gpu_sampler *sampler, const struct device *device,
                           const struct gpu_status *status)
{
    skopa_stream *stream = sampler->channel->stream;
    skopa_string_id method = skopa_stream_text(stream, gpu_method_names[status->method]);
    skopa_string_id unit = skopa_stream_text(stream, method_unit((enum gpu_method)status->method));
    skopa_value *values = stream->add(stream, sampler->sampling_schema, device->track,
                                      sampler->host->now(sampler->host));
    if (!values)
        return;
    values[SKOPA_SAMPLING_METHOD].u = method;
    values[SKOPA_SAMPLING_DEVICE].u = device->number;
    values[SKOPA_SAMPLING_INTERVAL].u = status->interval;
    values[SKOPA_SAMPLING_INTERVAL_UNIT].u = unit;
}

static void tell_refusal(struct gpu_sampler *sampler, const struct device *device,
                         const struct gpu_status *status)
{
    char name[48];
    (void)snprintf(name, sizeof name, "GPU %" PRIu32 " (%s)", device->number, status->architecture);
    const char *runtime = sampler->channel->text(sampler->channel, status->runtime, NULL);
    skopa_error notice;
    (void)explain_status(status, name, runtime ? runtime : "", &notice);
    /* Several GPUs may have one cause, in the same words. */
    bool is_new = true;
    (void)skopa_map_intern(&sampler->told, notice.what, strlen(notice.what), &is_new);
    if (is_new)
        tell(sampler, &notice);
}

static bool take_status(struct gpu_sampler *sampler, const struct gpu_status *status)
{
    bool is_sound = status->outcome < GPU_OUTCOME_COUNT && status->method < GPU_METHOD_COUNT &&
                    memchr(status->architecture, 0, sizeof status->architecture);
    struct device *device = is_sound ? find_device(sampler, &status->gpu) : NULL;
    if (!device)
        return false;
    if (status->outcome != GPU_SAMPLING) {
        tell_refusal(sampler, device, status);
    } else if (!device->is_described) {
        write_sampling(sampler, device, status);
        device->is_described = true;
    }
    return true;
}

static bool take_sample(struct gpu_sampler *sampler, int32_t pid, const struct gpu_sample *sample)
{
    const struct device *device = find_device(sampler, &sample->gpu);
    if (!device)
        return false;
    const struct sample_owner owner = {.track = device->track,
                                       .pid = pid,
                                       .device = device->number,
                                       .dispatch_id = sample->dispatch_id,
                                       .correlation = sample->correlation,
                                       .kernel = sample->symbol};
    writer_add(sampler->writer, &owner, &sample->wave, &sample->position);
    return true;
}

static bool take_unused(struct gpu_sampler *sampler, const struct gpu_unused *unused)
{
    if (unused->from > unused->to)
        return false;
    skopa_stream *stream = sampler->channel->stream;
    for (size_t cause = 0; cause < UNUSED_CAUSE_COUNT; cause++) {
        if (loss_reasons[cause] && unused->counts[cause])
            stream->lose(stream, unused->counts[cause], unused->from, unused->to,
                         loss_reasons[cause]);
    }
    sampler->left_out_count += unused->counts[UNUSED_LEFT_OUT];
    return true;
}

static void take_message(void *context, skopa_source *source, uint32_t tag, const void *body,
                         size_t size)
{
    struct gpu_sampler *sampler = context;
    bool is_taken = false;
    if (tag == GPU_TAG_SAMPLE && size >= sizeof(struct gpu_sample))
        is_taken = take_sample(sampler, source->pid, body);
    else if (tag == GPU_TAG_UNUSED && size >= sizeof(struct gpu_unused))
        is_taken = take_unused(sampler, body);
    else if (tag == GPU_TAG_STATUS && size >= sizeof(struct gpu_status))
        is_taken = take_status(sampler, body);
    if (is_taken)
        return;
    uint64_t now = sampler->host->now(sampler->host);
    sampler->channel->stream->lose(sampler->channel->stream, 1, now, now,
                                   "the program overwrote a record");
}

static bool open_channel(struct gpu_sampler *sampler, skopa_error *error)
{
    static const skopa_stream_info stream = {.size = sizeof stream,
                                             .flags = SKOPA_STREAM_PRESELECTED,
                                             .subject = SKOPA_SUBJECT_GPU_SAMPLES};
    const skopa_host *host = sampler->host;
    const skopa_channels *channels = host->extension(host, SKOPA_EXT_CHANNELS);
    const struct gpu_setup setup = gpu_read_setup(host);
    const skopa_channel_info info = {
        .size = sizeof info,
        .kind = SKOPA_CHANNEL_DOUBLE_BUFFERS,
        .name = GPU_CHANNEL,
        .buffer_size = (size_t)host->setting(host, "gpu_buffer_size")->integer,
        .setup = &setup,
        .setup_size = sizeof setup,
        .stream = &stream,
        .context = sampler,
        .message = take_message,
        .module = GPU_CHANNEL,
        .why_full = "samples came faster than skopa read; raise collectors.pcsample.gpu_interval "
                    "or gpu_buffer_size"};
    sampler->channel = channels->open(host, &info, error);
    return sampler->channel != NULL;
}

static bool create_parts(struct gpu_sampler *sampler, skopa_error *error)
{
    const skopa_host *host = sampler->host;
    skopa_error why;
    if (gpu_probe(host, &why) != SKOPA_AVAILABLE) {
        tell(sampler, &why);
        return true;
    }
    if (topology_read(&sampler->topology) != 0 || sampler->topology.count == 0)
        return true;
    sampler->sampling_schema = host->define_schema(host, skopa_schema_gpu_sampling(), error);
    if (sampler->sampling_schema && open_channel(sampler, error))
        sampler->writer = writer_create(host, sampler->channel, error);
    return sampler->writer != NULL;
}

struct gpu_sampler *gpu_sampler_create(const skopa_host *host, skopa_error *error)
{
    struct gpu_sampler *sampler = malloc(sizeof *sampler);
    if (!sampler) {
        skopa_fail_memory(error);
        return NULL;
    }
    *sampler = (struct gpu_sampler){.host = host, .devices = {.value_size = sizeof(struct device)}};
    if (create_parts(sampler, error))
        return sampler;
    gpu_sampler_destroy(sampler);
    return NULL;
}

void gpu_sampler_stop(struct gpu_sampler *sampler)
{
    if (sampler->left_out_count)
        fact_set_number(sampler->channel->stream, "gpu_samples_left_out", sampler->left_out_count);
}

void gpu_sampler_destroy(struct gpu_sampler *sampler)
{
    if (!sampler)
        return;
    if (sampler->writer)
        writer_destroy(sampler->writer);
    skopa_map_free(&sampler->devices);
    skopa_map_free(&sampler->told);
    topology_free(&sampler->topology);
    free(sampler);
}
