/* amd-gpu: what a HIP or HSA program does on AMD GPUs. This file holds the options, and joins the
 * parts. */
#include "counter_listing.h"
#include "counters.h"
#include "diagnosis.h"
#include "hook.h"
#include "receiver.h"
#include "settings.h"
#include "telemetry.h"
#include "topology.h"

#include <skopa/ext/claims.h>
#include <skopa/omissions.h>
#include <skopa/util/clock.h>

#include <stdlib.h>

static const char *const on_full_choices[] = SKOPA_ON_FULL_CHOICES;

static const skopa_option option_table[] = {
    {"kernels", SKOPA_OPTION_LIST, NULL,
     "Record only kernels whose name holds one of these, as text or as a regular expression", 0, 0,
     NULL},
    {"exclude_kernels", SKOPA_OPTION_LIST, NULL, "Leave out kernels whose name holds one of these",
     0, 0, NULL},
    {"dispatches", SKOPA_OPTION_TEXT, NULL,
     "Of a process's dispatches that pass the other filters, record only these: 10-20, 10- or 10",
     0, 0, NULL},
    {"copies", SKOPA_OPTION_BOOL, "true", "Record copies", 0, 0, NULL},
    {"allocations", SKOPA_OPTION_BOOL, "true", "Record allocations, and the memory in use", 0, 0,
     NULL},
    {"calls", SKOPA_OPTION_BOOL, "true", "Record HIP's calls that launch, copy, allocate or wait",
     0, 0, NULL},
    {"launch_stacks", SKOPA_OPTION_BOOL, "false", "Record the call stack of each launch", 0, 0,
     NULL},
    {"counters", SKOPA_OPTION_LIST, NULL,
     "Hardware counters and metrics to read for each recorded kernel. It serialises kernels", 0, 0,
     NULL},
    {"counter_wait", SKOPA_OPTION_DURATION, "1s",
     "With counters, how long a kernel waits for another before both run, uncounted",
     SKOPA_MILLISECOND, SKOPA_HOUR, NULL},
    {"buffer_size", SKOPA_OPTION_SIZE, "8MiB", "Each half of a process's double buffer", 4 << 10,
     1 << 30, NULL},
    {"on_full", SKOPA_OPTION_CHOICE, "drop", "What a process does when both halves are full", 0, 0,
     on_full_choices},
    {"telemetry", SKOPA_OPTION_BOOL, "true",
     "Record each GPU's load, memory, power, temperatures and clocks", 0, 0, NULL},
    {"telemetry_interval", SKOPA_OPTION_DURATION, "100ms", "How often the sensors are read",
     SKOPA_MILLISECOND, SKOPA_HOUR, NULL},
};

struct amd_gpu {
    const skopa_host *host;
    struct topology topology;
    skopa_channel *channel;
    struct hook *hook;
    struct telemetry *telemetry;
    struct counters counters;
    struct receiver receiver;
};

static int64_t read_number(const skopa_host *host, const char *option)
{
    return host->setting(host, option)->integer;
}

static void destroy(void *self)
{
    struct amd_gpu *amd = self;
    receiver_free(&amd->receiver);
    counters_free(&amd->counters);
    telemetry_destroy(amd->telemetry);
    hook_destroy(amd->hook);
    topology_free(&amd->topology);
    free(amd);
}

static void take_message(void *self, skopa_source *source, uint32_t tag, const void *body,
                         size_t size)
{
    struct amd_gpu *amd = self;
    if (tag == TAG_STATUS && size >= sizeof(struct status_message))
        hook_take_status(amd->hook, source, body);
    else
        receiver_take(&amd->receiver, source, tag, body, size);
}

static void close_source(void *self, skopa_source *source, uint64_t time)
{
    receiver_close(&((struct amd_gpu *)self)->receiver, source, time);
}

