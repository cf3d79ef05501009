/* nvidia-gpu: what a CUDA program does on NVIDIA GPUs, through CUPTI. This file holds the options,
 * has the module loaded, and hands its messages to the writers. */
#include "machine.h"
#include "samples.h"
#include "troubles.h"
#include "work.h"

#include <skopa/omissions.h>

#include <stdlib.h>

#define MALFORMED "the program overwrote a record"

static const char *const on_full_choices[] = SKOPA_ON_FULL_CHOICES;

static const skopa_option options[] = {
    SKOPA_OPTION("calls", SKOPA_OPTION_BOOL, "true",
                 "Record CUDA's calls that launch, copy, allocate or wait"),
    SKOPA_OPTION("allocations", SKOPA_OPTION_BOOL, "true",
                 "Record allocations, and the memory in use"),
    SKOPA_OPTION("launch_stacks", SKOPA_OPTION_BOOL, "false",
                 "Record the call stack of each launch"),
    SKOPA_OPTION("pc_sampling", SKOPA_OPTION_BOOL, "false",
                 "Sample where in the kernels the warps are, and why they wait"),
    SKOPA_RANGED_OPTION(
        "pc_interval", SKOPA_OPTION_INTEGER, "1048576", 32, INT64_C(1) << 31,
        "Cycles between a multiprocessor's samples, rounded down to a power of two"),
    SKOPA_OPTION("cupti", SKOPA_OPTION_PATH, NULL,
                 CUPTI_LIBRARY " or its folder, where it is not found otherwise"),
    SKOPA_RANGED_OPTION("buffer_size", SKOPA_OPTION_SIZE, "8MiB", 4 << 10, 1 << 30,
                        "Each half of a process's double buffer"),
    SKOPA_CHOICE_OPTION("on_full", on_full_choices, "drop",
                        "What a process does when both halves are full"),
};

struct nvidia_gpu {
    const skopa_host *host;
    skopa_channel *channel;
    struct gpus gpus;
    struct work_writer work;
    struct sample_writer samples; /* it has a channel only with pc_sampling */
    bool told[TROUBLE_COUNT];
    bool has_module;
};

static int64_t read_number(const skopa_host *host, const char *option)
{
    return host->setting(host, option)->integer;
}

static bool tell(struct nvidia_gpu *self, const struct trouble_message *message)
{
    if (message->trouble >= TROUBLE_COUNT)
        return false;
    if (self->told[message->trouble])
        return true;
    self->told[message->trouble] = true;
    skopa_error notice;
    const char *detail = self->channel->text(self->channel, message->detail, NULL);
    const char *subject = trouble_explain(message->trouble, detail, &notice);
    self->host->notice_about(self->host, subject, &notice);
    if (strcmp(subject, SKOPA_SUBJECT_GPU_WORK) == 0)
        skopa_omit(self->host, self->channel->stream, subject, "a process could not be traced");
    return true;
}

static void lose(const struct nvidia_gpu *self, skopa_stream *stream, uint64_t count,
                 const char *reason)
{
    uint64_t now = self->host->now(self->host);
    stream->lose(stream, count, now, now, reason);
}

static bool take_loss(const struct nvidia_gpu *self, skopa_stream *stream,
                      const struct loss_message *loss)
{
    if (loss->loss < LOSS_COUNT)
        lose(self, stream, loss->count, loss_explain(loss->loss));
    return loss->loss < LOSS_COUNT;
}

/* A message is whatever the program wrote. */
static bool is_whole(uint32_t tag, size_t size)
{
    static const size_t sizes[] = {[TAG_TROUBLE] = sizeof(struct trouble_message),
                                   [TAG_CALL] = sizeof(struct call_message),
                                   [TAG_KERNEL] = sizeof(struct kernel_message),
                                   [TAG_COPY] = sizeof(struct copy_message),
                                   [TAG_MEMORY] = sizeof(struct memory_message),
                                   [TAG_LOSS] = sizeof(struct loss_message),
                                   [TAG_SAMPLING] = sizeof(struct sampling_message),
                                   [TAG_SAMPLE] = sizeof(struct sample_message)};
    return tag < SKOPA_COUNT_OF(sizes) && size >= sizes[tag];
}

static bool write_work(struct nvidia_gpu *self, skopa_source *source, uint32_t tag,
                       const void *body)
{
    switch (tag) {
    case TAG_TROUBLE:
        return tell(self, body);
    case TAG_CALL:
        return work_write_call(&self->work, source, body);
    case TAG_KERNEL:
        return work_write_kernel(&self->work, source, body);
    case TAG_COPY:
        return work_write_copy(&self->work, source, body);
    case TAG_MEMORY:
        return work_write_memory(&self->work, source, body);
    default:
        return tag == TAG_LOSS && take_loss(self, self->channel->stream, body);
    }
}

static void take_work(void *context, skopa_source *source, uint32_t tag, const void *body,
                      size_t size)
{
    struct nvidia_gpu *self = context;
    self->has_module = true;
    if (!is_whole(tag, size) || !write_work(self, source, tag, body))
        lose(self, self->channel->stream, 1, MALFORMED);
}

