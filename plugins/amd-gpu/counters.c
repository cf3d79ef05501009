/* A GPU's events are written when the first process makes a queue on it, and says how it fared. */
#include "counters.h"

#include "installation.h"

#include <skopa/gpu.h>

#include <inttypes.h>

static bool add_passes(const struct counters *counters, skopa_buffer *setup, skopa_error *error)
{
    while (!setup->failed && setup->size % _Alignof(struct pass_plan) != 0)
        skopa_buffer_add_char(setup, '\0');
    size_t offset = setup->size;
    for (size_t i = 0; i < counters->plans.passes.count; i++)
        skopa_buffer_append(setup, &counters->plans.passes.items[i].plan, sizeof(struct pass_plan));
    if (setup->failed)
        return skopa_fail_memory(error);
    const skopa_host *host = counters->host;
    struct setup *head = (void *)setup->data;
    head->pass_offset = (uint32_t)offset;
    head->pass_count = (uint32_t)counters->plans.passes.count;
    head->counter_patience = (uint64_t)host->setting(host, "counter_wait")->integer;
    return true;
}

bool counters_open(struct counters *counters, const skopa_host *host, skopa_buffer *setup,
                   skopa_error *error)
{
    const skopa_setting *wanted = host->setting(host, "counters");
    const skopa_stream_info losses = {.size = sizeof losses, .subject = SKOPA_SUBJECT_GPU_COUNTERS};
    counters->host = host;
    counters->devices.value_size = sizeof(int32_t);
    return wanted->count == 0 ||
           (plans_open(&counters->plans, error) && plans_request(&counters->plans, wanted, error) &&
            (counters->events =
                 host->define_schema(host, skopa_schema_gpu_counter_events(), error)) &&
            (counters->readings =
                 host->define_schema(host, skopa_schema_gpu_counter_readings(), error)) &&
            (counters->losses = host->open_stream(host, &losses, error)) &&
            add_passes(counters, setup, error));
}

void counters_free(struct counters *counters)
{
    plans_free(&counters->plans);
    skopa_map_free(&counters->devices);
}

/* A GPU whose events are being written. */
struct device {
    skopa_stream *stream;
    uint64_t time;
    const struct place_agent *agent;
    const struct model *model; /* or NULL, and then there is an obstacle */
    uint32_t compute_units;
    const char *obstacle; /* to all its counters, or NULL */
    skopa_map written;    /* names */
};

static skopa_string_id text_or_none(skopa_stream *stream, const char *text)
{
    return text && *text ? skopa_stream_text(stream, text) : 0;
}

static void write_event(const struct counters *counters, struct device *device, const char *name,
                        const struct definition *definition, const char *reason)
{
    bool is_new = true;
    (void)skopa_map_put(&device->written, name, strlen(name), &is_new);
    if (!is_new)
        return;
    skopa_stream *stream = device->stream;
    skopa_buffer formula = {0};
    if (definition && definition->formula)
        plans_write_formula(definition, device->compute_units, &formula);
    const skopa_string_id texts[] = {
        [SKOPA_GPU_EVENT_NAME] = skopa_stream_text(stream, name),
        [SKOPA_GPU_EVENT_UNIT] = text_or_none(stream, definition ? definition->unit : NULL),
        [SKOPA_GPU_EVENT_FORMULA] = text_or_none(stream, skopa_buffer_text(&formula)),
        [SKOPA_GPU_EVENT_DESCRIPTION] =
            text_or_none(stream, definition ? definition->description : NULL),
        [SKOPA_GPU_EVENT_REASON] = text_or_none(stream, reason)};
    skopa_buffer_free(&formula);
    skopa_value *values =
        stream->add(stream, counters->events, device->agent->place.track, device->time);
    if (!values)
        return;
    for (size_t i = 0; i < SKOPA_COUNT_OF(texts); i++)
        values[i].u = texts[i];
    values[SKOPA_GPU_EVENT_DEVICE].u = device->agent->place.device;
}

/* Those asked for, in that order, and then the counters that only a metric needs. */
static void write_events(const struct counters *counters, struct device *device)
{
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < counters->plans.names.count; i++) {
            const char *name = counters->plans.names.items[i];
            const struct definition *found = device->model ? plans_find(device->model, name) : NULL;
            struct needs needs;
            skopa_error why;
            bool is_defined = plans_needs(device->model, found, &needs, &why);
            const char *reason = is_defined || !device->model ? device->obstacle : why.what;
            write_event(counters, device, name, found, reason);
            for (size_t need = 0; round == 1 && !reason && need < needs.count; need++)
                write_event(counters, device, needs.items[need]->name, needs.items[need], NULL);
        }
    }
}