static bool open_channel(struct amd_gpu *amd, const skopa_buffer *setup, skopa_error *error)
{
    const skopa_host *host = amd->host;
    const skopa_channels *channels = host->extension(host, SKOPA_EXT_CHANNELS);
    const skopa_stream_info stream = {.size = sizeof stream,
                                      .flags = SKOPA_STREAM_PRESELECTED,
                                      .subject = SKOPA_SUBJECT_GPU_WORK};
    const skopa_channel_info info = {.size = sizeof info,
                                     .kind = SKOPA_CHANNEL_DOUBLE_BUFFERS,
                                     .flags =
                                         read_number(host, "on_full") ? SKOPA_CHANNEL_BLOCK : 0,
                                     .name = AMD_GPU_CHANNEL,
                                     .buffer_size = (size_t)read_number(host, "buffer_size"),
                                     .setup = setup->data,
                                     .setup_size = setup->size,
                                     .stream = &stream,
                                     .context = amd,
                                     .message = take_message,
                                     .closed = close_source};
    amd->channel = channels->open(host, &info, error);
    return amd->channel != NULL;
}

static bool create_parts(struct amd_gpu *amd, skopa_error *error)
{
    const skopa_host *host = amd->host;
    int failure = topology_read(&amd->topology);
    if (failure)
        return skopa_fail_errno(error, failure, "cannot read the driver's list of GPUs");
    skopa_buffer setup = {0};
    bool opened = settings_build(host, &setup, error) &&
                  counters_open(&amd->counters, host, &setup, error) &&
                  open_channel(amd, &setup, error);
    skopa_buffer_free(&setup);
    if (!opened || !receiver_open(&amd->receiver, host, amd->channel, &amd->topology, error))
        return false;
    amd->receiver.counters = &amd->counters;
    amd->hook = hook_create(host, amd->channel);
    if (!amd->hook)
        return skopa_fail_memory(error);
    int64_t interval = read_number(host, "telemetry") ? read_number(host, "telemetry_interval") : 0;
    amd->telemetry = telemetry_create(host, (uint64_t)interval, error);
    return amd->telemetry != NULL;
}

static void *create(const skopa_host *host, skopa_error *error)
{
    struct amd_gpu *amd = calloc(1, sizeof *amd);
    if (!amd) {
        skopa_fail_memory(error);
        return NULL;
    }
    amd->host = host;
    if (create_parts(amd, error))
        return amd;
    destroy(amd);
    return NULL;
}

static bool prepare(void *self, const skopa_launch *launch, skopa_error *error)
{
    return hook_prepare(((struct amd_gpu *)self)->hook, launch, error);
}

static void start_telemetry_if_wanted(struct amd_gpu *amd)
{
    if (hook_is_wanted(amd->hook))
        telemetry_start(amd->telemetry);
}

static bool poll(void *self, skopa_error *error)
{
    (void)error;
    struct amd_gpu *amd = self;
    hook_poll(amd->hook);
    start_telemetry_if_wanted(amd);
    return true;
}

static bool stop(void *self, skopa_error *error)
{
    (void)error;
    struct amd_gpu *amd = self;
    hook_stop(amd->hook);
    if (hook_has_attached(amd->hook) && hook_is_wanted(amd->hook))
        tally_explain(&amd->receiver.tally, amd->host, amd->channel->stream);
    if (!read_number(amd->host, "copies"))
        skopa_omit(amd->host, amd->channel->stream, SKOPA_SUBJECT_GPU_COPIES,
                   "copies were not recorded");
    start_telemetry_if_wanted(amd); /* the GPUs of even the shortest run are described */
    telemetry_stop(amd->telemetry);
    return true;
}

static uint32_t claim(const skopa_host *host, const char *resource)
{
    (void)host;
    return strcmp(resource, SKOPA_RESOURCE_DISPATCHES "hsa") == 0 ? SKOPA_CLAIM_ESSENTIAL
                                                                  : SKOPA_CLAIM_NONE;
}

static const void *extension(const char *name)
{
    static const skopa_claims claims = {sizeof claims, claim};
    if (strcmp(name, SKOPA_EXT_CLAIMS) == 0)
        return &claims;
    return strcmp(name, SKOPA_EXT_EVENTS) == 0 ? &counter_listing : NULL;
}

static const skopa_collector collector = {
    .size = sizeof collector,
    .probe = diagnosis_probe,
    .create = create,
    .prepare = prepare,
    .poll = poll,
    .stop = stop,
    .destroy = destroy,
    .subject = SKOPA_SUBJECT_GPU_WORK,
};

const skopa_plugin skopa_plugin_entry = SKOPA_EXTENDED_COLLECTOR_PLUGIN(
    "amd-gpu", SKOPA_VERSION,
    "Traces kernels, copies and allocations on AMD GPUs, and reads their sensors",
    SKOPA_OPTIONS(option_table), &collector, extension);