static void close_work(void *context, skopa_source *source, uint64_t time)
{
    work_close(&((struct nvidia_gpu *)context)->work, source, time);
}

static void take_sample(void *context, skopa_source *source, uint32_t tag, const void *body,
                        size_t size)
{
    struct nvidia_gpu *self = context;
    skopa_stream *stream = self->samples.channel->stream;
    bool good = is_whole(tag, size) &&
                (tag == TAG_SAMPLE     ? samples_write(&self->samples, source->pid, body)
                 : tag == TAG_SAMPLING ? samples_write_method(&self->samples, body)
                                       : tag == TAG_LOSS && take_loss(self, stream, body));
    if (!good)
        lose(self, stream, 1, MALFORMED);
}

static void fill_setup(const skopa_host *host, struct setup *setup)
{
    uint64_t interval = (uint64_t)read_number(host, "pc_interval");
    *setup =
        (struct setup){.flags = (read_number(host, "calls") ? SETUP_CALLS : 0) |
                                (read_number(host, "allocations") ? SETUP_ALLOCATIONS : 0) |
                                (read_number(host, "launch_stacks") ? SETUP_LAUNCH_STACKS : 0) |
                                (host->setting(host, "cupti")->present ? SETUP_ONLY_THIS_CUPTI : 0),
                       .sampling_period = (uint32_t)(63 - __builtin_clzll(interval))};
    if (!machine_find_cupti(host, setup->cupti))
        setup->cupti[0] = '\0';
}

/* Samples have a channel of their own, so that their losses cast no doubt on the kernels. */
static bool open_channels(struct nvidia_gpu *self, skopa_error *error)
{
    const skopa_host *host = self->host;
    const skopa_channels *channels = host->extension(host, SKOPA_EXT_CHANNELS);
    struct setup setup;
    fill_setup(host, &setup);
    skopa_stream_info stream = {.size = sizeof stream,
                                .flags = SKOPA_STREAM_PRESELECTED,
                                .subject = SKOPA_SUBJECT_GPU_WORK};
    skopa_channel_info info = {.size = sizeof info,
                               .kind = SKOPA_CHANNEL_DOUBLE_BUFFERS,
                               .flags = read_number(host, "on_full") ? SKOPA_CHANNEL_BLOCK : 0,
                               .name = WORK_CHANNEL,
                               .buffer_size = (size_t)read_number(host, "buffer_size"),
                               .setup = &setup,
                               .setup_size = sizeof setup,
                               .stream = &stream,
                               .context = self,
                               .message = take_work,
                               .closed = close_work};
    self->channel = channels->open(host, &info, error);
    if (!self->channel || !gpus_open(&self->gpus, host, self->channel, error) ||
        !work_open(&self->work, host, self->channel, &self->gpus, error))
        return false;
    if (!read_number(host, "pc_sampling"))
        return true;
    stream.subject = SKOPA_SUBJECT_GPU_SAMPLES;
    info.name = SAMPLE_CHANNEL;
    info.message = take_sample;
    info.closed = NULL;
    skopa_channel *channel = channels->open(host, &info, error);
    return channel && samples_open(&self->samples, host, channel, &self->gpus,
                                   UINT64_C(1) << setup.sampling_period, error);
}

static void destroy(void *context)
{
    struct nvidia_gpu *self = context;
    samples_free(&self->samples);
    work_free(&self->work);
    gpus_free(&self->gpus);
    free(self);
}

static void *create(const skopa_host *host, skopa_error *error)
{
    struct nvidia_gpu *self = calloc(1, sizeof *self);
    if (!self) {
        skopa_fail_memory(error);
        return NULL;
    }
    self->host = host;
    if (open_channels(self, error))
        return self;
    destroy(self);
    return NULL;
}

static bool prepare(void *context, const skopa_launch *launch, skopa_error *error)
{
    const struct nvidia_gpu *self = context;
    return launch->set_variable(launch, INJECTION_VARIABLE, self->channel->module_path, error);
}

static bool stop(void *context, skopa_error *error)
{
    (void)error;
    const struct nvidia_gpu *self = context;
    if (self->has_module || self->host->is_optional)
        return true;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "the program made no CUDA call that skopa could see");
    skopa_advise(
        &notice,
        "If it did use a GPU, a launcher has cleared its environment: keep " INJECTION_VARIABLE
        " and the variables that begin with SKOPA_.");
    self->host->notice(self->host, &notice);
    return true;
}

static const skopa_collector collector = {.size = sizeof collector,
                                          .probe = machine_probe,
                                          .create = create,
                                          .prepare = prepare,
                                          .stop = stop,
                                          .destroy = destroy,
                                          .subject = SKOPA_SUBJECT_GPU_WORK};

const skopa_plugin skopa_plugin_entry = SKOPA_COLLECTOR_PLUGIN(
    PLUGIN_NAME, PLUGIN_VERSION,
    "Traces kernels, copies and allocations on NVIDIA GPUs, and samples their code",
    SKOPA_OPTIONS(options), &collector);