/* False if nothing is wrong that the definitions do not tell. */
static bool explain(const struct places *places, const struct counting_message *status,
                    skopa_error *why)
{
    size_t size = 0;
    const char *detail = places->channel->text(places->channel, status->detail, &size);
    switch (status->outcome) {
    case COUNTING_NO_LIBRARY:
        installation_explain_no_aqlprofile(why);
        return true;
    case COUNTING_REFUSED:
        skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "aqlprofile refused the counters (%.400s)",
                   detail ? detail : "");
        skopa_advise(why, "It must come from the same ROCm as the runtime, and know this GPU.");
        return true;
    case COUNTING_RESTARTED:
        skopa_fail(why, SKOPA_ERROR_UNSUPPORTED,
                   "the program shut the HSA runtime down and started it again, and aqlprofile "
                   "reads no counters after that");
        return true;
    case COUNTING_NO_RESOURCES:
        skopa_fail(why, SKOPA_ERROR_LIMIT,
                   "the program had no memory, signal or thread to spare for reading counters");
        return true;
    default:
        return false;
    }
}

static void tell_sharing(struct counters *counters, uint64_t device)
{
    if (counters->has_told_sharing)
        return;
    counters->has_told_sharing = true;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK,
               "several processes used GPU %" PRIu64 ", and where their kernels ran at the same "
               "time, the counts are wrong",
               device);
    skopa_advise(&notice, "Hardware counters are the whole GPU's. Give each process its own GPU.");
    counters->host->notice_about(counters->host, SKOPA_SUBJECT_GPU_COUNTERS, &notice);
}

bool counters_take_status(struct counters *counters, struct places *places,
                          const struct counting_message *status)
{
    const struct place_agent *agent = places_agent(places, status->agent);
    if (!counters->events || !agent || !agent->place.track ||
        status->outcome >= COUNTING_OUTCOME_COUNT)
        return false;
    const struct topology *topology = places->topology;
    const struct gpu *gpu =
        agent->place.device < topology->count ? &topology->gpus[agent->place.device] : NULL;
    skopa_error why;
    struct device device = {
        .stream = places->channel->stream,
        .time = status->time,
        .agent = agent,
        .model = plans_model(&counters->plans, gpu ? gpu->architecture : "this GPU", &why),
        .compute_units = gpu ? gpu->compute_units : 0,
        .written = {.value_size = 1}};
    if (!device.model || explain(places, status, &why))
        device.obstacle = why.what;
    if (device.obstacle && !(counters->told_outcomes & 1U << status->outcome)) {
        counters->told_outcomes |= 1U << status->outcome;
        counters->host->notice_about(counters->host, SKOPA_SUBJECT_GPU_COUNTERS, &why);
    }
    bool is_new = false;
    int32_t *pid = skopa_map_put(&counters->devices, &agent->place.device,
                                 sizeof agent->place.device, &is_new);
    if (pid && is_new) {
        *pid = places->source->pid;
        write_events(counters, &device);
    } else if (pid && *pid != places->source->pid && !device.obstacle) {
        tell_sharing(counters, agent->place.device);
    }
    skopa_map_free(&device.written);
    return true;
}

static void write_readings(const struct counters *counters, struct places *places,
                           const struct counted_message *counted)
{
    const struct dispatch_message *dispatch = &counted->dispatch;
    const struct planned_pass *pass = &counters->plans.passes.items[counted->reading.pass];
    const struct place_agent *agent = places_agent(places, dispatch->agent);
    const struct place_kernel *kernel = places_kernel(places, dispatch->kernel);
    skopa_stream *stream = places->channel->stream;
    for (size_t i = 0; agent && kernel && i < pass->plan.count; i++) {
        skopa_string_id name = skopa_stream_text(stream, pass->names[i]);
        skopa_value *values =
            stream->add(stream, counters->readings, agent->place.track, dispatch->start);
        if (!values)
            continue;
        values[SKOPA_GPU_READING_NAME].u = name;
        values[SKOPA_GPU_READING_DURATION].u = dispatch->end - dispatch->start;
        values[SKOPA_GPU_READING_VALUE].u = counted->reading.values[i];
        values[SKOPA_GPU_READING_PID].u = (uint64_t)places->source->pid;
        values[SKOPA_GPU_READING_DEVICE].u = agent->place.device;
        values[SKOPA_GPU_READING_DISPATCH].u = dispatch->dispatch_id;
        values[SKOPA_GPU_READING_CORRELATION].u =
            dispatch->origin.correlation ? dispatch->origin.correlation : SKOPA_MISSING_UNSIGNED;
        values[SKOPA_GPU_READING_KERNEL].u = kernel->name;
    }
}

bool counters_take_reading(struct counters *counters, struct places *places,
                           const struct counted_message *counted)
{
    static const char *const reasons[] = {
        [READING_OVERLAPPED] = "kernels ran side by side, after one had kept another waiting for "
                               "longer than counter_wait",
        [READING_FAILED] = "aqlprofile did not give a dispatch's counters",
        [READING_CUT_SHORT] =
            "the queue or the program ended before a dispatch's counters were read"};
    const struct reading *reading = &counted->reading;
    if (reading->outcome >= SKOPA_COUNT_OF(reasons) ||
        reading->pass >= counters->plans.passes.count)
        return false;
    if (reading->outcome == READING_TAKEN)
        write_readings(counters, places, counted);
    else
        counters->losses->lose(counters->losses, 1, counted->dispatch.start, counted->dispatch.end,
                               reasons[reading->outcome]);
    return true;
}
