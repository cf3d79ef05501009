/* A stand-in for AMD's aqlprofile, as hsa_ven_amd_aqlprofile.h declares it, for counters alone. Its
 * blocks are an MI200's with four shader engines. It refuses what the real one does, and also
 * buffers that are not the runtime's, on which a GPU would fault.
 *
 *   AMD_RIG_DIES=N              each sample comes from N dies, as on an MI300
 *   AMD_RIG_AQLPROFILE_FAILS=1  it does not know the GPU
 *   AQLPROFILE_READ_API=0       as in the real one: there is no packet to read, and stopping reads
 */
#include "counters.h"

#include <hsa/hsa_ext_amd.h>
#pragma GCC visibility push(default)
#include <hsa/hsa_ven_amd_aqlprofile.h>
uint32_t hsa_ven_amd_aqlprofile_version_major(void); /* NOLINT: the header gives no prototype */
#pragma GCC visibility pop

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { ENGINES = 4, MOST_INSTANCES = 32 };

typedef hsa_ven_amd_aqlprofile_profile_t profile_t;
typedef hsa_ven_amd_aqlprofile_event_t event_t;

static const struct block {
    const char *name;
    uint32_t instances, registers, engines;
} blocks[HSA_VEN_AMD_AQLPROFILE_BLOCKS_NUMBER] = {
    [HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_GRBM] = {"GRBM", 1, 2, 1},
    [HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_SQ] = {"SQ", 1, 8, ENGINES},
    [HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_TA] = {"TA", 16, 2, ENGINES},
    [HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_TCC] = {"TCC", MOST_INSTANCES, 4, 1},
    [HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_TCP] = {"TCP", 16, 4, ENGINES},
};

/* The command buffer. */
struct program {
    struct counter_command commands[COUNTER_ACTION_COUNT];
    uint32_t events[];
};

static _Thread_local const char *last_error = "";

static hsa_status_t fail(const char *message)
{
    last_error = message;
    return HSA_STATUS_ERROR;
}

static uint32_t setting(const char *name, uint32_t otherwise)
{
    const char *text = getenv(name);
    return text ? (uint32_t)strtoul(text, NULL, 10) : otherwise;
}

static bool is_valid(const event_t *event)
{
    return event->block_name < HSA_VEN_AMD_AQLPROFILE_BLOCKS_NUMBER &&
           event->block_index < blocks[event->block_name].instances;
}

static bool knows(hsa_agent_t agent)
{
    return agent.handle && !setting("AMD_RIG_AQLPROFILE_FAILS", 0);
}

static bool is_reachable(hsa_ven_amd_aqlprofile_descriptor_t buffer)
{
    __typeof__(hsa_amd_pointer_info) *ask = NULL;
    void *runtime = dlopen("libhsa-runtime64.so.1", RTLD_NOW | RTLD_NOLOAD);
    void *symbol = runtime ? dlsym(runtime, "hsa_amd_pointer_info") : NULL;
    memcpy(&ask, &symbol, sizeof ask);
    hsa_amd_pointer_info_t info = {.size = sizeof info};
    bool is_known = ask && ask(buffer.ptr, &info, NULL, NULL, NULL) == HSA_STATUS_SUCCESS &&
                    info.type == HSA_EXT_POINTER_TYPE_HSA && info.sizeInBytes >= buffer.size;
    if (runtime)
        dlclose(runtime);
    return is_known;
}

/* In the order of the output buffer. Stops at the first visit that does not succeed. */
static hsa_status_t visit_samples(const profile_t *profile,
                                  hsa_ven_amd_aqlprofile_data_callback_t visit, void *context)
{
    const uint64_t *samples = profile->output_buffer.ptr;
    hsa_status_t status = HSA_STATUS_SUCCESS;
    uint32_t count = setting("AMD_RIG_DIES", 1) * profile->event_count;
    for (uint32_t i = 0; i < count; i++) {
        const event_t *event = &profile->events[i % profile->event_count];
        for (uint32_t engine = 0; !status && engine < blocks[event->block_name].engines; engine++) {
            hsa_ven_amd_aqlprofile_info_data_t sample = {
                .sample_id = engine, .pmc_data = {*event, samples ? *samples++ : 0}};
            status = visit(HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA, &sample, context);
        }
    }
    return status == HSA_STATUS_INFO_BREAK ? HSA_STATUS_SUCCESS : status;
}

struct selection {
    uint32_t *events; /* or NULL, only to count */
    uint32_t count;
};

static hsa_status_t select_sample(hsa_ven_amd_aqlprofile_info_type_t type,
                                  hsa_ven_amd_aqlprofile_info_data_t *sample, void *context)
{
    (void)type;
    struct selection *selection = context;
    if (selection->events)
        selection->events[selection->count] = sample->pmc_data.event.counter_id;
    selection->count++;
    return HSA_STATUS_SUCCESS;
}

static struct selection select_samples(profile_t profile, struct selection selection)
{
    profile.output_buffer.ptr = NULL;
    visit_samples(&profile, select_sample, &selection);
    return selection;
}

