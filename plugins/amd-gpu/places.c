/* Interned descriptions are the program's bytes, so their sizes are checked and they are copied. */
#include "places.h"

#include "protocol.h"

#define UNKNOWN_KERNEL "[unknown kernel]"

void places_begin(struct places *places)
{
    places->agents.value_size = sizeof(struct place_agent);
    places->kernels.value_size = sizeof(struct place_kernel);
    places->threads.value_size = sizeof(struct place_thread);
    places->queues.value_size = sizeof(skopa_track_id);
}

void places_free(struct places *places)
{
    skopa_map_free(&places->agents);
    skopa_map_free(&places->kernels);
    skopa_map_free(&places->threads);
    skopa_map_free(&places->queues);
}

static struct place_agent locate(const struct places *places, const struct agent_description *agent)
{
    if (!agent->is_gpu)
        return (struct place_agent){.place = {SKOPA_MISSING_UNSIGNED, agent->node, 0}};
    const struct gpu *gpu = topology_find(places->topology, agent->domain, agent->location);
    /* One that skopa's own view of sysfs lacks gets a number past all those in it. */
    uint32_t number = gpu ? gpu->number : (uint32_t)places->topology->count + agent->node;
    return (struct place_agent){.place = {number, gpu ? gpu->node : agent->node,
                                          skopa_gpu_track(places->channel->stream, number)}};
}

struct place_agent *places_agent(struct places *places, uint32_t id)
{
    struct place_agent *agent = skopa_map_get(&places->agents, &id, sizeof id);
    size_t size = 0;
    const char *bytes = agent ? NULL : places->channel->text(places->channel, id, &size);
    struct agent_description description;
    if (!bytes || size != sizeof description)
        return agent;
    memcpy(&description, bytes, size);
    agent = skopa_map_put(&places->agents, &id, sizeof id, NULL);
    if (agent)
        *agent = locate(places, &description);
    return agent;
}

/* Returns its symbol, or NULL. */
static const char *read_kernel(struct places *places, uint32_t id, struct kernel_description *head)
{
    size_t size = 0;
    const char *bytes = places->channel->text(places->channel, id, &size);
    if (!bytes || size <= sizeof *head)
        return NULL;
    memcpy(head, bytes, sizeof *head);
    return bytes + sizeof *head;
}

void places_spell_kernel(struct places *places, uint32_t kernel, char *name, size_t size)
{
    struct kernel_description head;
    const char *symbol = read_kernel(places, kernel, &head);
    if (symbol && places->names)
        places->names->spell(places->channel->stream, symbol, name, size);
    else
        (void)snprintf(name, size, "%s", symbol ? symbol : UNKNOWN_KERNEL);
}

const struct place_kernel *places_kernel(struct places *places, uint32_t id)
{
    bool added;
    struct place_kernel *kernel = skopa_map_put(&places->kernels, &id, sizeof id, &added);
    if (!kernel || !added)
        return kernel;
    skopa_stream *stream = places->channel->stream;
    struct kernel_description head;
    const char *symbol = read_kernel(places, id, &head);
    if (!symbol) {
        *kernel = (struct place_kernel){skopa_stream_text(stream, UNKNOWN_KERNEL), 0,
                                        SKOPA_MISSING_UNSIGNED, SKOPA_MISSING_UNSIGNED,
                                        SKOPA_MISSING_UNSIGNED};
        return kernel;
    }
    *kernel = (struct place_kernel){0, skopa_stream_text(stream, symbol), head.vgprs,
                                    head.accum_vgprs, head.sgprs};
    kernel->name = places->names ? places->names->demangle(stream, symbol) : kernel->symbol;
    return kernel;
}

const struct place_thread *places_thread(struct places *places, int32_t tid)
{
    bool added;
    struct place_thread *thread = skopa_map_put(&places->threads, &tid, sizeof tid, &added);
    if (thread && added) {
        thread->tid = places->channel->thread_id(places->source, tid);
        thread->track =
            skopa_stream_thread(places->channel->stream, places->source->pid, thread->tid);
    }
    return thread;
}

skopa_track_id places_queue(struct places *places, const struct place_agent *agent, uint32_t id)
{
    bool added;
    skopa_track_id *track = skopa_map_put(&places->queues, &id, sizeof id, &added);
    if (track && added)
        *track = skopa_gpu_queue_track(places->writer, places->source->pid, agent->place.track,
                                       "queue", id);
    return track ? *track : agent->place.track;
}
