/* The runtime loads aqlprofile, so the module gets the one that belongs to the program's ROCm. */
#include "passes.h"

#include <skopa/util/array.h>
#include <skopa/util/random.h>

#include <hsa/hsa_ven_amd_aqlprofile.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALL(name) aqlprofile.hsa_ven_amd_aqlprofile_##name

/* HSA_AMD_MEMORY_POOL_EXECUTABLE_FLAG, from ROCm 6.3. Before it, the runtime ignores or refuses it.
 */
#define EXECUTABLE_MEMORY 4

#define HEADER (HSA_PACKET_TYPE_VENDOR_SPECIFIC | 1U << HSA_PACKET_HEADER_BARRIER)
#define RELEASE_TO_HOST (HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

typedef hsa_ven_amd_aqlprofile_event_t event;

struct pass {
    const struct pass_plan *plan;
    hsa_ven_amd_aqlprofile_profile_t profile;
    SKOPA_ARRAY(event) events;   /* one for each instance of each counter's block */
    event firsts[PASS_CAPACITY]; /* of each counter */
    hsa_ext_amd_aql_pm4_packet_t start, read, stop;
    bool has_read;
};

static hsa_ven_amd_aqlprofile_pfn_t aqlprofile;
/* aqlprofile stays loaded, and keeps the agents of the runtime's first life. */
static bool is_stale;

static const struct pass_plan *plans(void)
{
    return (const void *)((const char *)module.setup + module.setup->pass_offset);
}

static bool refuse(struct counting_message *status, const char *call)
{
    const char *cause = NULL;
    if (CALL(error_string)(&cause) != HSA_STATUS_SUCCESS || !cause || !*cause)
        cause = "it gave no reason";
    char text[400];
    (void)snprintf(text, sizeof text, "%s: %.*s", call, (int)strcspn(cause, "\n"), cause);
    status->outcome = COUNTING_REFUSED;
    status->detail = module_intern_text(text);
    return false;
}

static bool add_events(struct pass *pass, size_t index, struct counting_message *status)
{
    const struct counter_plan *counter = &pass->plan->counters[index];
    hsa_ven_amd_aqlprofile_id_query_t block = {.name = counter->block};
    if (CALL(get_info)(&pass->profile, HSA_VEN_AMD_AQLPROFILE_INFO_BLOCK_ID, &block) !=
        HSA_STATUS_SUCCESS)
        return refuse(status, "get_info");
    pass->firsts[index] = (event){(hsa_ven_amd_aqlprofile_block_name_t)block.id, 0, counter->event};
    for (uint32_t instance = 0; instance < block.instance_count; instance++) {
        event *added = SKOPA_ARRAY_PUSH(&pass->events);
        if (!added)
            return false;
        *added = pass->firsts[index];
        added->block_index = instance;
        bool is_valid = false;
        if (CALL(validate_event)(pass->profile.agent, added, &is_valid) != HSA_STATUS_SUCCESS ||
            !is_valid)
            return refuse(status, "validate_event");
    }
    return true;
}

/* In the host's memory, with that flag of its pool. */
static bool allocate(hsa_ven_amd_aqlprofile_descriptor_t *buffer, hsa_agent_t gpu,
                     uint32_t pool_flag, uint32_t flags)
{
    hsa_amd_memory_pool_t pool;
    if (!agents_find_host_pool(pool_flag, &pool))
        return false;
    hsa_status_t status = runtime.amd_memory_pool_allocate(pool, buffer->size, flags, &buffer->ptr);
    if (status == HSA_STATUS_ERROR_INVALID_ARGUMENT && flags)
        status = runtime.amd_memory_pool_allocate(pool, buffer->size, 0, &buffer->ptr);
    if (status != HSA_STATUS_SUCCESS)
        return false;
    memset(buffer->ptr, 0, buffer->size);
    return runtime.amd_agents_allow_access(1, &gpu, NULL, buffer->ptr) == HSA_STATUS_SUCCESS;
}

static bool build(struct pass *pass, hsa_agent_t gpu, struct counting_message *status)
{
    hsa_ven_amd_aqlprofile_profile_t *profile = &pass->profile;
    profile->agent = gpu;
    profile->type = HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_PMC;
    for (size_t i = 0; i < pass->plan->count; i++) {
        if (!add_events(pass, i, status))
            return false;
    }
    profile->events = pass->events.items;
    profile->event_count = (uint32_t)pass->events.count;
    /* With no buffers this works out their sizes. Those of get_info are constants, and too small.
     */
    if (CALL(start)(profile, NULL) != HSA_STATUS_SUCCESS)
        return refuse(status, "start");
    if (!allocate(&profile->command_buffer, gpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
                  EXECUTABLE_MEMORY) ||
        !allocate(&profile->output_buffer, gpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT, 0))
        return false;
    if (CALL(start)(profile, &pass->start) != HSA_STATUS_SUCCESS)
        return refuse(status, "start");
    if (CALL(stop)(profile, &pass->stop) != HSA_STATUS_SUCCESS)
        return refuse(status, "stop");
    /* Where AQLPROFILE_READ_API is off this fails, and stopping reads. */
    pass->has_read = CALL(read)(profile, &pass->read) == HSA_STATUS_SUCCESS;
    pass->start.header = pass->read.header = HEADER;
    pass->stop.header = HEADER | RELEASE_TO_HOST;
    return true;
}