static hsa_status_t check(const profile_t *profile)
{
    uint32_t used[HSA_VEN_AMD_AQLPROFILE_BLOCKS_NUMBER][MOST_INSTANCES] = {{0}};
    if (!knows(profile->agent) || profile->type != HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_PMC)
        return fail("no counters of this GPU");
    for (const event_t *event = profile->events; event < profile->events + profile->event_count;
         event++) {
        if (!is_valid(event))
            return fail("no such block or instance");
        if (++used[event->block_name][event->block_index] > blocks[event->block_name].registers)
            return fail("more events than the block has registers");
    }
    return HSA_STATUS_SUCCESS;
}

/* As the real one, it leaves the header and the signal to the caller. */
static hsa_status_t point_at(const profile_t *profile, enum counter_action action,
                             hsa_ext_amd_aql_pm4_packet_t *packet)
{
    const struct program *program = profile->command_buffer.ptr;
    if (!program || program->commands[action].operation != PM4_COUNTERS)
        return fail("start has not filled the command buffer");
    uint64_t address = (uintptr_t)&program->commands[action];
    const uint32_t jump[] = {0xc0023f00, (uint32_t)address, (uint32_t)(address >> 32),
                             1U << 23 | sizeof(struct counter_command) / sizeof(uint32_t), 10};
    memset(packet->pm4_command, 0, sizeof packet->pm4_command);
    packet->pm4_command[0] = 1;
    memcpy(&packet->pm4_command[1], jump, sizeof jump);
    return HSA_STATUS_SUCCESS;
}

/* False if it is too small and there already. */
static bool fit(hsa_ven_amd_aqlprofile_descriptor_t *buffer, size_t size)
{
    if (buffer->size >= size)
        return true;
    buffer->size = (uint32_t)size;
    return !buffer->ptr;
}

hsa_status_t hsa_ven_amd_aqlprofile_start(profile_t *profile, hsa_ext_amd_aql_pm4_packet_t *packet)
{
    if (check(profile) != HSA_STATUS_SUCCESS)
        return HSA_STATUS_ERROR;
    uint32_t count = select_samples(*profile, (struct selection){0}).count;
    if (!fit(&profile->output_buffer, count * sizeof(uint64_t)) ||
        !fit(&profile->command_buffer, sizeof(struct program) + count * sizeof(uint32_t)))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    struct program *program = profile->command_buffer.ptr;
    if (!program)
        return HSA_STATUS_SUCCESS;
    if (!is_reachable(profile->command_buffer) || !is_reachable(profile->output_buffer))
        return fail("a buffer is not the runtime's");
    select_samples(*profile, (struct selection){.events = program->events});
    uint32_t reading = setting("AQLPROFILE_READ_API", 1) ? COUNTERS_READ : COUNTERS_STOP;
    for (uint32_t action = 0; action < COUNTER_ACTION_COUNT; action++)
        program->commands[action] = (struct counter_command){
            .operation = PM4_COUNTERS,
            .words_less_two = sizeof(struct counter_command) / sizeof(uint32_t) - 2,
            .action = action,
            .sample_count = action == reading ? count : 0,
            .events = program->events,
            .samples = profile->output_buffer.ptr};
    return point_at(profile, COUNTERS_START, packet);
}

hsa_status_t hsa_ven_amd_aqlprofile_stop(const profile_t *profile,
                                         hsa_ext_amd_aql_pm4_packet_t *packet)
{
    return point_at(profile, COUNTERS_STOP, packet);
}

hsa_status_t hsa_ven_amd_aqlprofile_read(const profile_t *profile,
                                         hsa_ext_amd_aql_pm4_packet_t *packet)
{
    return setting("AQLPROFILE_READ_API", 1) ? point_at(profile, COUNTERS_READ, packet)
                                             : HSA_STATUS_ERROR;
}

hsa_status_t hsa_ven_amd_aqlprofile_iterate_data(const profile_t *profile,
                                                 hsa_ven_amd_aqlprofile_data_callback_t callback,
                                                 void *data)
{
    return profile->output_buffer.ptr ? visit_samples(profile, callback, data)
                                      : fail("there is no output buffer");
}

hsa_status_t hsa_ven_amd_aqlprofile_validate_event(hsa_agent_t agent, const event_t *event,
                                                   bool *result)
{
    *result = knows(agent) && is_valid(event);
    return knows(agent) ? HSA_STATUS_SUCCESS : fail("no counters of this GPU");
}

hsa_status_t hsa_ven_amd_aqlprofile_get_info(const profile_t *profile,
                                             hsa_ven_amd_aqlprofile_info_type_t attribute,
                                             void *value)
{
    if (!profile || !value || !knows(profile->agent))
        return fail("no counters of this GPU");
    if (attribute != HSA_VEN_AMD_AQLPROFILE_INFO_BLOCK_ID)
        return fail("the stand-in lacks this attribute");
    hsa_ven_amd_aqlprofile_id_query_t *query = value;
    for (uint32_t id = 0; id < HSA_VEN_AMD_AQLPROFILE_BLOCKS_NUMBER; id++) {
        if (blocks[id].name && strcmp(blocks[id].name, query->name) == 0) {
            query->id = id;
            query->instance_count = blocks[id].instances;
            return HSA_STATUS_SUCCESS;
        }
    }
    return fail("no such block");
}

hsa_status_t hsa_ven_amd_aqlprofile_error_string(const char **str)
{
    *str = last_error;
    return HSA_STATUS_SUCCESS;
}

uint32_t hsa_ven_amd_aqlprofile_version_major(void)
{
    return HSA_AQLPROFILE_VERSION_MAJOR;
}