static bool load(void)
{
    return CALL(start) || runtime.system_get_major_extension_table(
                              HSA_EXTENSION_AMD_AQLPROFILE, hsa_ven_amd_aqlprofile_VERSION_MAJOR,
                              sizeof aqlprofile, &aqlprofile) == HSA_STATUS_SUCCESS;
}

static bool build_all(struct passes *passes, const struct agent *agent,
                      struct counting_message *status)
{
    status->outcome = COUNTING_NO_RESOURCES;
    *passes = (struct passes){.items = calloc(module.setup->pass_count, sizeof *passes->items)};
    if (!passes->items)
        return false;
    for (size_t i = 0; i < module.setup->pass_count; i++) {
        if (strcmp(plans()[i].architecture, agent->description.architecture) == 0)
            passes->items[passes->count++].plan = &plans()[i];
    }
    if (passes->count == 0) {
        status->outcome = COUNTING_NO_PLAN;
        return false;
    }
    if (is_stale || !load()) {
        status->outcome = is_stale ? COUNTING_RESTARTED : COUNTING_NO_LIBRARY;
        return false;
    }
    for (size_t i = 0; i < passes->count; i++) {
        if (!build(&passes->items[i], agent->handle, status))
            return false;
    }
    return true;
}

void passes_build(struct passes *passes, const struct agent *agent, struct counting_message *status)
{
    *status = (struct counting_message){.time = module_now(), .agent = agent->id};
    if (build_all(passes, agent, status))
        status->outcome = COUNTING_READY;
    else
        passes_free(passes);
}

void passes_free(struct passes *passes)
{
    for (size_t i = 0; i < passes->count; i++)
        SKOPA_ARRAY_FREE(&passes->items[i].events);
    free(passes->items);
    *passes = (struct passes){0};
}

void passes_close(void)
{
    is_stale = CALL(start) != NULL;
}

/* Each round begins at a random pass, so as not to keep step with a pattern of the program's. */
struct pass *passes_pick(const struct passes *passes, uint32_t earlier)
{
    uint64_t first = skopa_random_at(1, earlier / passes->count) % passes->count;
    return &passes->items[(first + earlier) % passes->count];
}

static union packet *put(const hsa_ext_amd_aql_pm4_packet_t *packet, hsa_signal_t signal,
                         union packet *next)
{
    memcpy(next, packet, sizeof *packet);
    next->dispatch.completion_signal = signal;
    return next + 1;
}

union packet *pass_start(const struct pass *pass, union packet *next)
{
    return put(&pass->start, (hsa_signal_t){0}, next);
}

/* Reading samples the counters while they run, so it comes first. */
union packet *pass_stop(const struct pass *pass, hsa_signal_t done, union packet *next)
{
    if (pass->has_read)
        next = put(&pass->read, (hsa_signal_t){0}, next);
    return put(&pass->stop, done, next);
}

struct gathering {
    const struct pass *pass;
    uint64_t *values;
    uint32_t seen; /* a bit for each counter */
};

/* Called for each instance, in each shader engine and on each die. */
static hsa_status_t gather(hsa_ven_amd_aqlprofile_info_type_t type,
                           hsa_ven_amd_aqlprofile_info_data_t *sample, void *context)
{
    struct gathering *gathering = context;
    const struct pass *pass = gathering->pass;
    for (size_t i = 0; type == HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA && i < pass->plan->count; i++) {
        if (sample->pmc_data.event.block_name != pass->firsts[i].block_name ||
            sample->pmc_data.event.counter_id != pass->firsts[i].counter_id)
            continue;
        if (!pass->plan->counters[i].takes_maximum)
            gathering->values[i] += sample->pmc_data.result;
        else if (sample->pmc_data.result > gathering->values[i])
            gathering->values[i] = sample->pmc_data.result;
        gathering->seen |= 1U << i;
    }
    return HSA_STATUS_SUCCESS;
}

bool pass_read(struct pass *pass, struct reading *reading)
{
    *reading = (struct reading){.pass = (uint32_t)(pass->plan - plans())};
    struct gathering gathering = {pass, reading->values, 0};
    return CALL(iterate_data)(&pass->profile, gather, &gathering) == HSA_STATUS_SUCCESS &&
           gathering.seen == (1U << pass->plan->count) - 1;
}
